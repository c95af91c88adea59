package sandbox_test

import (
	"fmt"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

var _ = onEachDialect("The trail", func(string) {
	It("tells a sandbox's whole life, with an Event for all but its first create", func() {
		sandbox := w.ReadySandbox("dev", gateway)
		logged := func(action, why string) func() int {
			line := regexp.MustCompile(fmt.Sprintf(`Acted.*"namespace": %q, "name": "dev".*"remoteName": %q, "action": %q, "why": "%s`, w.Namespace, sandbox.Status.RemoteName, action, why))
			return func() int { return len(line.FindAllString(w.Operator.Logs(), -1)) }
		}
		Eventually(logged("create the sandbox", "The Sandbox is new")).Should(Equal(1))
		Eventually(w.Operator.Logs).Should(ContainSubstring("to Ready: the sandbox is running"))
		Consistently(w.Events(sandbox)).Should(BeEmpty())

		w.Edit(sandbox, func() { sandbox.Spec.ExpireTime = new(metav1.NewTime(w.Clock.Now())) })
		w.ExpectEvent(sandbox, "Stopped", "spec.expireTime has passed")
		w.ExpectEvent(sandbox, "PhaseChanged", "to Stopped")

		sim.FailNext("StartSandbox", simulator.ErrInternal)
		w.Edit(sandbox, func() { sandbox.Spec.ExpireTime = nil })
		w.ExpectEvent(sandbox, "ActFailed", "Could not start the sandbox")
		w.ExpectEvent(sandbox, "Started", "it should run")
		w.ExpectEvent(sandbox, "PhaseChanged", "to Ready")

		w.Edit(sandbox, func() { withDashboard(sandbox) })
		w.ExpectEvent(sandbox, "Updated", `Service "dashboard"`)
		Expect(sim.DeletePod(sandbox.Status.RemoteName)).To(Succeed())
		w.ExpectEvent(sandbox, "PhaseChanged", "From Ready to Error")
		w.Annotate(sandbox, v1alpha1.SkipDrainAnnotation, "true")
		w.Delete(sandbox)
		w.ExpectEvent(sandbox, "Deleted", "The Sandbox is being deleted")

		for action, why := range map[string]string{"stop the sandbox": "spec.expireTime", "start the sandbox": "The sandbox was stopped", "delete the sandbox": "The Sandbox"} {
			Expect(logged(action, why)()).To(Equal(1), action)
		}
	})
})
