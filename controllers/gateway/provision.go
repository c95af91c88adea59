package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/workload"
)

const (
	agentSandboxCRD = "sandboxes.agents.x-k8s.io"
	// startedAnnotation marks a runtime namespace whose gateway has served, and so may have sandboxes.
	startedAnnotation = v1alpha1.Group + "/started"
)

// provision creates or repairs every object of the runtime. None of it restarts the gateway.
func (p *pass) provision(ctx context.Context) error {
	r := p.runtime
	switch {
	case p.gateway.DeletionTimestamp != nil && p.nothingToDrain():
		return nil
	case r.offLimits != nil:
		return r.offLimits
	case r.namespace != nil && r.namespace.DeletionTimestamp != nil:
		return loop.Waiting(v1alpha1.ReasonNoRuntime, "namespace %s is being deleted, and the gateway with it", r.Namespace)
	case p.gateway.Spec.Suspend:
		return nil
	}
	if err := p.requireAgentSandbox(ctx); err != nil {
		return err
	}
	if err := p.provisionNamespace(ctx); err != nil {
		return err
	}
	keys, err := p.keys(ctx)
	if err != nil {
		return err
	}
	if err := p.provisionCertificates(ctx, keys); err != nil {
		return err
	}
	// A volume that cannot grow must not hold back the rest.
	if err := p.report.Absorb(p.provisionClaim(ctx)); err != nil {
		return err
	}
	return p.provisionGateway(ctx, keys)
}

// requireAgentSandbox spares the gateway a crash loop, whose back-off would outlast the fix.
func (p *pass) requireAgentSandbox(ctx context.Context) error {
	if p.runtime.serving() {
		return nil
	}
	definition := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}}
	err := p.Live.Get(ctx, types.NamespacedName{Name: agentSandboxCRD}, definition)
	if apierrors.IsNotFound(err) {
		return loop.Stalled(v1alpha1.ReasonAgentSandboxMissing,
			"OpenShell needs the CRD %s and its controller; install them from https://github.com/kubernetes-sigs/agent-sandbox", agentSandboxCRD)
	}
	return err
}

func (p *pass) provisionNamespace(ctx context.Context) error {
	r := p.runtime
	key := types.NamespacedName{Name: r.Namespace}
	binding, err := find[rbacv1.ClusterRoleBinding](ctx, r, key)
	if err != nil {
		return err
	}
	if binding != nil {
		if err := r.Prove(binding); err != nil {
			return loop.Stalled(v1alpha1.ReasonConflict, "ClusterRoleBinding %s is not this Gateway's: %v; remove it", r.Namespace, err)
		}
	}
	quota, err := r.Quota()
	if err != nil {
		return err
	}
	if err := r.apply(ctx, r.NamespaceObject(), r.ClusterRoleBinding(), quota); err != nil {
		return err
	}
	namespace, err := find[corev1.Namespace](ctx, r, key)
	if namespace == nil {
		return cmp.Or(err, fmt.Errorf("namespace %s went just after it was applied", r.Namespace))
	}
	r.namespace = namespace
	if r.serving() {
		return r.objects.Annotate(ctx, r.namespace, startedAnnotation, "true")
	}
	return nil
}

func (p *pass) provisionClaim(ctx context.Context) error {
	r := p.runtime
	if r.claim != nil && (r.claim.DeletionTimestamp != nil || r.Supersedes(r.claim)) {
		return r.objects.Delete(ctx, r.claim)
	}
	claim, err := r.Claim(r.claim)
	if claim == nil {
		return err
	}
	return r.apply(ctx, claim)
}

func (p *pass) provisionGateway(ctx context.Context, keys *workload.Keys) error {
	r := p.runtime
	inputs, err := p.inputs(ctx)
	if err != nil {
		return err
	}
	revision, err := r.Revision(inputs, keys)
	if err != nil {
		return err
	}
	support, supportErr := r.Support(inputs)
	statefulSet, statefulSetErr := r.StatefulSet(inputs, revision)
	if err := errors.Join(supportErr, statefulSetErr); err != nil {
		return err
	}
	if err := r.apply(ctx, append(support, statefulSet)...); err != nil {
		return err
	}
	r.revision = revision
	return nil
}

func (r *runtime) apply(ctx context.Context, objects ...workload.Object) error {
	for _, object := range objects {
		err := r.objects.Apply(ctx, object)
		if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) {
			return loop.Stalled(v1alpha1.ReasonRejected, "%v; correct spec.managed, or the rule that refuses it", err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
