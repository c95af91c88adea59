package sandbox_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

func withDashboard(s *v1alpha1.Sandbox) {
	s.Spec.Services = []v1alpha1.Service{{Name: "dashboard", Port: 18789}}
}

// dieAfter lets one call take effect, and keeps its answer from the operator for as long as that runs.
func dieAfter(method string) <-chan struct{} {
	reached, once := make(chan struct{}), sync.Once{}
	sim.Intercept(func(ctx context.Context, call simulator.Call, proceed func() error) error {
		err := proceed()
		if call.Method == method {
			once.Do(func() { close(reached); <-ctx.Done() })
		}
		return err
	})
	return reached
}

func writesToSandboxes() (count int) {
	for _, write := range w.Operator.Writes() {
		if strings.Contains(write.Path, "/sandboxes/") {
			count++
		}
	}
	return count
}

// pollDriftOnce moves the clock until the gateway's services have been listed again.
func pollDriftOnce() {
	GinkgoHelper()
	before := calls("ListServices")()
	w.Clock.Step(30 * time.Second)
	Eventually(calls("ListServices")).Should(BeNumerically(">", before))
}

var _ = onEachDialect("A Sandbox's services", func(string) {
	var sandbox *v1alpha1.Sandbox
	open := func() (map[string]uint16, error) { return sim.Services(sandbox.Status.RemoteName) }
	haveURL := func(url OmegaMatcher) OmegaMatcher {
		return HaveField("Status.Services", ConsistOf(And(HaveField("Name", "dashboard"), HaveField("URL", url))))
	}
	BeforeEach(func() { sandbox = w.ReadySandbox("dev", gateway, withDashboard) })

	It("follow the spec, and leave a sibling's alone", func() {
		Expect(sandbox).To(haveURL(ContainSubstring(sandbox.Status.RemoteName + "--dashboard")))
		sibling := w.ReadySandbox("sibling", gateway, withDashboard)
		w.Delete(sibling)
		w.AwaitGone(sibling)
		Expect(open()).To(Equal(map[string]uint16{"dashboard": 18789}))

		w.Edit(sandbox, func() { sandbox.Spec.Services[0].Port = 8080 })
		Eventually(open).Should(Equal(map[string]uint16{"dashboard": 8080}))
		w.Edit(sandbox, func() { sandbox.Spec.Services = nil })
		Eventually(w.Live(sandbox)).Should(And(BeReady(), HaveField("Status.Services", BeEmpty())))
		Expect(open()).To(BeEmpty())
	})

	It("are put back after a change by hand", func() {
		Expect(sim.DeleteService(sandbox.Status.RemoteName, "dashboard")).To(Succeed())
		Expect(sim.ExposeService(sandbox.Status.RemoteName, "debug", 9229)).To(Succeed())
		pollDriftOnce()
		Eventually(open).Should(Equal(map[string]uint16{"dashboard": 18789}))
		w.ExpectEvent(sandbox, v1alpha1.EventDriftReverted, "debug")
		w.ExpectEvent(sandbox, v1alpha1.EventDriftReverted, "dashboard")
	})

	It("show no URL while the gateway is away, and one that is removed meanwhile is closed", func() {
		sim.Down()
		Eventually(w.Live(sandbox)).Should(And(HavePhase(v1alpha1.PhaseUnknown), haveURL(BeEmpty())))
		w.Edit(sandbox, func() { sandbox.Spec.Services = nil })
		w.Operator.Restart()
		Expect(sim.Up()).To(Succeed())
		Eventually(open).Should(BeEmpty())
	})
})

var _ = onEachDialect("A whole agent", func(string) {
	whole := []func(*v1alpha1.Sandbox){withPolicy(allowing("model")), WithProviders("model"), withDashboard}

	It("costs nothing when none of it is declared", func() {
		w.ReadySandbox("plain", gateway)
		w.Clock.Step(time.Minute)
		Consistently(sim.Calls).ShouldNot(ContainElement(HaveField("Method", MatchRegexp("Policy|Config|Provider|Service|ListSandboxes"))))
	})

	It("writes nothing once it has settled, and costs the same reads however many there are", func() {
		provider, _ := w.ReadyProvider("model", gateway, "first")
		for i := range 3 {
			w.ReadySandbox(fmt.Sprint("dev", i), gateway, whole...)
		}
		Eventually(w.Live(provider)).Should(HaveField("Status.UpdatedSandboxes", HaveValue(BeEquivalentTo(3))))
		Eventually(w.Live(gateway)).Should(And(HaveSessions(0), HaveField("Status.Sandboxes", HaveValue(BeEquivalentTo(3)))))
		pollDriftOnce()
		Eventually(func(g Gomega) {
			sim.ResetCalls()
			g.Consistently(sim.Calls).Should(BeEmpty())
		}).Should(Succeed())
		w.Operator.ResetWrites()

		pollDriftOnce()
		pollDriftOnce()
		Consistently(calls("GetSandbox")).Should(BeZero())
		Expect(calls("ListServices")()).To(Equal(calls("ListSandboxes")()))
		Expect(calls("GetSandboxPolicyStatus")()).To(BeZero())

		w.Operator.Restart()
		Eventually(calls("GetSandboxPolicyStatus")).Should(BeNumerically(">=", 3))
		Consistently(w.Operator.Writes).Should(BeEmpty())
		Expect(sim.Mutations()).To(BeEmpty())
	})

	It("becomes Ready in at most three writes", func() {
		w.ReadyProvider("model", gateway, "first")
		w.Operator.ResetWrites()
		Expect(w.ReadySandbox("dev", gateway, whole...)).To(havePolicyApplied())
		Consistently(writesToSandboxes).Should(BeNumerically("<=", 3))
	})

	It("is adopted with no change on the gateway, and keeps what its manifest leaves out", func() {
		w.ReadyProvider("model", gateway, "first")
		Expect(sim.CreateProvider(openshell.NewProvider{Name: "theirs", Type: "model", Credentials: openshell.Credentials{"MODEL_KEY": "theirs"}})).To(Succeed())
		w.ReadyProvider("git", gateway, "token")
		made := must(sim.CreateSandbox(openshell.NewSandbox{Name: "old", Spec: openshell.SandboxSpec{Policy: parsed(allowing("model")), Providers: []string{"theirs"}}}))
		Expect(sim.ExposeService("old", "dashboard", 18789)).To(Succeed())
		Expect(sim.ExposeService("old", "debug", 9229)).To(Succeed())
		exported := must(policy.Format(must(sim.EnforcedPolicy("old"))))
		sim.ResetCalls()

		sandbox := w.NewSandbox("old", gateway)
		sandbox.Spec.RemoteName, sandbox.Spec.Adopt, sandbox.Spec.UpdatePolicy = "old", &v1alpha1.Adoption{ID: made.ID}, v1alpha1.UpdateRecreate
		sandbox.Spec.KeyRotationPolicy = v1alpha1.KeyRotationRestart
		withPolicy(string(exported))(sandbox)
		withDashboard(sandbox)
		w.Create(sandbox)
		Eventually(w.Live(sandbox)).Should(And(havePolicyApplied(), HaveField("Status.Services", HaveLen(1))))
		Consistently(sim.Mutations).ShouldNot(ContainElement(HaveField("Method", Not(HavePrefix("Exec")))))

		w.Edit(sandbox, func() { WithProviders("git")(sandbox); sandbox.Spec.KeyRotationPolicy = v1alpha1.KeyRotationManual })
		Eventually(func() (openshell.Credentials, error) { return sim.Keys("old") }).Should(And(HaveKey("GIT_KEY"), HaveKey("MODEL_KEY")))
	})

	It("lets no key reach a log, an Event, status or an annotation", func() {
		const value = "sk-never-shown"
		provider, secret := w.ReadyProvider("model", gateway, value+"-1\n")
		sandbox := w.ReadySandbox("dev", gateway, whole...)
		var shown string
		look := func() {
			for _, list := range []client.ObjectList{&v1alpha1.GatewayList{}, &v1alpha1.ProviderList{}, &v1alpha1.SandboxList{}, &corev1.EventList{}, &corev1.ConfigMapList{}} {
				Expect(w.Client.List(w.Ctx, list, client.InNamespace(w.Namespace))).To(Succeed())
				shown += string(must(yaml.Marshal(list)))
			}
		}
		for key, bad := range map[string]string{"api-key": value, "MODEL_KEY": value + "\xff"} {
			w.Edit(secret, func() { secret.Data = map[string][]byte{key: []byte(bad)} })
			Eventually(w.Live(provider)).Should(BeStalled(v1alpha1.ReasonSecretInvalid, "key \""+key))
			look()
		}
		sim.FailNext("UpdateProvider", simulator.ErrInternal)
		w.Edit(secret, func() { secret.Data = map[string][]byte{"MODEL_KEY": []byte(value + "-2")} })
		Eventually(w.Live(sandbox)).Should(haveKeys(v1alpha1.KeysLoaded))
		w.ExpectEvent(provider, v1alpha1.EventKeysRotated, "MODEL_KEY")
		look()

		shown += w.Operator.Logs() + fmt.Sprint(sim.Providers(), sim.Sandboxes())
		Expect(shown).To(And(ContainSubstring("Reconciler error"), ContainSubstring(provider.Status.Fingerprint)))
		Expect(shown).NotTo(Or(ContainSubstring(value), ContainSubstring(base64.StdEncoding.EncodeToString([]byte(value[:12])))))
	})
})
