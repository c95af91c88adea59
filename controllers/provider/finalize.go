package provider

import (
	"context"
	"errors"
	"slices"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

// finalize follows the table of deletes, and releases the Provider only when it has seen the real one gone.
func (p *pass) finalize(ctx context.Context) (err error) {
	if p.gateway, err = ownership.GatewayForDeletion(ctx, p.Client, p.Live, p.provider); err != nil {
		return err
	}
	if exemption := ownership.Exempt(p.provider, p.provider.Spec.DeletionPolicy, p.gateway); exemption != nil {
		return p.leave(ctx, exemption)
	}

	if p.remote, err = p.Pool.For(p.provider.GatewayName(), p.gateway, connection.ForTeardown); err == nil {
		err = p.observe(ctx)
	}
	obstacle, blocked := errors.AsType[*loop.Obstacle](p.explain(err))
	switch {
	case blocked && obstacle.Reason == v1alpha1.ReasonConflict:
		return p.leave(ctx, ownership.NotOurs(obstacle))
	case blocked:
		return ownership.AwaitGateway("ospr", p.provider, obstacle)
	case err != nil:
		return err
	case p.actual == nil && p.memory.doubt.Lasts(p.now):
		p.alarm.By(p.now.Add(retryInterval))
		return p.memory.doubt.Obstacle()
	case p.actual == nil:
		return p.release(ctx)
	case p.provider.Spec.Suspend:
		return loop.Waiting(v1alpha1.ReasonSuspended, "deletion waits until spec.suspend is removed")
	}
	return p.delete(ctx)
}

func (p *pass) delete(ctx context.Context) error {
	users, err := p.usersToAwait(ctx)
	if err != nil {
		return err
	}
	if len(users) > 0 {
		// They may go on using it for long, so a rotation still reaches them. What stops one is not what is awaited.
		_ = p.storeKeys(ctx)
		return loop.Waiting(v1alpha1.ReasonProviderInUse, "deletion waits for %s, such as %q; delete it, or take this Provider out of its providerRefs",
			loop.Count(len(users), "Sandbox", "Sandboxes"), slices.Min(users))
	}

	switch err := p.remote.DeleteProvider(ctx, p.actual.Name); {
	// Nothing that goes with the Gateway has it any more, so waiting would hold the Gateway for good.
	case errors.Is(err, openshell.ErrPrecondition) && p.gateway.DeletionTimestamp != nil:
		return p.leave(ctx, &ownership.Exemption{Reason: v1alpha1.ReasonProviderInUse, Message: "a sandbox that outlives its Gateway still has it"})
	case errors.Is(err, openshell.ErrPrecondition):
		return loop.Stalled(v1alpha1.ReasonProviderInUse, "a sandbox that no Sandbox declares it for still has it; detach it there, or set spec.deletionPolicy: Retain. Cause: %v", err)
	case err != nil && !errors.Is(err, openshell.ErrNotFound):
		return err
	}
	if err := p.observe(ctx); err != nil {
		return err
	}
	if p.actual != nil {
		p.alarm.By(p.now.Add(retryInterval))
		return loop.Waiting(v1alpha1.ReasonDeleting, "the gateway is deleting the provider")
	}
	return p.release(ctx)
}

// usersToAwait names the Sandboxes that have the provider. While the Gateway goes, only those that go with it count.
func (p *pass) usersToAwait(ctx context.Context) (names []string, err error) {
	gatewayGoes, orphaned := p.gateway.DeletionTimestamp != nil, false
	if gatewayGoes {
		if orphaned, err = (ownership.Sentinel{Client: p.Client, Live: p.Live}).Orphaned(ctx, p.gateway); err != nil {
			return nil, err
		}
	}
	for i := range p.sandboxes {
		sandbox := &p.sandboxes[i]
		goes := sandbox.DeletionTimestamp != nil || gatewayGoes && !orphaned && ownership.GoesWith(sandbox, p.gateway)
		// One that is going may have been created with it, and never have recorded that.
		if goes || !gatewayGoes && p.attachmentOf(sandbox) != nil {
			names = append(names, sandbox.Name)
		}
	}
	return names, nil
}

// leave lets the Provider go and the keys stay.
func (p *pass) leave(ctx context.Context, exemption *ownership.Exemption) error {
	if err := p.release(ctx); err != nil {
		return err
	}
	exemption.Report(p.store, p.provider, "Provider", ownership.ProviderName(p.provider))
	return nil
}

func (p *pass) release(ctx context.Context) error {
	if err := p.store.Release(ctx, p.provider); err != nil {
		return err
	}
	p.released = true
	p.forget(p.key)
	return nil
}
