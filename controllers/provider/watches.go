package provider

import (
	"context"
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
	"github.com/openshell-operator/openshell-operator/internal/child"
	"github.com/openshell-operator/openshell-operator/internal/refs"
)

const (
	workersPerGateway = 2
	// sandboxDelay gathers the changes of many Sandboxes into one write of the Provider's counts.
	sandboxDelay = time.Second
)

// SetupWithManager adds the controller to a manager.
func (r *Reconciler) SetupWithManager(ctx context.Context, mgr manager.Manager) error {
	providers := &v1alpha1.ProviderList{}
	secretName := func(p *v1alpha1.Provider) []string { return []string{p.Spec.CredentialsSecretRef.Name} }
	if err := refs.Index(ctx, mgr.GetFieldIndexer(), &v1alpha1.Provider{}, refs.BySecret, secretName); err != nil {
		return err
	}
	return child.Controller[*v1alpha1.Provider, observation, struct{}]{
		Dependencies: r.Dependencies, Kind: r, Resource: &v1alpha1.Provider{}, List: providers,
		WorkersPerGateway: workersPerGateway, GatewayNews: predicate.Or(refs.GatewayNews(), profileNews()),
	}.Complete(ctx, mgr, builder.ControllerManagedBy(mgr).
		Watches(&v1alpha1.Sandbox{}, providersSoon()).
		WatchesMetadata(&corev1.Secret{}, refs.Referrers(r.Client, providers, refs.BySecret)))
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
