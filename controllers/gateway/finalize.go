package gateway

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

// +kubebuilder:rbac:groups=openshell-operator.dev,resources=providers;sandboxes,verbs=delete

// finalize deletes the Gateway's children and goes last. Their owner references do nothing while our finalizer
// holds the Gateway.
func (p *pass) finalize(ctx context.Context) error {
	orphaned, err := p.sentinel.Orphaned(ctx, p.gateway)
	if err != nil {
		return err
	}
	children := p.childrenToAwait(orphaned)
	if len(children) == 0 {
		if err := p.tearDown(ctx, orphaned); err != nil {
			return err
		}
		p.removeProfiles(ctx, orphaned)
		return p.release(ctx, orphaned)
	}

	// The children need the link for their drains, so it comes first.
	if err := p.serve(ctx); err != nil {
		return err
	}
	if p.gateway.Spec.Suspend && !v1alpha1.Abandoned(p.gateway) {
		return loop.Waiting(v1alpha1.ReasonSuspended, "deletion waits until spec.suspend is removed")
	}
	if err := p.deleteAll(ctx, children); err != nil {
		return err
	}
	if obstacle := p.link.Obstacle; p.link.Client == nil && obstacle.Reason != v1alpha1.ReasonNoRuntime {
		return ownership.AwaitGateway("osgw", p.gateway, p.offerPurge(obstacle))
	}
	return loop.Waiting(v1alpha1.ReasonWaitingForChildren, "waiting for %s to go, such as %q",
		loop.Count(len(children), "resource", "resources"), children[0].GetName())
}

// deleteAll deletes side by side, because the last child's grace period cannot start before its turn has come.
func (p *pass) deleteAll(ctx context.Context, children []ownership.Child) error {
	var deletes errgroup.Group
	deletes.SetLimit(workers)
	for _, child := range children {
		if child.GetDeletionTimestamp() != nil {
			continue
		}
		deletes.Go(func() error {
			if err := p.Client.Delete(ctx, child, client.Preconditions{UID: new(child.GetUID())}); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("deleting %s: %w", child.GetName(), err)
			}
			return nil
		})
	}
	return deletes.Wait()
}

// childrenToAwait returns the children that go before the Gateway. Even when the rest are orphaned, one that was
// already being deleted needs the Gateway to finish its drain.
func (p *pass) childrenToAwait(orphaned bool) []ownership.Child {
	var children []ownership.Child
	for _, child := range p.children() {
		if child.GetDeletionTimestamp() != nil || !orphaned && ownership.GoesWith(child, p.gateway) {
			children = append(children, child)
		}
	}
	return children
}

func (p *pass) release(ctx context.Context, orphaned bool) error {
	// Nothing collects an orphaned sentinel, and after a crash nothing would recall a Gateway that has gone.
	if orphaned {
		if err := p.store.EditMetadata(ctx, p.gateway, func() { ownership.RecordOrphaning(p.gateway) }); err != nil {
			return err
		}
		if err := p.sentinel.Remove(ctx, p.gateway); err != nil {
			return err
		}
	}
	if err := p.forget(ctx, p.key); err != nil {
		return err
	}
	if err := p.store.Release(ctx, p.gateway); err != nil {
		return err
	}
	p.released = true
	return nil
}
