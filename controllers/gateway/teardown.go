package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/workload"
)

// recountInterval is how soon a teardown sees that the last sandbox has gone, of which nothing tells us.
const recountInterval = 2 * time.Second

// tearDown deletes a managed Gateway's runtime, and returns nil once that is gone or is meant to stay.
func (p *pass) tearDown(ctx context.Context, orphaned bool) error {
	r := p.runtime
	switch {
	case r == nil:
		return nil
	case r.offLimits != nil:
		p.store.Warn(p.gateway, v1alpha1.EventAbandoned, fmt.Sprintf("Left namespace %s alone, because of %s", r.Namespace, r.offLimits.Reason))
		return nil
	case orphaned || p.gateway.Spec.DeletionPolicy == v1alpha1.DeletionRetain || v1alpha1.Abandoned(p.gateway):
		p.store.Tell(p.gateway, v1alpha1.EventRetained, fmt.Sprintf("Kept namespace %s; a managed Gateway of the same name picks it up", r.Namespace))
		return nil
	case p.gateway.Spec.Suspend:
		return errors.Join(p.connect(ctx), loop.Waiting(v1alpha1.ReasonSuspended, "deletion waits until spec.suspend is removed"))
	case p.nothingToDrain() || p.purged():
		return p.destroy(ctx)
	}

	// Repairs go on, so that the gateway can be asked, but only its answer decides and is reported.
	if err := p.serve(ctx); loop.Raced(err) {
		return err
	}
	remain := p.remainingSandboxes(ctx)
	p.report, p.link.Obstacle = loop.Report{}, nil
	if remain == nil {
		return p.destroy(ctx)
	}
	p.alarm.By(p.now.Add(recountInterval))
	if !remain.Stalled {
		return remain
	}
	// Holding would block the namespace's deletion for good.
	var home corev1.Namespace
	if err := p.Live.Get(ctx, types.NamespacedName{Name: p.key.Namespace}, &home); err != nil {
		return err
	}
	if home.DeletionTimestamp == nil {
		return remain
	}
	log.FromContext(ctx).Info("Keeping the runtime namespace, which may still hold sandboxes", "runtimeNamespace", r.Namespace)
	return nil
}

// nothingToDrain reports whether a deletion can go ahead without a word with the gateway.
func (p *pass) nothingToDrain() bool {
	switch r := p.runtime; {
	case r.namespace == nil || r.namespace.DeletionTimestamp != nil:
		return true
	case p.purged():
		return !r.serving() || v1alpha1.SkipsDrain(p.gateway)
	default:
		return !r.serving() && r.namespace.Annotations[startedAnnotation] == "" && connection.KnownIdentity(p.gateway).ID == ""
	}
}

func (p *pass) purged() bool {
	return p.gateway.Annotations[v1alpha1.PurgeAnnotation] == string(p.gateway.UID)
}

func (p *pass) remainingSandboxes(ctx context.Context) *loop.Obstacle {
	all, err := p.listEveryWorkspace(ctx)
	staying := slices.DeleteFunc(slices.Clone(all), func(sandbox openshell.Sandbox) bool { return sandbox.Phase == openshell.PhaseDeleting })
	var what string
	switch {
	case err != nil:
		what = fmt.Sprintf("sandboxes may remain, since they cannot be listed (%v)", err)
	case len(staying) > 0:
		what = fmt.Sprintf("the gateway still has %s, such as %s", loop.Count(len(staying), "sandbox", "sandboxes"), firstName(staying))
	case len(all) > 0:
		return loop.Waiting(v1alpha1.ReasonDeleting, "waiting for the gateway to finish deleting its sandboxes")
	default:
		return nil
	}
	return loop.Stalled(v1alpha1.ReasonSandboxesRemain,
		"%s. Keep the gateway running with spec.deletionPolicy: Retain, or destroy all that it has with: %s", what, p.purgeCommand())
}

// offerPurge adds the way out that a managed gateway has when it does not run.
func (p *pass) offerPurge(obstacle *loop.Obstacle) *loop.Obstacle {
	if p.runtime == nil || p.runtime.serving() {
		return obstacle
	}
	offer := *obstacle
	offer.Message += ". To destroy it with its sandboxes: " + p.purgeCommand()
	return &offer
}

func (p *pass) purgeCommand() string {
	return fmt.Sprintf("kubectl -n %s annotate --overwrite osgw %s %s=%s", p.key.Namespace, p.key.Name, v1alpha1.PurgeAnnotation, p.gateway.UID)
}

func (p *pass) listEveryWorkspace(ctx context.Context) ([]openshell.Sandbox, error) {
	if p.link.Client == nil {
		return nil, p.link.Obstacle
	}
	return p.link.Client.ListAllSandboxes(ctx)
}

// firstName stays the same from pass to pass, whatever order the gateway lists in.
func firstName(sandboxes []openshell.Sandbox) string {
	names := make([]string, len(sandboxes))
	for i, sandbox := range sandboxes {
		names[i] = sandbox.Workspace + "/" + sandbox.Name
	}
	return slices.Min(names)
}

// destroy deletes what is proven to be the Gateway's, and waits until it is gone.
func (p *pass) destroy(ctx context.Context) error {
	r := p.runtime
	if r.namespace != nil {
		if err := r.objects.Delete(ctx, r.namespace); err != nil {
			return err
		}
		p.link = connection.Link{}
		return loop.Waiting(v1alpha1.ReasonDeleting, "waiting for namespace %s to go", r.Namespace)
	}

	binding, err := find[rbacv1.ClusterRoleBinding](ctx, r, types.NamespacedName{Name: r.Namespace})
	if err != nil {
		return err
	}
	if binding != nil && r.Prove(binding) == nil {
		if err := r.objects.Delete(ctx, binding); err != nil {
			return err
		}
		return loop.Waiting(v1alpha1.ReasonDeleting, "waiting for ClusterRoleBinding %s to go", r.Namespace)
	}

	secret, err := p.Refs.Secret(ctx, types.NamespacedName{Namespace: p.key.Namespace, Name: workload.UserSecretName(p.key)})
	if err != nil || r.Prove(secret) != nil {
		return client.IgnoreNotFound(err)
	}
	return r.objects.Delete(ctx, secret)
}
