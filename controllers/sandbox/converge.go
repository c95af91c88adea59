package sandbox

import (
	"context"
	"errors"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

func (p *pass) converge(ctx context.Context) (err error) {
	if p.gateway, err = ownership.GatewayOf(ctx, p.Client, p.sandbox); err != nil {
		return err
	}
	linkErr := p.connect(connection.ForWork)
	if errors.Is(linkErr, connection.ErrUndecided) {
		return linkErr
	}
	registration := ownership.Registration{Child: p.sandbox, Gateway: p.gateway, Connected: linkErr == nil, RecordedID: p.sandbox.Status.ID}
	if err := registration.Save(ctx, p.store, p.Live); err != nil {
		return err
	}
	if linkErr != nil {
		return linkErr
	}

	if err = p.observe(ctx); err == nil {
		err = p.setUp(ctx)
	}
	if err == nil && !p.sandbox.Spec.Suspend {
		err = p.act(ctx)
	}
	return p.standBy(ctx, err)
}

func (p *pass) connect(purpose connection.Purpose) (err error) {
	p.remote, err = p.Pool.For(p.sandbox.GatewayName(), p.gateway, purpose)
	// Every edit to the Gateway leaves the link undecided for a moment. The watch, and a notice on its way, outlast that.
	if err != nil && !errors.Is(err, connection.ErrUndecided) {
		p.memory.unfollow()
	}
	return err
}

// act takes the one step that brings the real sandbox closer to the spec.
func (p *pass) act(ctx context.Context) error {
	if p.actual == nil {
		return p.create(ctx)
	}
	if reason, wanted := p.stopWanted(); wanted {
		return p.stop(reason)
	}
	if p.recreationWanted() != "" {
		return p.recreate(ctx)
	}
	if p.restartWanted() {
		return p.stop(v1alpha1.DisruptionRestart)
	}
	return p.start(ctx)
}

// standBy looks after the sessions of a sandbox that no act is draining. It passes on the outcome of the pass.
func (p *pass) standBy(ctx context.Context, outcome error) error {
	// After a failure it is not known what is wanted, and calling a drain off would renew its grace period.
	if _, decided := errors.AsType[*loop.Obstacle](outcome); outcome != nil && !decided || !p.observed || p.draining {
		return outcome
	}
	if p.gateway.Status.Rollout != nil {
		p.drainForRollout()
		return outcome
	}
	if err := p.endDrain(ctx); err != nil {
		return err
	}
	if !p.reading.Known && p.reading.PendingUntil.IsZero() && p.running() && !p.sandbox.Spec.Suspend {
		p.alarm.By(p.memory.follower.Verify())
	}
	return outcome
}
