package main_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = onOneDialect("status", func() {
	It("draws each gateway over its sandboxes, with sessions and countdowns", func() {
		other, _ := w.ReadyGateway("main-2", simulator.Versions[1])
		w.ReadySandbox("idle", gateway)
		w.ReadySandbox("web", other)
		stray := w.NewSandbox("stray", &v1alpha1.Gateway{ObjectMeta: w.Meta("typo")})
		w.Create(stray)
		grace(time.Hour)
		w.Shell(sim, sandbox)
		w.Delete(sandbox)
		w.AwaitDeadline(sandbox)

		Eventually(func() string { return run("status") }).Should(MatchRegexp(`\A` +
			`NAME       STATE      SESSIONS   NOTE\n` +
			`main       Ready      1          OpenShell 0.0.116\n` +
			`├─ dev     Draining   1          deleted when its sessions end, (5\dm\d+s|1h0m\ds) left\n` +
			`└─ idle    Ready      0\n` +
			`main-2     Ready      0          OpenShell 0.1.7\n` +
			`└─ web     Ready      0\n` +
			`typo       NotFound   -          there is no such Gateway\n` +
			`└─ stray   Pending    -          .*typo.*\n\z`))
		Expect(run("status", "main-2", "-o", "wide")).To(And(ContainSubstring(other.Status.Endpoint), Not(ContainSubstring("idle"))))
		Expect(run("status", "-A")).To(MatchRegexp(`%s +└─ web`, w.Namespace))
	})

	It("never shows a count for a gateway that is away", func() {
		sim.Down()
		Eventually(w.Live(sandbox)).Should(testbed.HavePhase(v1alpha1.PhaseUnknown))
		Eventually(func() string { return run("status") }).Should(MatchRegexp(`main +GatewayUnreachable +unknown .*\n└─ dev +Unknown +unknown`))
	})

	It("has kubectl's output formats", func() {
		Expect(run("status", "-o", "name")).To(Equal("gateway.openshell-operator.dev/main\nsandbox.openshell-operator.dev/dev\n"))
		Expect(run("status", "-o", "jsonpath={.items[1].status.id}")).To(Equal(sandbox.Status.ID))
		Expect(run("status", "-o", "yaml")).To(And(ContainSubstring("kind: List"), Not(ContainSubstring("managedFields"))))
	})

	It("repaints a terminal with --watch, and counts down", func() {
		t := onTerminal("status", "--watch")
		t.await("└─ dev")
		w.Shell(sim, sandbox)
		w.Delete(sandbox)
		t.await("Draining")
		for range 2 {
			t.await("\x1b[3A")
			t.await("s left")
		}
		t.press("\x03")
		t.expectExit(130)
	})

	It("prints a tree for each change into a pipe", func() {
		session := start("status", "-w")
		Eventually(session.Out).Should(gbytes.Say(`dev +Ready +0`))
		w.Shell(sim, sandbox)
		Eventually(session.Out).Should(gbytes.Say(`dev +Ready +1`))
		Expect(session.Out.Contents()).NotTo(ContainSubstring("\x1b"))
	})

	It("strips control characters from what status holds", func() {
		w.Operator.Stop()
		Expect(w.Live(gateway)()).NotTo(BeNil())
		gateway.Status.Version = "1\x1b[2J\n\tforged"
		Expect(w.Client.Status().Update(w.Ctx, gateway)).To(Succeed())
		Expect(run("status")).To(ContainSubstring("OpenShell 1[2J  forged\n"))
	})
})
