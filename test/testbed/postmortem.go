package testbed

import (
	"context"

	"github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// maxShown keeps a spec with many objects from burying its failure.
const maxShown = 30

// explainFailure adds what `kubectl describe` would show to the report of a spec that failed.
func (w *World) explainFailure(ctx context.Context) {
	if !ginkgo.CurrentSpecReport().Failed() {
		return
	}
	for _, list := range []client.ObjectList{&v1alpha1.GatewayList{}, &v1alpha1.ProviderList{}, &v1alpha1.SandboxList{}, &corev1.EventList{}} {
		if err := w.Client.List(ctx, list, client.InNamespace(w.Namespace), client.Limit(maxShown)); err != nil {
			ginkgo.GinkgoWriter.Println(err)
		}
		_ = meta.EachListItem(list, func(item runtime.Object) error {
			show(item.(client.Object))
			return nil
		})
	}
}

func show(object client.Object) {
	if event, ok := object.(*corev1.Event); ok {
		ginkgo.GinkgoWriter.Printf("Event %s on %s: %s\n", event.Reason, event.InvolvedObject.Name, event.Message)
		return
	}
	object.SetManagedFields(nil)
	text, _ := yaml.Marshal(object)
	ginkgo.GinkgoWriter.Printf("--- %T\n%s", object, text)
}
