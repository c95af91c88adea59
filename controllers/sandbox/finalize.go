package sandbox

import (
	"context"
	"errors"
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

const (
	// settleTime is how long a sandbox is left to start before it is deleted. Sooner, 0.0.x can leak its pod.
	settleTime = 15 * time.Second
	// confirmInterval is the pause between reads of a sandbox that is going.
	confirmInterval = time.Second
)

// finalize follows the table of deletes, and releases the Sandbox only when it has seen the real one gone.
func (p *pass) finalize(ctx context.Context) (err error) {
	if p.gateway, err = ownership.GatewayForDeletion(ctx, p.Client, p.Live, p.sandbox); err != nil {
		return err
	}
	if exemption := ownership.Exempt(p.sandbox, p.sandbox.Spec.DeletionPolicy, p.gateway); exemption != nil {
		return p.leave(ctx, exemption)
	}

	if err = p.connect(connection.ForTeardown); err == nil {
		err = p.observe(ctx)
	}
	obstacle, blocked := errors.AsType[*loop.Obstacle](p.explain(err))
	switch {
	case blocked && obstacle.Reason == v1alpha1.ReasonConflict:
		return p.leave(ctx, ownership.NotOurs(obstacle))
	case blocked:
		return ownership.AwaitGateway("osbx", p.sandbox, obstacle)
	case err != nil:
		return err
	case p.actual != nil && p.sandbox.Spec.Suspend:
		return p.standBy(ctx, loop.Waiting(v1alpha1.ReasonSuspended, "deletion waits until spec.suspend is removed"))
	case p.actual == nil && p.memory.doubt.Lasts(p.now):
		p.alarm.By(p.now.Add(confirmInterval))
		return p.memory.doubt.Obstacle()
	case p.actual == nil:
		return p.release(ctx)
	}

	if p.actual.Phase != openshell.PhaseDeleting {
		if err := p.drain(p.deletionReason()); err != nil {
			return err
		}
	}
	if err := p.delete(ctx); err != nil {
		return err
	}
	return p.release(ctx)
}

func (p *pass) deletionReason() v1alpha1.Disruption {
	if p.gateway.DeletionTimestamp != nil {
		return v1alpha1.DisruptionGatewayDelete
	}
	return v1alpha1.DisruptionDelete
}

// delete deletes the sandbox that this pass has proven ours, and returns nil once a read has found it gone.
func (p *pass) delete(ctx context.Context) error {
	// Either time alone could mislead: the gateway's clock may be wrong, and our memory starts at a restart.
	settled := p.memory.seenAt.Add(settleTime)
	if p.actual.Phase == openshell.PhaseProvisioning && p.now.Before(settled) && p.now.Before(p.actual.Created.Add(settleTime)) {
		p.alarm.By(p.now.Add(confirmInterval))
		return loop.Waiting(v1alpha1.ReasonDeleting, "letting the new sandbox settle, so that its deletion leaves nothing behind")
	}

	if p.actual.Phase != openshell.PhaseDeleting {
		deletion, err := p.remote.DeleteSandbox(ctx, p.actual.Name)
		if err != nil && !errors.Is(err, openshell.ErrNotFound) {
			return err
		}
		if deletion.MayHaveLeaked {
			p.store.Warn(p.sandbox, v1alpha1.EventMayHaveLeaked, "The gateway dropped its record without deleting a pod, which may be left behind. "+p.leakFix())
		}
		if err := p.observe(ctx); err != nil || p.actual == nil {
			return err
		}
	}
	p.alarm.By(p.Clock.Now().Add(confirmInterval))
	return loop.Waiting(v1alpha1.ReasonDeleting, "the gateway is deleting the sandbox")
}

// leave lets the Sandbox go and the real one stay.
func (p *pass) leave(ctx context.Context, exemption *ownership.Exemption) error {
	// Its terminals may have been told that it would go.
	if record := p.sandbox.Status.Drain; record != nil && p.connect(connection.ForTeardown) == nil && p.observe(ctx) == nil {
		if err := p.endDrain(ctx); err != nil {
			return err
		}
		if p.memory.courier.Running() {
			return loop.Waiting(v1alpha1.ReasonDeleting, "telling the terminals that the sandbox stays")
		}
	}
	if p.memory.courier.Running() {
		return connection.ErrUndecided
	}
	if err := p.release(ctx); err != nil {
		return err
	}
	exemption.Report(p.store, p.sandbox, "Sandbox", p.remoteName())
	return nil
}

func (p *pass) release(ctx context.Context) error {
	if err := p.store.Release(ctx, p.sandbox); err != nil {
		return err
	}
	p.released = true
	p.forget(p.key)
	return nil
}
