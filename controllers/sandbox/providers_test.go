package sandbox_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

func needRestart(reason string) OmegaMatcher {
	return HaveCondition(v1alpha1.ConditionRestartNeeded, metav1.ConditionTrue, reason)
}

func haveKeys(states ...v1alpha1.KeyState) OmegaMatcher {
	each := make([]OmegaMatcher, len(states))
	for i, state := range states {
		each[i] = HaveField("State", state)
	}
	return HaveField("Status.Providers", HaveExactElements(each))
}

var _ = onEachDialect("A Sandbox's providers", func(string) {
	var (
		provider *v1alpha1.Provider
		secret   *corev1.Secret
		sandbox  *v1alpha1.Sandbox
		name     string
	)
	newKeys := func() (openshell.Credentials, error) { return sim.Keys(name) }
	mainKeys := func() (openshell.Credentials, error) { return sim.MainProcessKeys(name) }
	rotate := func() { w.Edit(secret, func() { secret.Data["MODEL_KEY"] = []byte("second") }) }
	refer := func(names ...string) { w.Edit(sandbox, func() { WithProviders(names...)(sandbox) }) }
	restartOnRotation := func() { w.Edit(sandbox, func() { sandbox.Spec.KeyRotationPolicy = v1alpha1.KeyRotationRestart }) }
	BeforeEach(func() {
		provider, secret = w.ReadyProvider("model", gateway, "first")
		sandbox = w.ReadySandbox("dev", gateway, WithProviders("model"))
		name = sandbox.Status.RemoteName
	})

	It("are there from the start, and say who has a rotated key", func() {
		Expect(sandbox).To(And(haveKeys(v1alpha1.KeysCurrent), Not(needRestart(""))))
		Expect(mainKeys()).To(HaveKeyWithValue("MODEL_KEY", "first"))
		Expect(calls("AttachSandboxProvider")()).To(BeZero())

		sim.HoldLoads()
		rotate()
		Eventually(w.Live(sandbox)).Should(haveKeys(v1alpha1.KeysLoading))
		Eventually(w.Live(provider)).Should(And(HaveField("Status.Sandboxes", HaveValue(BeEquivalentTo(1))), HaveField("Status.UpdatedSandboxes", HaveValue(BeZero()))))
		sim.ReleaseLoads()
		Eventually(w.Live(sandbox)).Should(And(BeReady(), haveKeys(v1alpha1.KeysLoaded), needRestart(v1alpha1.ReasonKeysChanged)))
		Consistently(w.Live(provider)).Should(HaveField("Status.UpdatedSandboxes", HaveValue(BeZero())), "the main process lacks the key")
		Expect(newKeys()).To(HaveKeyWithValue("MODEL_KEY", "second"))
		Expect(mainKeys()).To(HaveKeyWithValue("MODEL_KEY", "first"))
		Expect(calls("StopSandbox")()).To(BeZero())

		By("noticing a restart that it did not see")
		w.Operator.Stop()
		Expect(sim.StopSandbox(name)).To(Succeed())
		Expect(sim.StartSandbox(name)).To(Succeed())
		w.Operator.Start()
		Eventually(w.Live(sandbox)).Should(And(haveKeys(v1alpha1.KeysCurrent), Not(needRestart(""))))
		Eventually(w.Live(provider)).Should(HaveField("Status.UpdatedSandboxes", HaveValue(BeEquivalentTo(1))))
	})

	It("restart it through the drain, if asked to", func() {
		restartOnRotation()
		shell := w.Shell(sim, sandbox)
		ExpectWorking(shell)
		rotate()
		record := w.AwaitDeadline(sandbox)
		Expect(record.Reason).To(Equal(v1alpha1.DisruptionRestart))
		Eventually(shell.Output).Should(ContainSubstring("new API keys"))
		Expect(calls("StopSandbox")()).To(BeZero())

		w.Clock.StepTo(record.Deadline.Time)
		Eventually(w.Live(sandbox)).Should(And(BeReady(), HavePhase(v1alpha1.PhaseReady), haveKeys(v1alpha1.KeysCurrent), HaveField("Status.Drain", BeNil())))
		Expect(mainKeys()).To(HaveKeyWithValue("MODEL_KEY", "second"))
		Consistently(calls("StopSandbox")).Should(Equal(1))
	})

	DescribeTable("restart it once, though the operator dies", func(method string) {
		restartOnRotation()
		died := dieAfter(method)
		rotate()
		Eventually(died).Should(BeClosed())
		w.Operator.Restart()
		Eventually(mainKeys).Should(HaveKeyWithValue("MODEL_KEY", "second"))
		Eventually(w.Live(sandbox)).Should(And(BeReady(), HavePhase(v1alpha1.PhaseReady), haveKeys(v1alpha1.KeysCurrent)))
		Consistently(calls("StopSandbox")).Should(Equal(1))
	},
		Entry("after the update", "UpdateProvider"),
		Entry("after the stop", "StopSandbox"),
		Entry("after the start", "StartSandbox"),
	)

	It("follow providerRefs, and remember an attach whose answer was lost", func() {
		w.ReadyProvider("git", gateway, "token")
		sim.LoseNextReply("AttachSandboxProvider")
		refer("model", "git")
		Eventually(w.Live(sandbox)).Should(And(BeReady(), haveKeys(v1alpha1.KeysCurrent, v1alpha1.KeysLoaded), needRestart(v1alpha1.ReasonKeysChanged)))
		Expect(newKeys()).To(HaveKey("GIT_KEY"))

		refer()
		Eventually(w.Live(sandbox)).Should(And(BeReady(), haveKeys(), Not(needRestart(""))))
		Expect(newKeys()).To(BeEmpty())
	})

	It("are not attached without their profile, which would revoke the others", func() {
		git, _ := w.ReadyProvider("git", gateway, "token")
		w.Edit(gateway, func() { gateway.Spec.Suspend = true })
		Eventually(w.Live(gateway)).Should(HaveCondition(v1alpha1.ConditionSuspended, metav1.ConditionTrue, ""))
		Expect(sim.DeleteProfile(git.Spec.Type)).To(Succeed())
		refer("model", "git")
		Eventually(w.Live(sandbox)).Should(BeWaiting(v1alpha1.ReasonProviderNotReady, "git", "profile"))
		Expect(calls("AttachSandboxProvider")()).To(BeZero())
		Expect(newKeys()).To(HaveKey("MODEL_KEY"))
	})

	It("stay while their Secret is missing, or their successor's is", func() {
		w.Delete(secret)
		Eventually(w.Live(provider)).Should(BeWaiting(v1alpha1.ReasonSecretNotFound))
		Consistently(w.Live(sandbox)).Should(BeReady())

		successor, key := w.NewProvider("model", gateway, "second")
		successor.Name = "successor"
		w.Create(successor)
		Eventually(w.Live(successor)).Should(BeWaiting(v1alpha1.ReasonSecretNotFound))
		refer("successor")
		Eventually(w.Live(sandbox)).Should(BeWaiting(v1alpha1.ReasonProviderNotReady, "successor"))
		Expect(mainKeys()).To(HaveKeyWithValue("MODEL_KEY", "first"))

		w.Create(key)
		Eventually(newKeys).Should(HaveKeyWithValue("MODEL_KEY", "second"))
	})

	It("are put back after a change by hand", func() {
		Expect(sim.CreateProvider(openshell.NewProvider{Name: "stranger", Type: "model", Credentials: openshell.Credentials{"MODEL_KEY": "theirs"}})).To(Succeed())
		Expect(sim.DetachProvider(name, provider.Status.RemoteName)).To(Succeed())
		Expect(sim.AttachProvider(name, "stranger")).To(Succeed())
		Eventually(afterRecheck(sandbox)).Should(haveKeys(v1alpha1.KeysLoaded))
		Expect(newKeys()).To(HaveKeyWithValue("MODEL_KEY", "first"))
		w.ExpectEvent(sandbox, v1alpha1.EventDriftReverted, "stranger")
	})

	It("hold back a recreation that would fail, and no expiry", func() {
		w.Edit(sandbox, func() {
			withPolicy(strings.Replace(allowing("git"), ", protocol: rest, access: read-only, enforcement: enforce", "", 1))(sandbox)
		})
		Eventually(w.Live(sandbox)).Should(havePolicyApplied())
		w.Edit(sandbox, func() {
			WithProviders("model", "git")(sandbox)
			sandbox.Spec.UpdatePolicy, sandbox.Spec.Image = v1alpha1.UpdateRecreate, "agent:2"
		})
		Eventually(w.Live(sandbox)).Should(BeWaiting(v1alpha1.ReasonProviderNotReady, "does not exist"))
		w.ReadyProvider("git", gateway, "token")
		Eventually(w.Live(sandbox)).Should(BeStalled(v1alpha1.ReasonRejected, "not inspected"))
		Expect(calls("DeleteSandbox")()).To(BeZero())

		By("trying again with no write")
		w.ExpectEvent(sandbox, v1alpha1.ReasonRejected, "not inspected") // it follows the last write
		w.Operator.ResetWrites()
		attempts := calls("AttachSandboxProvider")()
		Eventually(func() int {
			w.Clock.Step(10 * time.Second)
			return calls("AttachSandboxProvider")()
		}).Should(BeNumerically(">", attempts+4))
		Consistently(writesToSandboxes).Should(BeZero())

		w.Edit(sandbox, func() { sandbox.Spec.ExpireTime = new(metav1.NewTime(w.Clock.Now())) })
		Eventually(w.Live(sandbox)).Should(HavePhase(v1alpha1.PhaseStopped))
	})

	It("come back with the sandbox on a gateway that was rebuilt", func() {
		id := sandbox.Status.ID
		Expect(sim.Rebuild("")).To(Succeed())
		Eventually(afterRecheck(sandbox)).Should(And(BeReady(), beRecreated(v1alpha1.ReasonSandboxMissing, id), haveKeys(v1alpha1.KeysCurrent)))
		Expect(mainKeys()).To(HaveKeyWithValue("MODEL_KEY", "first"))
	})
})
