package gateway

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/applier"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/refs"
)

const workers = 16

// SetupWithManager adds the controller to a manager.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr manager.Manager) error {
	r.store = loop.NewStore(r.Client, mgr.GetEventRecorder("openshell-operator"))
	r.waker = loop.NewWaker(r.Clock)
	r.keeper = connection.Keeper{Client: r.Client, Refs: r.Refs, Namespace: r.Cluster.Namespace}
	r.sentinel = ownership.Sentinel{Client: r.Client, Live: r.Live}
	r.appliers = applier.NewSet(mgr, r.waker.Wake)
	r.Pool.OnLoss(r.waker.Wake)

	if err := refs.Index(ctx, mgr.GetFieldIndexer(), &v1alpha1.Gateway{}, refs.BySecret, secretNames); err != nil {
		return err
	}
	if err := refs.Index(ctx, mgr.GetFieldIndexer(), &v1alpha1.Gateway{}, refs.ByConfigMap, configMapNames); err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).
		WithOptions(loop.Options(workers)).
		For(&v1alpha1.Gateway{}, builder.WithPredicates(r.store.NotOurWrites())).
		Owns(&corev1.ConfigMap{}, builder.OnlyMetadata).
		WatchesMetadata(&corev1.Secret{}, refs.Referrers(r.Client, &v1alpha1.GatewayList{}, refs.BySecret)).
		WatchesMetadata(&corev1.ConfigMap{}, refs.Referrers(r.Client, &v1alpha1.GatewayList{}, refs.ByConfigMap)).
		Watches(&v1alpha1.Sandbox{}, r.pace.handler()).
		Watches(&v1alpha1.Provider{}, r.pace.handler()).
		WatchesRawSource(r.waker).
		Complete(r)
}
