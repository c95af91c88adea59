package main_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

func expectUntouched() {
	GinkgoHelper()
	Expect(w.Live(sandbox)()).To(And(HaveField("DeletionTimestamp", BeNil()), HaveField("Spec.State", v1alpha1.StateRunning)))
	Expect(w.Live(gateway)()).To(HaveField("DeletionTimestamp", BeNil()))
}

var _ = onOneDialect("delete and stop", func() {
	DescribeTableSubtree("with a live session", func(args ...string) {
		It("refuse with no terminal", func() {
			w.Shell(sim, sandbox)
			session := start(args...).Wait()
			Expect(session).To(gexec.Exit(1))
			Expect(session.Err).To(gbytes.Say(`sandbox/dev: 1 session .*\nerror: .*pass --yes`))
			expectUntouched()
		})

		It("take an empty answer as no", func() {
			w.Shell(sim, sandbox)
			t := onTerminal(args...)
			t.await("sandbox/dev: 1 session")
			t.await("[y/N]")
			t.enter("")
			t.expectExit(1)
			expectUntouched()
		})

		It("ask, and then show the drain until the session ends", func() {
			shell := w.Shell(sim, sandbox)
			t := onTerminal(args...)
			t.await("[y/N]")
			t.enter("y")
			t.await("sandbox/dev: draining, 1 session, ")
			testbed.ExpectWorking(shell)
			Expect(t.ExitCode()).To(Equal(-1))

			shell.Type("exit")
			t.expectExit(0)
			Expect(shell.Cut()).To(BeFalse())
			Expect(sim.Sandboxes()).NotTo(ContainElement(HaveField("Phase", openshell.PhaseReady)))
		})
	}, Entry("delete", "delete", "dev"), Entry("delete a gateway", "delete", "gateway", "main"), Entry("stop", "stop", "dev"))

	It("go ahead with no terminal when there is no session", func() {
		Expect(run("delete", "osbx/dev")).To(Equal("sandbox.openshell-operator.dev/dev deleted\n"))
		Expect(sim.Sandboxes()).To(BeEmpty())
	})

	It("treat an unknown count as sessions, and name what a deletion waits for", func() {
		sim.Down()
		Eventually(w.Live(sandbox)).Should(testbed.HaveUnknownSessions())
		Expect(start("delete", "dev").Wait().Err).To(gbytes.Say("sessions unknown"))
		expectUntouched()

		session := start("delete", "dev", "--yes")
		Eventually(session.Err).Should(gbytes.Say(v1alpha1.AbandonAnnotation))
		Expect(sim.Up()).To(Succeed())
		Eventually(session).Should(gexec.Exit(0))
	})

	It("count no session that Retain keeps", func() {
		shell := w.Shell(sim, sandbox)
		w.Edit(gateway, func() { gateway.Spec.DeletionPolicy = v1alpha1.DeletionRetain })
		Expect(run("delete", "gateway/main", "-o", "name")).To(Equal("gateway.openshell-operator.dev/main\n"))
		testbed.ExpectWorking(shell)
	})

	It("leave the drain to the operator after --wait=false or --timeout", func() {
		w.Shell(sim, sandbox)
		Expect(run("delete", "dev", "--yes", "--wait=false")).To(HaveSuffix("dev is being deleted\n"))
		session := start("delete", "dev", "--yes", "--timeout=1s").Wait()
		Expect(session).To(gexec.Exit(1))
		Expect(session.Err).To(gbytes.Say("The operator carries on.*\nerror: timed out after 1s"))
	})

	DescribeTable("never act on a namesake that came while they asked", func(verb string) {
		t := onTerminal(verb, "dev")
		t.await("[y/N]")
		w.Delete(sandbox)
		w.AwaitGone(sandbox)
		sandbox = w.ReadySandbox("dev", gateway)
		t.enter("y")
		t.expectExit(1)
		expectUntouched()
	}, Entry("delete", "delete"), Entry("stop", "stop"))
})

var _ = onEachDialect("start", func() {
	It("returns once a stopped sandbox runs commands again, with its files", func() {
		run("exec", "dev", "--", "sh", "-c", "echo kept >~/note")
		Expect(run("stop", "dev", "--yes")).To(HaveSuffix("dev stopped\n"))
		Expect(refusal("exec", "dev", "--", "true")).To(ContainSubstring("kubectl openshell start dev"))
		Expect(run("start", "dev")).To(HaveSuffix("dev started\n"))
		Expect(run("exec", "dev", "--timeout=0", "--", "sh", "-c", "cat ~/note")).To(Equal("kept\n"))
	})
})

var _ = onOneDialect("start", func() {
	It("refuses what the operator would not carry out", func() {
		w.Edit(sandbox, func() { sandbox.Spec.ExpireTime = new(metav1.NewTime(time.Now().Add(-time.Hour))) })
		Expect(refusal("start", "dev")).To(ContainSubstring("move or remove spec.expireTime"))
		w.Edit(sandbox, func() { sandbox.Spec.Suspend = true })
		Expect(refusal("start", "dev")).To(ContainSubstring("spec.suspend"))
	})

	It("ends a stop that was waiting, and that stop says so", func() {
		w.Shell(sim, sandbox)
		stop := start("stop", "dev", "--yes")
		Eventually(stop.Err).Should(gbytes.Say("draining"))
		run("start", "dev")
		Eventually(stop).Should(gexec.Exit(1))
		Expect(stop.Err).To(gbytes.Say("back to Running"))
	})
})

var _ = onOneDialect("restart and rebuild", func() {
	It("restart keeps the id, and rebuild is refused on an external gateway", func() {
		before := must(sim.Sandbox(remote()))
		Expect(run("restart", "dev")).To(Equal("sandbox.openshell-operator.dev/dev restarted\n"))
		Expect(sim.Sandbox(remote())).To(And(HaveField("ID", before.ID), HaveField("Phase", openshell.PhaseReady), Not(HaveField("InstanceID", before.InstanceID))))

		Expect(refusal("rebuild", "dev")).To(ContainSubstring(`"main" is external; nothing was changed`))
		Expect(w.Live(sandbox)()).To(HaveField("Annotations", Not(HaveKey(v1alpha1.RebuildAnnotation))))
	})

	It("restart fails with the way to the files, and logs with the cause, where an ended sandbox cannot start again", func() {
		Expect(sim.EndMainProcess(remote(), 3)).To(Succeed())
		Eventually(w.Live(sandbox)).Should(testbed.BeStalled(v1alpha1.ReasonSandboxFailed))
		Expect(start("restart", "dev").Wait()).To(And(gexec.Exit(1), HaveField("Err", gbytes.Say("claim workspace-default--"))))
		Expect(start("logs", "dev").Wait()).To(And(gexec.Exit(0), HaveField("Err", gbytes.Say(`the sandbox ended at .*exit code 3`))))
	})
})
