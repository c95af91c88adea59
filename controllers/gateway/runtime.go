package gateway

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/applier"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/workload"
)

// runtime is what one pass knows of a managed gateway's namespace.
type runtime struct {
	workload.Runtime
	objects *applier.Applier

	// offLimits says why the namespace may be neither used nor deleted.
	offLimits *loop.Obstacle
	// These are nil while they do not exist.
	namespace *corev1.Namespace
	pod       *corev1.Pod
	claim     *corev1.PersistentVolumeClaim
	// revision is the one that the spec asks for. It is empty until the StatefulSet has it.
	revision string
}

// observeRuntime reads, and changes nothing.
func (p *pass) observeRuntime(ctx context.Context) error {
	if p.gateway.Spec.Managed == nil {
		return nil
	}
	cluster, err := p.Cluster.ID(ctx)
	if err != nil {
		return err
	}
	want, err := workload.For(p.key, p.gateway.Spec.Managed, cluster)
	if err != nil {
		return err
	}
	r := &runtime{Runtime: want, objects: p.appliers.For(p.key)}
	p.runtime = r
	if p.ExternalOnly {
		r.offLimits = loop.Stalled(v1alpha1.ReasonManagedDisabled, "this operator runs with --managed-gateways=false; turn that on, or use spec.external")
		return nil
	}
	p.gateway.Status.RuntimeNamespace, p.gateway.Status.Endpoint = r.Namespace, workload.Endpoint(p.key)

	namespace, err := find[corev1.Namespace](ctx, r, types.NamespacedName{Name: r.Namespace})
	if namespace == nil {
		return err
	}
	if err := r.Prove(namespace); err != nil {
		r.offLimits = loop.Stalled(v1alpha1.ReasonConflict, "namespace %s is not this Gateway's: %v; remove it, or give the Gateway another name", r.Namespace, err)
		return nil
	}
	if err := r.Fits(namespace); err != nil {
		r.offLimits = loop.Stalled(v1alpha1.ReasonRuntimeMismatch, "%v; delete this Gateway, which leaves that namespace alone, and create it to match or under another name", err)
		return nil
	}
	r.namespace = namespace
	var podErr, claimErr error
	r.pod, podErr = find[corev1.Pod](ctx, r, r.key(workload.PodName))
	if p.gateway.Spec.Managed.Database == nil {
		r.claim, claimErr = find[corev1.PersistentVolumeClaim](ctx, r, r.key(workload.ClaimName))
	}
	return errors.Join(podErr, claimErr)
}

// serve connects to the gateway, and first looks after it if it is managed. Nothing that goes wrong with that takes
// the link to a running gateway down.
func (p *pass) serve(ctx context.Context) error {
	if p.runtime == nil {
		return p.connect(ctx)
	}
	provisionErr := p.provision(ctx)
	if loop.Raced(provisionErr) {
		return provisionErr
	}
	provisionErr = p.report.Absorb(provisionErr)
	connectErr := p.connect(ctx)
	if provisionErr != nil || loop.Raced(connectErr) {
		return errors.Join(provisionErr, connectErr)
	}
	// A rollout may be the very fix for a gateway that cannot be reached.
	return errors.Join(p.report.Absorb(p.roll(ctx)), connectErr)
}

// serving reports whether the gateway can have sessions. One that fails its readiness probe still can.
func (r *runtime) serving() bool {
	if r.pod == nil || r.pod.DeletionTimestamp != nil {
		return false
	}
	container := r.container()
	return container.State.Running != nil && container.Started != nil && *container.Started
}

// container finds the gateway among any sidecars that the cluster has added.
func (r *runtime) container() corev1.ContainerStatus {
	for _, status := range r.pod.Status.ContainerStatuses {
		if status.Name == workload.ContainerName {
			return status
		}
	}
	return corev1.ContainerStatus{}
}

func (r *runtime) key(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: name}
}

// find returns nil for an object that does not exist.
func find[T any, P interface {
	*T
	client.Object
}](ctx context.Context, r *runtime, key types.NamespacedName) (P, error) {
	object := P(new(T))
	if exists, err := r.objects.Get(ctx, key, object); !exists {
		return nil, err
	}
	return object, nil
}
