package provider

import (
	"context"
	"errors"
	"slices"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

// delete deletes the real provider once no Sandbox has it, and reads it again.
func (r *Reconciler) delete(ctx context.Context, s *scope, seen observation) (observation, error) {
	users, err := r.usersToAwait(ctx, s)
	if err != nil {
		return seen, err
	}
	if len(users) > 0 {
		// They may go on using it for long, so a rotation still reaches them. Status reports the wait, and not a rotation that fails.
		seen, _ = r.storeKeys(ctx, s, seen)
		return seen, loop.Waiting(v1alpha1.ReasonProviderInUse, "deletion waits for %s, such as %q; delete it, or take this Provider out of its providerRefs",
			loop.Count(len(users), "Sandbox", "Sandboxes"), slices.Min(users))
	}

	act := trail.Act{Action: "delete the provider", Reason: v1alpha1.EventDeleted, Why: "The Provider is being deleted"}
	switch err := s.Trail.Do(ctx, act, func() error { return openshell.IgnoreNotFound(s.Client.DeleteProvider(ctx, seen.actual.Name)) }); {
	// Nothing that goes with the Gateway has it any more, so waiting would hold the Gateway for good.
	case errors.Is(err, openshell.ErrPrecondition) && s.Gateway.DeletionTimestamp != nil:
		return seen, &ownership.Exemption{Reason: v1alpha1.ReasonProviderInUse, Message: "a sandbox that outlives its Gateway still has it"}
	case errors.Is(err, openshell.ErrPrecondition):
		return seen, loop.Stalled(v1alpha1.ReasonProviderInUse, "a sandbox that no Sandbox declares it for still has it; detach it there, or set spec.deletionPolicy: Retain. Cause: %v", err)
	case err != nil:
		return seen, err
	}
	return r.Observe(ctx, s)
}

// usersToAwait names the Sandboxes that have the provider. While the Gateway goes, only those that go with it count.
func (r *Reconciler) usersToAwait(ctx context.Context, s *scope) (names []string, err error) {
	gatewayGoes, orphaned := s.Gateway.DeletionTimestamp != nil, false
	if gatewayGoes {
		if orphaned, err = (ownership.Sentinel{Client: r.Client, Live: r.Live}).Orphaned(ctx, s.Gateway); err != nil {
			return nil, err
		}
	}
	sandboxes, err := r.listSandboxes(ctx, s.Resource)
	for i := range sandboxes {
		sandbox := &sandboxes[i]
		goes := sandbox.DeletionTimestamp != nil || gatewayGoes && !orphaned && ownership.GoesWith(sandbox, s.Gateway)
		// One that is going may have been created with it, and never have recorded that.
		if goes || !gatewayGoes && attachmentOf(sandbox, s.Resource) != nil {
			names = append(names, sandbox.Name)
		}
	}
	return names, err
}
