package sandbox_test

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

// afterRest lets the pause between two tries pass.
func afterRest[T any](read func() T) func() T {
	return func() T {
		w.Clock.Step(100 * time.Millisecond)
		return read()
	}
}

var _ = onEachDialect("Draining", func(string) {
	var sandbox *v1alpha1.Sandbox
	var name string
	BeforeEach(func() {
		sandbox = w.ReadySandbox("dev", gateway)
		name = sandbox.Status.RemoteName
	})

	// expectFullWait checks that the sandbox lives until just before the deadline, and goes just after.
	expectFullWait := func(record v1alpha1.DrainStatus) {
		GinkgoHelper()
		Expect(record.Deadline.Sub(record.StartTime.Time)).To(Equal(5 * time.Minute))
		w.Clock.StepTo(record.Deadline.Add(-25 * time.Second))
		Eventually(w.Live(sandbox)).Should(HaveField("Status.Drain.Reminded", BeTrue()))
		Consistently(calls("DeleteSandbox")).Should(BeZero())
		w.Clock.StepTo(record.Deadline.Time)
		w.AwaitGone(sandbox)
		Expect(sim.Sandboxes()).To(BeEmpty())
	}
	withoutSocketCount := func() { sim.Reconfigure(func(o *simulator.Options) { o.WithoutSocketCount = true }) }

	It("tells the terminal why and until when, keeps it working, and ends when the session does", func() {
		shell := w.Shell(sim, sandbox)
		w.Delete(sandbox)
		record := w.AwaitDeadline(sandbox)

		Eventually(shell.Output).Should(ContainSubstring("This sandbox is being deleted. Sessions end at %s", record.Deadline.UTC().Format(time.DateTime)))
		ExpectWorking(shell)
		Expect(record.Notice).To(Equal(v1alpha1.NoticeSent))
		Expect(sandbox).To(HaveCondition(v1alpha1.ConditionDraining, metav1.ConditionTrue, v1alpha1.ReasonSessionsOpen, "1 session", record.Deadline.UTC().Format(time.RFC3339)))
		Eventually(w.Events(sandbox)).Should(ContainElement(HavePrefix("Draining: This sandbox is being deleted")))

		shell.Type("exit")
		w.AwaitGone(sandbox)
		Expect(shell.Cut()).To(BeFalse())
		Expect(sim.Sandboxes()).To(BeEmpty())
		Expect(strings.Count(shell.Output(), "Sessions end at")).To(Equal(1))
	})

	It("reminds near the end, and cuts at the deadline", func() {
		shell := w.Shell(sim, sandbox)
		w.Delete(sandbox)
		record := w.AwaitDeadline(sandbox)
		w.Clock.StepTo(record.Deadline.Add(-30 * time.Second))
		Eventually(shell.Output).Should(MatchRegexp(`\(in \d\ds\)`))

		expectFullWait(record)
		Expect(shell.Cut()).To(BeTrue())
		Eventually(w.Events(sandbox)).Should(ContainElement(ContainSubstring("SessionsCut: The grace period is over, with 1 session")))
	})

	It("shows the notice to a shell that opens during the drain, and waits for that one too", func() {
		first := must(sim.OpenSession(name))
		w.Delete(sandbox)
		w.AwaitDeadline(sandbox)

		late := StartShell(sim, name)
		first.Close()
		Eventually(late.Output).Should(ContainSubstring("This sandbox is being deleted"))
		Consistently(calls("DeleteSandbox"), "1.5s").Should(BeZero())
		late.Close()
		w.AwaitGone(sandbox)
	})

	It("does not wait when nobody is connected, or for a TCP connection", func() {
		must(sim.OpenConnection(name, 8080))
		Eventually(w.Live(sandbox)).Should(And(HaveSessions(0), HaveField("Status.Connections", HaveValue(BeEquivalentTo(1)))))
		w.Delete(sandbox)
		w.AwaitGone(sandbox)
		Expect(sim.Sandboxes()).To(BeEmpty())
	})

	It("neither shortens nor renews the grace period when the operator restarts", func() {
		shell := w.Shell(sim, sandbox)
		w.Delete(sandbox)
		record := w.AwaitDeadline(sandbox)

		w.Operator.Stop()
		w.Clock.Step(2 * time.Minute)
		w.Operator.Start()
		expectFullWait(record)
		Expect(shell.Output()).NotTo(MatchRegexp(`\(in (2|3)m`), "a restart is no reason to warn again")
	})

	It("does not count its own reminder when that is due as it restarts", func() {
		shell := w.Shell(sim, sandbox)
		w.Edit(sandbox, func() { sandbox.Spec.Drain.Timeout = timeout(time.Hour) })
		w.Delete(sandbox)
		record := w.AwaitDeadline(sandbox)
		w.Operator.Stop()
		w.Clock.StepTo(record.Deadline.Add(-30 * time.Second))
		running := make(chan struct{})
		finish := sync.OnceFunc(func() { close(running) })
		DeferCleanup(finish)
		sim.OnExec(func(simulator.Exec) *simulator.ExecResult { <-running; return nil })
		sim.ResetCalls()
		releaseLog := sim.Block("GetSandboxLogs")
		w.Operator.Start()
		Eventually(calls("GetSandboxLogs")).Should(Equal(1))
		Consistently(w.Live(sandbox)).ShouldNot(HaveSessions(2))

		releaseLog()
		Eventually(func() int { return sim.Sessions(name) }).Should(Equal(2))
		Consistently(w.Live(sandbox)).ShouldNot(HaveSessions(2))
		finish()
		Eventually(shell.Output).Should(MatchRegexp(`\(in \d\d?s\)`))
	})

	It("does not count an exec that its last run left open", func() {
		w.Shell(sim, sandbox)
		w.Operator.Stop()
		exec := must(sim.OpenSession(name))
		sim.ResetCalls()
		w.Operator.Start()
		Eventually(calls("GetSandboxLogs")).Should(Equal(1))
		Consistently(w.Live(sandbox)).Should(HaveSessions(1))

		By("counting one that stays")
		w.Clock.Step(5 * time.Second)
		Eventually(w.Live(sandbox)).Should(HaveSessions(2))
		exec.Close()
	})

	It("starts the grace period at the first warning, however long ago the delete was", func() {
		w.Shell(sim, sandbox)
		w.Operator.Stop()
		w.Delete(sandbox)
		w.Clock.Step(time.Hour)
		restarted := w.Clock.Now()
		w.Operator.Start()

		record := w.AwaitDeadline(sandbox)
		Expect(record.StartTime.Time).To(BeTemporally(">=", restarted))
		expectFullWait(record)
	})

	It("waits in full when the count is unknown", func() {
		withoutSocketCount()
		w.Operator.Stop()
		Expect(sim.Flood(name, 2500)).To(Succeed())
		w.Operator.Start()
		Eventually(w.Live(sandbox)).Should(HaveUnknownSessions())

		w.Delete(sandbox)
		record := w.AwaitDeadline(sandbox)
		Expect(sandbox).To(HaveCondition(v1alpha1.ConditionDraining, metav1.ConditionTrue, v1alpha1.ReasonSessionsUnknown))
		expectFullWait(record)
	})

	DescribeTable("never cuts a session early when its open line is lost", func(prepare func()) {
		prepare()
		Expect(sim.DropLines(name, 1, "ssh relay open")).To(Succeed())
		shell := StartShell(sim, name)
		w.Delete(sandbox)

		record := w.AwaitDeadline(sandbox)
		Eventually(shell.Output).Should(ContainSubstring("This sandbox is being deleted"))
		expectFullWait(record)
	}, Entry("with a socket count, where there is one", func() {}), Entry("with the log alone", withoutSocketCount))

	It("does not trust a zero from a log that has stalled", func() {
		Expect(sim.StallLog(name)).To(Succeed())
		w.Delete(sandbox)
		w.AwaitDeadline(sandbox)
		Expect(calls("DeleteSandbox")()).To(BeZero())

		Expect(sim.ResumeLog(name)).To(Succeed())
		w.AwaitGone(sandbox)
	})

	It("does not let a probe from before a stop vouch for the next run", func() {
		setState := func(state v1alpha1.State) { w.Edit(sandbox, func() { sandbox.Spec.State = state }) }
		setState(v1alpha1.StateStopped)
		Eventually(w.Live(sandbox)).Should(HavePhase(v1alpha1.PhaseStopped))
		setState(v1alpha1.StateRunning)
		Eventually(w.Live(sandbox)).Should(And(HavePhase(v1alpha1.PhaseReady), HaveSessions(0)))

		Expect(sim.StallLog(name)).To(Succeed())
		sim.ResetCalls()
		setState(v1alpha1.StateStopped)
		Eventually(calls("ExecSandbox")).ShouldNot(BeZero())
		Consistently(calls("StopSandbox")).Should(BeZero())
	})

	It("forgets the sessions that a stop ended, when a new resource picks the sandbox up", func() {
		withoutSocketCount()
		w.Shell(sim, sandbox)
		w.Annotate(sandbox, v1alpha1.SkipDrainAnnotation, "true")
		w.Edit(sandbox, func() {
			sandbox.Spec.State, sandbox.Spec.DeletionPolicy = v1alpha1.StateStopped, v1alpha1.DeletionRetain
		})
		Eventually(w.Live(sandbox)).Should(HavePhase(v1alpha1.PhaseStopped))
		w.Delete(sandbox)
		w.AwaitGone(sandbox)

		release := sim.Block("WatchSandbox")
		sandbox = w.NewSandbox("dev", gateway)
		w.Create(sandbox)
		Consistently(calls("StartSandbox")).Should(BeZero())
		release()
		Eventually(w.Live(sandbox)).Should(And(HavePhase(v1alpha1.PhaseReady), HaveSessions(0)))
	})

	It("cannot be fooled by a program whose name is a close line", func() {
		withoutSocketCount()
		shell := w.Shell(sim, sandbox)
		closed := "NET:CLOSE [INFO] [msg:ssh relay closed (channel_id=" + shell.ID() + ", target=unix:/run/openshell/ssh.sock)]"
		Expect(sim.Log(name, "NET:OPEN [MED] DENIED /tmp/"+closed+"(7) -> example.com:443", "NET:OPEN [MED] DENIED /tmp/x\n"+closed)).To(Succeed())
		w.Delete(sandbox)

		record := w.AwaitDeadline(sandbox)
		Expect(sandbox).To(HaveSessions(1))
		expectFullWait(record)
	})

	It("goes on when the notice fails, and says so", func() {
		w.Shell(sim, sandbox)
		sim.FailExecs(simulator.ErrInternal)
		w.Delete(sandbox)

		record := w.AwaitDeadline(sandbox)
		Expect(record.Notice).To(Equal(v1alpha1.NoticeFailed))
		Expect(sandbox).To(HaveCondition(v1alpha1.ConditionDraining, metav1.ConditionTrue, "", "notice to its terminals failed"))
		expectFullWait(record)
	})

	It("tries a failed notice again, with the same deadline and no further Event", func() {
		shell := w.Shell(sim, sandbox)
		sim.FailExecs(simulator.ErrInternal)
		w.Delete(sandbox)
		record := w.AwaitDeadline(sandbox)
		Eventually(afterRest(calls("ExecSandbox"))).Should(BeNumerically(">=", 6))

		sim.FailExecs(nil)
		Eventually(afterRest(shell.Output)).Should(ContainSubstring("Sessions end at %s", record.Deadline.UTC().Format(time.DateTime)))
		record.Notice = v1alpha1.NoticeSent
		Eventually(w.Live(sandbox)).Should(HaveField("Status.Drain", HaveValue(Equal(record))))
		Eventually(w.Events(sandbox)).Should(HaveExactElements(HavePrefix("Draining: ")))
	})

	It("keeps its watch, and a notice on its way, while the Gateway is edited", func() {
		shell := w.Shell(sim, sandbox)
		sim.ResetCalls()
		releaseNotice := sim.Block("ExecSandbox")
		w.Delete(sandbox)
		Eventually(calls("ExecSandbox")).Should(Equal(1))

		releaseGateway := sim.Block("GetWorkspace")
		w.Edit(gateway, func() { gateway.Spec.Drain.MaxTimeout = timeout(2 * time.Hour) })
		Consistently(func() int { return sim.Watches(name) }).Should(Equal(1))
		releaseGateway()
		releaseNotice()

		Expect(w.AwaitDeadline(sandbox).Notice).To(Equal(v1alpha1.NoticeSent))
		Eventually(shell.Output).Should(ContainSubstring("This sandbox is being deleted"))
		Expect(calls("WatchSandbox")()).To(BeZero())
	})

	It("tries again to call a drain off", func() {
		shell := w.Shell(sim, sandbox)
		w.Edit(sandbox, func() { sandbox.Spec.State = v1alpha1.StateStopped })
		w.AwaitDeadline(sandbox)
		sim.FailExecs(simulator.ErrInternal)
		w.Edit(sandbox, func() { sandbox.Spec.State = v1alpha1.StateRunning })
		Eventually(w.Live(sandbox)).Should(HaveUnknownSessions())

		sim.FailExecs(nil)
		Eventually(afterRest(shell.Output)).Should(ContainSubstring("The drain is called off"))
		w.Clock.Step(time.Hour)
		Consistently(func() int { return strings.Count(shell.Output(), "called off") }).Should(Equal(1))
	})

	It("follows an edit to the timeout, and tells the terminal", func() {
		shell := w.Shell(sim, sandbox)
		w.Delete(sandbox)
		record := w.AwaitDeadline(sandbox)

		w.Edit(sandbox, func() { sandbox.Spec.Drain.Timeout = timeout(time.Hour) })
		later := record.StartTime.Add(time.Hour)
		Eventually(w.Live(sandbox)).Should(HaveField("Status.Drain.Deadline.Time", BeTemporally("==", later)))
		Eventually(shell.Output).Should(ContainSubstring(later.UTC().Format(time.DateTime)))

		w.Edit(sandbox, func() { sandbox.Spec.Drain.Timeout = timeout(0) })
		w.AwaitGone(sandbox)
	})

	It("gives a new notice, and time to act on it, when the Gateway's timeout is lowered", func() {
		shell := w.Shell(sim, sandbox)
		w.Delete(sandbox)
		w.AwaitDeadline(sandbox)
		w.Clock.Step(2 * time.Minute)
		w.Edit(gateway, func() { gateway.Spec.Drain.Timeout = timeout(time.Minute) })
		Eventually(shell.Output).Should(ContainSubstring("(in 60s)"))
		ExpectWorking(shell)
		w.Clock.Step(61 * time.Second)
		w.AwaitGone(sandbox)
	})

	It("sends one notice, though status cannot be saved for a while", func() {
		w.Operator.Stop()
		var refusals atomic.Int32
		w.Operator.Refuse(http.StatusInternalServerError, func(request *http.Request) bool {
			return strings.HasSuffix(request.URL.Path, "/dev/status") && calls("ExecSandbox")() > 0 && refusals.Add(1) <= 3
		})
		w.Operator.Start()
		shell := w.Shell(sim, sandbox)
		w.Delete(sandbox)
		w.AwaitDeadline(sandbox)
		Expect(refusals.Load()).To(BeNumerically(">", 3))
		Eventually(shell.Output).Should(ContainSubstring("Sessions end at"))
		Expect(strings.Count(shell.Output(), "Sessions end at")).To(Equal(1))
	})

	It("acts at once on skip-drain", func() {
		shell := w.Shell(sim, sandbox)
		w.Delete(sandbox)
		w.AwaitDeadline(sandbox)
		w.Annotate(sandbox, v1alpha1.SkipDrainAnnotation, "true")
		w.AwaitGone(sandbox)
		Expect(shell.Cut()).To(BeTrue())
	})

	It("tells the terminal when the edit is reverted, and no later shell", func() {
		shell := w.Shell(sim, sandbox)
		w.Edit(sandbox, func() { sandbox.Spec.State = v1alpha1.StateStopped })
		w.AwaitDeadline(sandbox)
		w.Edit(sandbox, func() { sandbox.Spec.State = v1alpha1.StateRunning })

		Eventually(shell.Output).Should(ContainSubstring("The drain is called off"))
		Eventually(w.Live(sandbox)).Should(And(BeReady(), HaveField("Status.Drain", BeNil())))
		later := StartShell(sim, name)
		w.Clock.Step(time.Hour)
		Consistently(later.Output, "1.5s").ShouldNot(ContainSubstring("openshell-operator"))
		Expect(calls("StopSandbox")()).To(BeZero())
	})

	It("tells the terminal when a sandbox that was going is retained after all", func() {
		shell := w.Shell(sim, sandbox)
		w.Delete(sandbox)
		w.AwaitDeadline(sandbox)
		w.Edit(sandbox, func() { sandbox.Spec.DeletionPolicy = v1alpha1.DeletionRetain })

		w.AwaitGone(sandbox)
		Eventually(shell.Output).Should(ContainSubstring("The drain is called off"))
		ExpectWorking(shell)
	})

	It("leaves terminals alone with warnTerminals false, and still waits", func() {
		sandbox = w.ReadySandbox("quiet", gateway, func(s *v1alpha1.Sandbox) { s.Spec.Drain.WarnTerminals = new(false) })
		Expect(must(sim.Sandbox(sandbox.Status.RemoteName)).Spec.Env).To(BeEmpty())
		shell := w.Shell(sim, sandbox)
		w.Delete(sandbox)

		Expect(w.AwaitDeadline(sandbox).Notice).To(Equal(v1alpha1.NoticeDisabled))
		ExpectWorking(shell)
		shell.Close()
		w.AwaitGone(sandbox)
	})

	It("keeps a user's own PROMPT_COMMAND", func() {
		sandbox = w.ReadySandbox("own", gateway, func(s *v1alpha1.Sandbox) {
			s.Spec.Env = []v1alpha1.EnvVar{{Name: "PROMPT_COMMAND", Value: "echo mine;"}}
		})
		shell := w.Shell(sim, sandbox)
		w.Delete(sandbox)
		Eventually(shell.Output).Should(And(ContainSubstring("mine"), ContainSubstring("This sandbox is being deleted")))
	})
})
