package ownership

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/refs"
)

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=create;update;delete

const sentinelUIDKey = "gatewayUID"

// Sentinel shows whether a Gateway was deleted with --cascade=orphan. The collector removes its own finalizer
// without waiting for ours, so a late pass cannot see the mode. But only orphaning leaves an owned object alive
// without its reference.
type Sentinel struct {
	Client client.Client
	Live   client.Reader
}

// Ensure gives a living Gateway its sentinel.
func (s Sentinel) Ensure(ctx context.Context, gateway *v1alpha1.Gateway) error {
	key := sentinelKey(gateway)
	have := refs.Metadata("ConfigMap")
	if err := s.Client.Get(ctx, key, have); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("reading the sentinel: %w", err)
	}
	if ownedBy(have, gateway) {
		return nil
	}
	// Putting the reference back on a sentinel that was just orphaned would erase the evidence.
	if alive, err := Alive(ctx, s.Live, gateway); !alive {
		return err
	}

	want := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name, ResourceVersion: have.ResourceVersion,
			Labels: ManagedBy(), OwnerReferences: []metav1.OwnerReference{Reference(gateway)},
		},
		Data: map[string]string{sentinelUIDKey: string(gateway.UID)},
	}
	if have.ResourceVersion != "" {
		return s.Client.Update(ctx, want)
	}
	if err := s.Client.Create(ctx, want); !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return err
	}
	return nil
}

// Orphaned reports whether a terminating Gateway's children are to be kept.
func (s Sentinel) Orphaned(ctx context.Context, gateway *v1alpha1.Gateway) (bool, error) {
	if controllerutil.ContainsFinalizer(gateway, metav1.FinalizerOrphanDependents) || recordsOrphaning(gateway) {
		return true, nil
	}
	var sentinel corev1.ConfigMap
	if err := s.Live.Get(ctx, sentinelKey(gateway), &sentinel); client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("reading the sentinel: %w", err)
	}
	return sentinel.Data[sentinelUIDKey] == string(gateway.UID) && !ownedBy(&sentinel, gateway), nil
}

// RecordOrphaning copies the sentinel's evidence to the Gateway.
func RecordOrphaning(gateway *v1alpha1.Gateway) {
	metav1.SetMetaDataAnnotation(&gateway.ObjectMeta, v1alpha1.OrphanedAnnotation, string(gateway.UID))
}

func recordsOrphaning(gateway *v1alpha1.Gateway) bool {
	return gateway.Annotations[v1alpha1.OrphanedAnnotation] == string(gateway.UID)
}

// Remove deletes an orphaned sentinel. It is the only record until RecordOrphaning has been saved.
func (s Sentinel) Remove(ctx context.Context, gateway *v1alpha1.Gateway) error {
	key := sentinelKey(gateway)
	return client.IgnoreNotFound(s.Client.Delete(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}))
}

// ManagedBy returns the label of the Kubernetes objects that the operator keeps for itself.
func ManagedBy() map[string]string {
	return map[string]string{"app.kubernetes.io/managed-by": "openshell-operator"}
}

func sentinelKey(gateway *v1alpha1.Gateway) types.NamespacedName {
	return types.NamespacedName{Namespace: gateway.Namespace, Name: SentinelName(client.ObjectKeyFromObject(gateway))}
}
