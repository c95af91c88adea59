package simulator_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

var _ = describeEach("Faults", func(r *rig) {
	It("fails a call before it acts, or loses its reply after, and records both", func() {
		r.sim.ResetCalls()
		r.sim.FailNext("DeleteSandbox", simulator.ErrUnavailable)
		Expect(r.client.DeleteSandbox(ctx, "dev")).Error().To(MatchError(openshell.ErrUnreachable))
		must(r.client.GetSandbox(ctx, "dev"))
		r.sim.LoseNextReply("DeleteSandbox")
		Expect(r.client.DeleteSandbox(ctx, "dev")).Error().To(MatchError(openshell.ErrUnreachable))
		Expect(r.sim.Sandboxes()).To(BeEmpty())

		deletion := simulator.Call{Method: "DeleteSandbox", Mutates: true, Sandbox: "dev"}
		Expect(r.sim.Mutations()).To(HaveExactElements(deletion, deletion))
	})

	It("answers nothing while it hangs", func() {
		r.sim.Hang()
		impatient, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		defer cancel()
		Expect(r.client.GetSandbox(impatient, "dev")).Error().To(HaveOccurred())
		r.sim.Resume()
		must(connect(r.sim).GetSandbox(ctx, "dev"))
	})

	It("keeps a sandbox provisioning until its image can be pulled", func() {
		r.sim.BreakImage("agent:1")
		must(r.client.CreateSandbox(ctx, openshell.NewSandbox{Name: "new", Spec: openshell.SandboxSpec{Image: "agent:1"}}))
		Expect(r.client.GetSandbox(ctx, "new")).To(HaveField("Phase", openshell.PhaseProvisioning))
		r.sim.RepairImage("agent:1")
		Expect(r.client.GetSandbox(ctx, "new")).To(HaveField("Phase", openshell.PhaseReady))
	})

	It("leaks an early delete on 0.0.x only", func() {
		r.sim.LeakEarlyDeletes(time.Hour)
		Expect(r.client.DeleteSandbox(ctx, "dev")).To(HaveField("MayHaveLeaked", r.legacy))
		if r.legacy {
			Expect(r.client.CreateSandbox(ctx, openshell.NewSandbox{Name: "dev"})).Error().To(MatchError(openshell.ErrAlreadyExists))
			r.sim.ClearLeaks()
		}
		must(r.client.CreateSandbox(ctx, openshell.NewSandbox{Name: "dev"}))
	})
})

var _ = It("runs its delays on the clock that it is given", func() {
	clock := testingclock.NewFakeClock(time.Now())
	sim := start(simulator.Options{Clock: clock, StartDelay: time.Hour, StopDelay: time.Hour})
	Expect(sim.CreateSandbox(openshell.NewSandbox{Name: "dev"})).To(HaveField("Phase", openshell.PhaseProvisioning))
	clock.Step(time.Hour)
	Eventually(sim.Sandboxes).Should(ConsistOf(HaveField("Phase", openshell.PhaseReady)))

	session := must(sim.OpenSession("dev"))
	Expect(sim.DeleteSandbox("dev")).To(Succeed())
	Expect(sim.Sandboxes()).To(BeEmpty())
	Expect(session.Open()).To(BeTrue())
	clock.Step(time.Hour)
	Eventually(session.Cut).Should(BeTrue())
})
