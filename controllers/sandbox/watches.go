package sandbox

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/refs"
)

const (
	// workersPerGateway is where the API server stops getting faster. The rest serve other gateways meanwhile.
	workersPerGateway = 16
	workers           = 8 * workersPerGateway
)

// SetupWithManager adds the controller to a manager. Its watches on gateways last as long as ctx.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr manager.Manager) error {
	r.lifetime, r.hub.Clock = ctx, r.Clock
	r.memories.OnForget = (*memory).unfollow
	r.store = loop.NewStore(r.Client, mgr.GetEventRecorder("openshell-operator"))
	r.waker = loop.NewWaker(r.Clock)
	r.bulkhead = loop.NewBulkhead(workersPerGateway, r.waker.Wake)
	r.surveys = newSurveys(r.Clock, r.waker.Wake)
	sandboxes := &v1alpha1.SandboxList{}
	r.Pool.OnChange(func(gateway types.NamespacedName) {
		for _, request := range refs.Requests(ctx, r.Client, sandboxes, refs.ByGateway, gateway) {
			r.waker.Wake(request.NamespacedName)
		}
	})

	indexer := mgr.GetFieldIndexer()
	if err := errors.Join(
		refs.Index(ctx, indexer, &v1alpha1.Sandbox{}, refs.ByGateway, func(s *v1alpha1.Sandbox) []string { return []string{s.GatewayName()} }),
		refs.Index(ctx, indexer, &v1alpha1.Sandbox{}, refs.ByConfigMap, configMapNames),
		refs.Index(ctx, indexer, &v1alpha1.Sandbox{}, refs.ByProvider, refs.ProvidersOf),
		indexer.IndexField(ctx, &v1alpha1.Sandbox{}, byAdoptID, adoptIDs),
	); err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).
		WithOptions(loop.Options(workers)).
		For(&v1alpha1.Sandbox{}, builder.WithPredicates(r.store.NotOurWrites())).
		Watches(&v1alpha1.Gateway{}, refs.Referrers(r.Client, sandboxes, refs.ByGateway), builder.WithPredicates(refs.GatewayNews())).
		Watches(&v1alpha1.Provider{}, refs.Referrers(r.Client, sandboxes, refs.ByProvider), builder.WithPredicates(refs.ProviderNews())).
		WatchesMetadata(&corev1.ConfigMap{}, refs.Referrers(r.Client, sandboxes, refs.ByConfigMap)).
		WatchesMetadata(&corev1.ConfigMap{}, r.Cluster.OnNewID(sandboxes)).
		WatchesRawSource(r.waker).
		Complete(r)
}
