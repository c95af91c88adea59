package provider

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/refs"
)

const (
	workersPerGateway = 2
	workers           = 8 * workersPerGateway
	// sandboxDelay gathers the changes of many Sandboxes into one write of the Provider's counts.
	sandboxDelay = time.Second
)

// SetupWithManager adds the controller to a manager.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr manager.Manager) error {
	r.store = loop.NewStore(r.Client, mgr.GetEventRecorder("openshell-operator"))
	r.waker = loop.NewWaker(r.Clock)
	r.bulkhead = loop.NewBulkhead(workersPerGateway, r.waker.Wake)
	providers := &v1alpha1.ProviderList{}
	r.Pool.OnChange(func(gateway types.NamespacedName) {
		for _, request := range refs.Requests(ctx, r.Client, providers, refs.ByGateway, gateway) {
			r.waker.Wake(request.NamespacedName)
		}
	})

	indexer := mgr.GetFieldIndexer()
	if err := errors.Join(
		refs.Index(ctx, indexer, &v1alpha1.Provider{}, refs.ByGateway, func(p *v1alpha1.Provider) []string { return []string{p.GatewayName()} }),
		refs.Index(ctx, indexer, &v1alpha1.Provider{}, refs.BySecret, func(p *v1alpha1.Provider) []string { return []string{p.Spec.CredentialsSecretRef.Name} }),
	); err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).
		WithOptions(loop.Options(workers)).
		For(&v1alpha1.Provider{}, builder.WithPredicates(r.store.NotOurWrites())).
		Watches(&v1alpha1.Gateway{}, refs.Referrers(r.Client, providers, refs.ByGateway), builder.WithPredicates(predicate.Or(refs.GatewayNews(), profileNews()))).
		Watches(&v1alpha1.Sandbox{}, providersSoon()).
		WatchesMetadata(&corev1.Secret{}, refs.Referrers(r.Client, providers, refs.BySecret)).
		WatchesMetadata(&corev1.ConfigMap{}, r.Cluster.OnNewID(providers)).
		WatchesRawSource(r.waker).
		Complete(r)
}

func profileNews() predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !slices.Equal(e.ObjectOld.(*v1alpha1.Gateway).Status.ProviderProfiles, e.ObjectNew.(*v1alpha1.Gateway).Status.ProviderProfiles)
	}}
}

// providersSoon wakes the Providers of a Sandbox whose use of them has changed.
func providersSoon() handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	wake := func(object client.Object, q queue) {
		for _, name := range refs.ProvidersOf(object.(*v1alpha1.Sandbox)) {
			q.AddAfter(reconcile.Request{NamespacedName: types.NamespacedName{Namespace: object.GetNamespace(), Name: name}}, sandboxDelay)
		}
	}
	return handler.Funcs{
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { wake(e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) {
			was, is := e.ObjectOld.(*v1alpha1.Sandbox), e.ObjectNew.(*v1alpha1.Sandbox)
			if !equality.Semantic.DeepEqual(was.Status.Providers, is.Status.Providers) || len(was.OwnerReferences) != len(is.OwnerReferences) {
				wake(was, q)
				wake(is, q)
			}
		},
	}
}
