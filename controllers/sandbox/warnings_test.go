package sandbox_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = onEachDialect("A Sandbox", func(version string) {
	legacy := version == simulator.Versions[0]

	It("warns of each variable that programs will not get as written, and quotes no value", func() {
		sandbox := w.ReadySandbox("dev", gateway, func(s *v1alpha1.Sandbox) {
			s.Spec.Env = []v1alpha1.EnvVar{{Name: "PATH", Value: "/private"}, {Name: "HTTPS_PROXY", Value: "private"}, {Name: "WORD", Value: "private$(A)"}, {Name: "PLAIN", Value: "$A"}}
		})
		message := meta.FindStatusCondition(sandbox.Status.Conditions, v1alpha1.ConditionEnvWarning).Message
		Expect(message).To(And(ContainSubstring("PATH is"), ContainSubstring("HTTPS_PROXY is"), Not(ContainSubstring("PLAIN")), Not(ContainSubstring("private"))))
		Expect(strings.Contains(message, "WORD passes")).To(Equal(legacy))
	})

	It("says that its services need no login, where that is so", func() {
		sandbox := w.ReadySandbox("dev", gateway, func(s *v1alpha1.Sandbox) { s.Spec.Services = []v1alpha1.Service{{Name: "web", Port: 80}} })
		Expect(meta.IsStatusConditionTrue(sandbox.Status.Conditions, v1alpha1.ConditionServicesOpen)).To(Equal(!legacy))
	})

	It("and its Gateway both warn while only the Gateway says Retain", func() {
		sandbox := w.ReadySandbox("dev", gateway)
		provider, _ := w.ReadyProvider("model", gateway, "key")
		warn := func(texts ...string) OmegaMatcher {
			return HaveCondition(v1alpha1.ConditionNotRetained, metav1.ConditionTrue, v1alpha1.ReasonDeletionPolicyDiffers, texts...)
		}
		w.Edit(gateway, func() { gateway.Spec.DeletionPolicy = v1alpha1.DeletionRetain })
		Eventually(w.Live(gateway)).Should(And(BeReady(), warn("2 resources", "osbx/dev")))
		Eventually(w.Live(sandbox)).Should(And(BeReady(), warn()))
		Eventually(w.Live(provider)).Should(warn())

		w.Edit(sandbox, func() { sandbox.Spec.DeletionPolicy = v1alpha1.DeletionRetain })
		w.Edit(provider, func() { provider.Spec.DeletionPolicy = v1alpha1.DeletionRetain })
		for _, resource := range []client.Object{sandbox, provider, gateway} {
			Eventually(w.Live(resource)).Should(And(BeReady(), Not(warn())))
		}
	})

	It("does not call a notice sent that the login files have swallowed", func() {
		sandbox := w.ReadySandbox("dev", gateway)
		must(sim.OpenSession(sandbox.Status.RemoteName))
		Eventually(w.Live(sandbox)).Should(HaveSessions(1))
		sim.OnExec(func(simulator.Exec) *simulator.ExecResult { return &simulator.ExecResult{Stdout: "Welcome\n"} })
		w.Delete(sandbox)
		Expect(w.AwaitDeadline(sandbox).Notice).To(Equal(v1alpha1.NoticeFailed))
	})

	if !legacy {
		It("is refused an extended resource that 0.1.x does not take", func() {
			sandbox := w.NewSandbox("dev", gateway)
			sandbox.Spec.Resources.Limits = v1alpha1.ResourceList{"example.com/fpga": "1"}
			w.Create(sandbox)
			Eventually(w.Live(sandbox)).Should(BeStalled(v1alpha1.ReasonRejected, "example.com/fpga", "nvidia.com/gpu"))
		})
		return
	}
	It("settles an unknown count from the sockets of a supervisor in a sidecar", func() {
		sim.Reconfigure(func(o *simulator.Options) { o.Sidecar = true })
		sandbox := w.ReadySandbox("dev", gateway)
		Expect(sim.DropLines(sandbox.Status.RemoteName, 1, "relay open")).To(Succeed())
		must(sim.OpenSession(sandbox.Status.RemoteName))
		Eventually(afterRecheck(sandbox)).Should(HaveSessions(1))
	})
})
