package refs

import (
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// ByProvider indexes Sandboxes by ProvidersOf.
const ByProvider = "provider"

// ProvidersOf names the Providers that a Sandbox refers to, or has yet to let go of.
func ProvidersOf(sandbox *v1alpha1.Sandbox) (names []string) {
	for _, ref := range sandbox.Spec.ProviderRefs {
		names = append(names, ref.Name)
	}
	for _, attachment := range sandbox.Status.Providers {
		names = append(names, attachment.Name)
	}
	return names
}

// ProviderNews passes the changes to a Provider that its Sandboxes act on. Its counts only echo them.
func ProviderNews() predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		was, is := e.ObjectOld.(*v1alpha1.Provider), e.ObjectNew.(*v1alpha1.Provider)
		return was.Status.Fingerprint != is.Status.Fingerprint || !equality.Semantic.DeepEqual(was.Status.Conditions, is.Status.Conditions)
	}}
}
