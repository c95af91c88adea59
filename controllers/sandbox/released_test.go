package sandbox_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = onEachDialect("A Gateway that only another finalizer keeps", func(string) {
	It("is gone to its Sandboxes, which say so and can be deleted", func() {
		const theirs = "example.com/backup"
		sandbox := w.ReadySandbox("dev", gateway)
		w.Edit(gateway, func() { gateway.Finalizers = append(gateway.Finalizers, theirs) })
		w.Delete(gateway, client.PropagationPolicy(metav1.DeletePropagationOrphan))
		Eventually(w.Live(gateway)).Should(HaveField("Finalizers", ConsistOf(theirs)))

		Eventually(w.Live(sandbox)).Should(BeWaiting(v1alpha1.ReasonGatewayNotFound))
		w.Delete(sandbox)
		w.AwaitGone(sandbox)
		Expect(sim.Sandboxes()).To(HaveLen(1))
	})
})
