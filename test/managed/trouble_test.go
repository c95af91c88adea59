package managed

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/test/controlplane"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = Describe("A managed Gateway in trouble", func() {
	var (
		gateway *v1alpha1.Gateway
		n       *node
		sandbox *v1alpha1.Sandbox
	)
	BeforeEach(func() {
		gateway, n = readyGateway(specFor("0.0.116"))
		sandbox = w.ReadySandbox("dev", gateway)
	})

	It("has its children's deletions wait, though its own trouble is a Conflict", func() {
		provider, _ := w.ReadyProvider("model", gateway, "key")
		users := secret(gateway.Status.ClientSecretName, nil)
		w.Edit(users, func() { users.Labels, users.Annotations = nil, nil })
		resume := n.Pause()
		w.Delete(n.pod())
		Eventually(w.Live(sandbox)).Should(testbed.BeStalled(v1alpha1.ReasonConflict, users.Name))

		w.Delete(sandbox)
		w.Delete(provider)
		Eventually(w.Live(sandbox)).Should(testbed.BeStalled(v1alpha1.ReasonConflict, "deletion waits"))
		Eventually(w.Live(provider)).Should(testbed.BeStalled(v1alpha1.ReasonConflict, "deletion waits"))
		resume()
		w.AwaitGone(sandbox, provider)
		Expect(n.sim.Sandboxes()).To(BeEmpty())
		Expect(n.sim.Providers()).To(BeEmpty())
	})

	It("tells its Sandboxes that the cluster's id is another cluster's, and can be abandoned", func() {
		record := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: controlplane.OperatorNamespace, Name: ownership.ClusterConfigMap}}
		home := read(record).Data[ownership.ClusterHomeKey]
		w.Operator.Stop()
		w.Edit(record, func() { record.Data[ownership.ClusterHomeKey] = "another-cluster" })
		DeferCleanup(func() { w.Edit(record, func() { record.Data[ownership.ClusterHomeKey] = home }) })
		fresh := w.NewSandbox("fresh", gateway)
		w.Create(fresh)
		w.Operator.Start()
		for _, one := range []*v1alpha1.Sandbox{sandbox, fresh} {
			Eventually(w.Live(one)).Should(testbed.HaveCondition(v1alpha1.ConditionReady, metav1.ConditionUnknown, v1alpha1.ReasonClusterIDCopied))
		}

		w.Delete(gateway)
		Eventually(w.Live(gateway)).Should(testbed.BeStalled(v1alpha1.ReasonClusterIDCopied, ownership.AbandonCommand("osgw", gateway)))
		w.Annotate(gateway, v1alpha1.AbandonAnnotation, string(gateway.UID))
		w.AwaitGone(sandbox, fresh, gateway)
		Expect(read(n.runtimeNamespace()).DeletionTimestamp).To(BeNil())
		Expect(n.sim.Sandboxes()).To(HaveLen(1))
	})

	It("leaves a trail of its crash, and of each repair", func() {
		Expect(w.Events(gateway)()).To(BeEmpty(), "a first create is only logged")
		Expect(w.Operator.Logs()).To(ContainSubstring(`"action": "apply StatefulSet openshell"`))
		n.sim.Down()
		w.ExpectEvent(gateway, "PhaseChanged", "From Connected to GatewayUnreachable")
		w.ExpectEvent(sandbox, "PhaseChanged", "From Ready to Unknown")
		Expect(n.sim.Up()).To(Succeed())
		w.ExpectEvent(gateway, "PhaseChanged", "to Connected")

		w.Delete(n.binding())
		w.ExpectEvent(gateway, "Updated", "ClusterRoleBinding "+n.namespace+" did not exist")
	})
})
