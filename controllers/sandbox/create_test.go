package sandbox_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

// sandboxWrites is for Consistently: the operator's writes, but for the Gateway's own counts.
func sandboxWrites() (writes []Write) {
	for _, write := range w.Operator.Writes() {
		if !strings.Contains(write.Path, "/gateways/") {
			writes = append(writes, write)
		}
	}
	return writes
}

var _ = onEachDialect("Creating", func(version string) {
	It("sends the workload as declared", func() {
		sandbox := w.ReadySandbox("dev", gateway, func(s *v1alpha1.Sandbox) {
			s.Spec.RemoteName = "my-dev"
			s.Spec.Workload = v1alpha1.Workload{
				Image: "example.com/agent:1", Command: []string{"agent", "--say", "a b; $c"}, TTY: true, RuntimeClassName: "kata",
				Env: []v1alpha1.EnvVar{{Name: "MODE", Value: `"dév" $(id)`}},
				Resources: v1alpha1.Resources{
					Requests: v1alpha1.ResourceList{"cpu": "500m"},
					Limits:   v1alpha1.ResourceList{"cpu": "2", "memory": "1Gi", v1alpha1.ResourceGPU: "1"},
				},
			}
		})
		real := must(sim.Sandbox("my-dev"))
		Expect(real.ID).To(Equal(sandbox.Status.ID))
		Expect(real.Spec).To(And(
			HaveField("Image", "example.com/agent:1"), HaveField("Command", sandbox.Spec.Command), HaveField("TTY", true), HaveField("RuntimeClassName", "kata"),
			HaveField("Env", HaveKeyWithValue("MODE", `"dév" $(id)`)), HaveField("GPUs", BeEquivalentTo(1)),
			HaveField("Requests", map[string]string{"cpu": "500m"}), HaveField("Limits", map[string]string{"cpu": "2", "memory": "1Gi"})))
		Expect(sandbox).NotTo(HaveCondition(v1alpha1.ConditionUpdateWaiting, metav1.ConditionTrue, ""))
		Expect(metav1.GetControllerOf(sandbox)).To(HaveField("UID", gateway.UID))
	})

	DescribeTable("costs at most three writes, and none after that", func(startDelay time.Duration) {
		sim.Reconfigure(func(o *simulator.Options) { o.StartDelay = startDelay })
		w.Operator.ResetWrites()
		sandbox := w.NewSandbox("dev", gateway)
		w.Create(sandbox)
		Eventually(func() (any, error) { w.Clock.Step(startDelay / 100); return w.Live(sandbox)() }).Should(And(BeReady(), HaveSessions(0)))
		Eventually(w.Live(gateway)).Should(HaveField("Status.Sandboxes", HaveValue(BeEquivalentTo(1))))
		Expect(len(sandboxWrites())).To(BeNumerically("<=", 3), "%v", sandboxWrites())

		w.Operator.ResetWrites()
		sim.ResetCalls()
		Expect(sim.Flood(sandbox.Status.RemoteName, 500)).To(Succeed())
		w.Clock.Step(time.Hour)
		Consistently(sandboxWrites).Should(BeEmpty())
		Expect(sim.Calls()).NotTo(ContainElement(HaveField("Sandbox", Not(BeEmpty()))))

		By("restarting the operator")
		w.Operator.Restart()
		Eventually(calls("GetSandboxLogs")).Should(Equal(1))
		Consistently(sandboxWrites).Should(BeEmpty())
		Expect(sim.Mutations()).To(BeEmpty())
	}, Entry("when it starts at once", time.Duration(0)), Entry("when it starts slowly", time.Minute))

	It("takes objects in any order", func() {
		late := w.NewGateway("late", sim)
		sandbox := w.NewSandbox("dev", late)
		w.Create(sandbox)
		Eventually(w.Live(sandbox)).Should(And(HavePhase(v1alpha1.PhasePending), BeWaiting(v1alpha1.ReasonGatewayNotFound, `"late"`)))
		w.Create(late)
		Eventually(w.Live(sandbox)).Should(BeReady())
	})

	It("creates one sandbox when the reply is lost", func() {
		sim.LoseNextReply("CreateSandbox")
		w.ReadySandbox("dev", gateway)
		Expect(sim.Sandboxes()).To(HaveLen(1))
		Expect(calls("CreateSandbox")()).To(Equal(1))
	})

	It("leaks nothing when the create of an earlier leader lands after the delete", func() {
		land := sim.Delay("CreateSandbox")
		DeferCleanup(land)
		sandbox := w.NewSandbox("dev", gateway)
		w.Create(sandbox)
		Eventually(calls("CreateSandbox")).Should(Equal(1))
		w.Operator.Stop()
		w.Delete(sandbox)
		w.Operator.Start()
		Eventually(w.Live(sandbox)).Should(BeWaiting(v1alpha1.ReasonDeleting, "may still take effect"))

		land()
		w.AwaitGone(sandbox)
		Expect(calls("DeleteSandbox")()).To(Equal(1))
		Expect(sim.Sandboxes()).To(BeEmpty())
	})

	It("leaks nothing when applied and deleted at once", func() {
		sim.Reconfigure(func(o *simulator.Options) { o.StartDelay = 300 * time.Millisecond })
		sim.LeakEarlyDeletes(300 * time.Millisecond)
		var all []*v1alpha1.Sandbox
		for i := range 6 {
			sandbox := w.NewSandbox(fmt.Sprint("brief-", i), gateway)
			before := calls("CreateSandbox")()
			w.Create(sandbox)
			if i%2 == 1 {
				Eventually(calls("CreateSandbox")).WithPolling(time.Millisecond).Should(BeNumerically(">", before))
			}
			w.Delete(sandbox)
			all = append(all, sandbox)
		}
		for _, sandbox := range all {
			w.AwaitGone(sandbox)
		}
		Eventually(sim.Sandboxes).Should(BeEmpty())
		Expect(sim.Leaked()).To(BeEmpty())
	})

	It("says what the gateway refuses, and tries again", func() {
		sim.Reconfigure(func(o *simulator.Options) { o.WithoutGPUs = true })
		sandbox := w.NewSandbox("dev", gateway)
		sandbox.Spec.Resources.Limits = v1alpha1.ResourceList{v1alpha1.ResourceGPU: "1"}
		w.Create(sandbox)
		Eventually(w.Live(sandbox)).Should(BeStalled(v1alpha1.ReasonRejected, "GPU"))
		sim.Reconfigure(func(o *simulator.Options) { o.WithoutGPUs = false })
		Eventually(afterRecheck(sandbox)).Should(BeReady())
	})

	It("reports, but changes nothing, while suspended", func() {
		sandbox := w.ReadySandbox("dev", gateway)
		w.Edit(sandbox, func() { sandbox.Spec.Suspend, sandbox.Spec.State = true, v1alpha1.StateStopped })
		Eventually(w.Live(sandbox)).Should(HaveCondition(v1alpha1.ConditionSuspended, metav1.ConditionTrue, ""))
		sim.ResetCalls()
		Expect(sim.DeleteSandbox(sandbox.Status.RemoteName)).To(Succeed())
		w.Edit(sandbox, func() { sandbox.Spec.State = v1alpha1.StateRunning })
		Eventually(w.Live(sandbox)).Should(And(HavePhase(v1alpha1.PhaseMissing), BeWaiting(v1alpha1.ReasonSuspended)))
		Expect(sim.Mutations()).To(BeEmpty())

		w.Edit(sandbox, func() { sandbox.Spec.Suspend = false })
		Eventually(w.Live(sandbox)).Should(BeReady())
	})

	if version != simulator.Versions[0] {
		return
	}

	It("refuses by name a field that the release lacks", func() {
		old, oldSim := w.ReadyGateway("old", "0.0.99")
		sandbox := w.NewSandbox("dev", old)
		sandbox.Spec.Command = []string{"agent"}
		w.Create(sandbox)
		Eventually(w.Live(sandbox)).Should(BeStalled(v1alpha1.ReasonUnsupported, "command needs OpenShell 0.0.111"))
		Expect(oldSim.Sandboxes()).To(BeEmpty())
	})

	It("names the fix when a pod leaks anyway", func() {
		sim.LeakEarlyDeletes(time.Hour)
		sandbox := w.ReadySandbox("dev", gateway)
		fix := "kubectl delete sandboxes.agents.x-k8s.io default--" + sandbox.Status.RemoteName
		w.Delete(sandbox)
		w.AwaitGone(sandbox)
		Eventually(w.Events(sandbox)).Should(ContainElement(And(HavePrefix(v1alpha1.EventMayHaveLeaked), ContainSubstring(fix))))

		again := w.NewSandbox("dev", gateway)
		w.Create(again)
		Eventually(w.Live(again)).Should(BeStalled(v1alpha1.ReasonNameBlocked, fix))
		sim.ClearLeaks()
		Eventually(afterRecheck(again)).Should(BeReady())
	})
})
