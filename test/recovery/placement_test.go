package recovery

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = onEachDialect("Placement", func(string) {
	It("reaches the sandbox's pod, which says that it fits no node and starts when one comes", func() {
		sandbox := create("dev", `{nodeSelector: {pool: agents}, tolerations: [{key: gpu, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]}`)
		Eventually(soon(sandbox)).Should(BeWaiting(v1alpha1.ReasonUnschedulable, "starts when one does", "node selector"))
		machines.EditNode(machines.Second, func(node *corev1.Node) { node.Labels["pool"] = "agents" })
		Eventually(w.Live(sandbox)).Should(And(BeReady(), Not(HaveCondition(v1alpha1.ConditionUpdateWaiting, metav1.ConditionTrue, ""))))
		Expect(read(podOf(sandbox))).To(And(onNode(machines.Second), HaveField("Spec.Tolerations", ContainElement(sandbox.Spec.Tolerations[0]))))

		patch(sandbox, `nodeSelector: null`)
		Eventually(w.Live(sandbox)).Should(HaveCondition(v1alpha1.ConditionUpdateWaiting, metav1.ConditionTrue, "", "nodeSelector"))
	})
})

var _ = Describe("A Gateway's placement", func() {
	It("moves its pod with a rollout, unless no pod could have it", func() {
		startGateway(current)
		machines.EditNode(machines.Second, func(node *corev1.Node) { node.Labels["pool"] = "system" })
		patch(gateway, `managed: {tolerations: [{key: a, operator: exists}]}`)
		Eventually(w.Live(gateway)).Should(BeStalled(v1alpha1.ReasonRejected, "spec.managed.tolerations[0].operator", `"Exists"`))
		patch(gateway, `managed: {nodeSelector: {pool: system}, tolerations: [{key: a, operator: Exists}]}`)
		Eventually(w.Live(gatewayPod())).Should(And(onNode(machines.Second), HaveField("Spec.Tolerations", ContainElement(HaveField("Key", "a")))))
	})
})

var _ = Describe("storage.size", func() {
	size := func(sandbox *v1alpha1.Sandbox) func() string {
		return func() string { return read(claimOf(sandbox)).Spec.Resources.Requests.Storage().String() }
	}

	It("sizes a new disk, grows it, and never shrinks it", func() {
		class := &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{GenerateName: "growing-"}, Provisioner: "example.com/disk", AllowVolumeExpansion: new(true)}
		Expect(cluster.Client.Create(context.Background(), class)).To(Succeed())
		startGateway(legacy, `managed: {storage: {className: `+class.Name+`}}`)
		sandbox := atWork(`{storage: {size: 20Gi}}`)
		id := sandbox.Status.ID
		Expect(size(sandbox)()).To(Equal("20Gi"))
		patch(sandbox, `storage: {size: 30Gi}`)
		Eventually(size(sandbox)).Should(Equal("30Gi"))

		Expect(w.TryEdit(sandbox, func() { sandbox.Spec.Storage.Size = "29Gi" })).To(MatchError(ContainSubstring("cannot shrink")))
		patch(sandbox, `storage: null`)
		patch(sandbox, `storage: {size: 1Gi}`)
		Eventually(w.Live(sandbox)).Should(And(BeStalled(v1alpha1.ReasonResizeRefused, "has 30Gi"), HaveField("Status.ID", id)))

		w.Annotate(sandbox, v1alpha1.RecreateAnnotation, id)
		Eventually(soon(sandbox)).Should(And(BeReady(), Not(HaveField("Status.ID", id))))
		Expect(size(sandbox)()).To(Equal("1Gi"))
		Expect(fileOf(sandbox)).NotTo(BeAnExistingFile())
		w.Delete(sandbox)
		w.AwaitGone(sandbox, claimOf(sandbox))
	})

	It("says so when the class cannot grow a disk", func() {
		startGateway(legacy)
		sandbox := atWork(`{}`)
		patch(sandbox, `storage: {size: 30Gi}`)
		Eventually(w.Live(sandbox)).Should(And(BeStalled(v1alpha1.ReasonResizeRefused, "must support resize"), HavePhase(v1alpha1.PhaseReady)))
	})
})

var _ = EachDialect("Under a quota", func(version string) {
	It("a sandbox that fits starts, one that does not says so, and the gateway is not restarted into a refusal", func() {
		startGateway(version, `managed: {quota: {requests.cpu: "1", limits.memory: 8Gi}}`)
		w.ReadySandbox("plain", gateway)
		first := w.ReadySandbox("first", gateway, with(`{resources: {requests: {cpu: 600m}}}`))
		second := create("second", `{resources: {requests: {cpu: 600m}}}`)
		Eventually(soon(second)).Should(BeStalled(v1alpha1.ReasonQuotaExceeded, "requests.cpu"))
		Eventually(w.Operator.Writes).Should(ContainElement(HaveField("Path", ContainSubstring("agents.x-k8s.io"))), "Agent Sandbox is asked to try again")
		Eventually(w.Live(create("large", `{resources: {requests: {memory: 1Gi}}}`))).Should(BeStalled(v1alpha1.ReasonRejected, "set spec.resources.limits.memory"))

		before := read(gatewayPod()).UID
		for _, resources := range []string{`{requests: {cpu: 500m}}`, `{requests: null, limits: {memory: 9Gi}}`} {
			patch(gateway, `managed: {resources: `+resources+`}`)
			Eventually(w.Live(gateway)).Should(BeStalled(v1alpha1.ReasonQuotaExceeded, "left as it is"))
			Consistently(w.Live(gatewayPod())).Should(HaveField("UID", before))
		}
		patch(gateway, `managed: {resources: null}`)

		w.Delete(first)
		Eventually(soon(second)).Should(BeReady())
	})
})
