package provider_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = onEachDialect("A Provider", func() {
	It("waits for its Secret and its profile, checks the keys, and drops a line end", func() {
		provider, secret := w.NewProvider("model", gateway, "")
		w.Create(provider)
		Eventually(w.Live(provider)).Should(BeWaiting(v1alpha1.ReasonSecretNotFound))
		secret.Data = map[string][]byte{"MODEL_ORG": []byte("acme")}
		w.Create(secret)
		Eventually(w.Live(provider)).Should(BeWaiting(v1alpha1.ReasonProfileNotFound, "spec.providerProfiles"))
		w.AddProfile(gateway, "model", ProfileFile("model"))
		Eventually(w.Live(provider)).Should(BeStalled(v1alpha1.ReasonSecretInvalid, "MODEL_KEY"))
		Expect(sim.Providers()).To(BeEmpty())

		w.Edit(secret, func() { secret.Data["MODEL_KEY"] = []byte("first\n") })
		Eventually(w.Live(provider)).Should(BeReady())
		Expect(storedKeys(provider)()).To(Equal(openshell.Credentials{"MODEL_KEY": "first", "MODEL_ORG": "acme"}))
		Expect(metav1.GetControllerOf(provider).UID).To(Equal(gateway.UID))

		By("removing a key that the Secret drops")
		w.Edit(secret, func() { delete(secret.Data, "MODEL_ORG") })
		Eventually(w.Live(provider)).Should(HaveField("Status.Keys", ConsistOf("MODEL_KEY")))
		Expect(storedKeys(provider)()).To(Equal(openshell.Credentials{"MODEL_KEY": "first"}))
	})

	It("updates the gateway only on a real change", func() {
		provider, secret := w.ReadyProvider("model", gateway, "first")
		sim.ResetCalls()
		w.Annotate(secret, "team", "agents")
		w.Edit(secret, func() { secret.Data["MODEL_KEY"] = []byte("first\r\n") })
		w.Delete(secret)
		Eventually(w.Live(provider)).Should(BeWaiting(v1alpha1.ReasonSecretNotFound))
		w.Operator.Restart()
		_, secret = w.NewProvider("model", gateway, "first")
		w.Create(secret)
		Eventually(w.Live(provider)).Should(BeReady())
		Expect(sim.Mutations()).To(BeEmpty())

		w.Edit(secret, func() { secret.Data["MODEL_KEY"] = []byte("second") })
		Eventually(w.Live(provider)).Should(HaveField("Status.Fingerprint", Not(Equal(provider.Status.Fingerprint))))
		Consistently(sim.Mutations).Should(ConsistOf(HaveField("Method", "UpdateProvider")))
	})

	It("is put back after a change or a delete by hand", func() {
		provider, _ := w.ReadyProvider("model", gateway, "first")
		Expect(sim.UpdateProvider(provider.Status.RemoteName, openshell.Credentials{"MODEL_KEY": "theirs"})).To(Succeed())
		Eventually(afterRecheck(provider)).Should(HaveField("Status.Revision", BeNumerically(">", provider.Status.Revision)))
		Expect(storedKeys(provider)()).To(HaveKeyWithValue("MODEL_KEY", "first"))
		w.ExpectEvent(provider, v1alpha1.EventDriftReverted, "by hand")

		Expect(sim.DeleteProvider(provider.Status.RemoteName)).To(Succeed())
		Eventually(afterRecheck(provider)).Should(And(BeReady(), HaveField("Status.ID", Not(Equal(provider.Status.ID)))))
	})

	It("finds the provider of a create that got no answer", func() {
		sim.LoseNextReply("CreateProvider")
		w.ReadyProvider("model", gateway, "first")
		Expect(sim.Providers()).To(HaveLen(1))
	})

	It("outwaits, when it is deleted, a create that may still take effect", func() {
		sim.Intercept(func(_ context.Context, call simulator.Call, proceed func() error) error {
			if call.Method == "CreateProvider" {
				return simulator.ErrUnavailable
			}
			return proceed()
		})
		w.AddProfile(gateway, "model", ProfileFile("model"))
		provider, secret := w.NewProvider("model", gateway, "first")
		w.Create(secret, provider)
		Eventually(w.Live(provider)).Should(BeWaiting(v1alpha1.ReasonGatewayUnreachable))
		w.Delete(provider)
		Eventually(w.Live(provider)).Should(BeWaiting(v1alpha1.ReasonDeleting, "may still take effect"))
		w.Clock.Step(time.Minute)
		w.AwaitGone(provider)
	})

	It("leaves alone a provider of the same name that it did not create", func() {
		w.ReadyProvider("model", gateway, "first")
		provider, _ := w.NewProvider("model", gateway, "")
		provider.Name = "other"
		theirs := openshell.Credentials{"MODEL_KEY": "theirs"}
		Expect(sim.CreateProvider(openshell.NewProvider{Name: ownership.ProviderName(provider), Type: "model", Credentials: theirs})).To(Succeed())
		w.Create(provider)
		Eventually(w.Live(provider)).Should(BeStalled(v1alpha1.ReasonConflict, "did not create it"))
		w.Delete(provider)
		w.AwaitGone(provider)
		Expect(storedKeys(provider)()).To(Equal(theirs))
	})

	It("changes nothing while suspended, and holds its deletion", func() {
		provider, secret := w.ReadyProvider("model", gateway, "first")
		w.Edit(provider, func() { provider.Spec.Suspend = true })
		Eventually(w.Live(provider)).Should(BeReady())
		w.Edit(secret, func() { secret.Data["MODEL_KEY"] = []byte("second") })
		Eventually(w.Live(provider)).Should(BeWaiting(v1alpha1.ReasonSuspended))
		w.Delete(provider)
		Eventually(w.Live(provider)).Should(BeWaiting(v1alpha1.ReasonSuspended, "deletion"))
		Expect(storedKeys(provider)()).To(HaveKeyWithValue("MODEL_KEY", "first"))

		w.Edit(provider, func() { provider.Spec.Suspend = false })
		w.AwaitGone(provider)
		Expect(sim.Providers()).To(BeEmpty())
	})
})

var _ = Describe("The schema", func() {
	BeforeEach(func() {
		w, gateway = cluster.NewIdleWorld(), &v1alpha1.Gateway{ObjectMeta: metav1.ObjectMeta{Name: "main"}}
	})

	DescribeTable("refuses an edit to a Provider", func(edit func(*v1alpha1.ProviderSpec), message string) {
		provider, _ := w.NewProvider("model", gateway, "")
		w.Create(provider)
		Expect(w.TryEdit(provider, func() { edit(&provider.Spec) })).To(MatchError(ContainSubstring(message)))
	},
		Entry("of its type", func(s *v1alpha1.ProviderSpec) { s.Type = "other" }, "type is immutable"),
		Entry("of its Gateway", func(s *v1alpha1.ProviderSpec) { s.GatewayRef.Name = "other" }, "gatewayRef is immutable"),
		Entry("of its remote name", func(s *v1alpha1.ProviderSpec) { s.RemoteName = "other" }, "remoteName is immutable"),
	)

	DescribeTable("refuses a Sandbox", func(setup v1alpha1.Setup, message string) {
		sandbox := w.NewSandbox("dev", gateway)
		sandbox.Namespace, sandbox.Spec.Setup = w.Namespace, setup
		Expect(w.Client.Create(w.Ctx, sandbox)).To(MatchError(ContainSubstring(message)))
	},
		Entry("with an empty policy", v1alpha1.Setup{Policy: &v1alpha1.Policy{}}, "exactly one of inline and configMapKeyRef"),
		Entry("with no such port", v1alpha1.Setup{Services: []v1alpha1.Service{{Name: "web", Port: 65536}}}, "spec.services[0].port"),
		Entry("with one service twice", v1alpha1.Setup{Services: []v1alpha1.Service{{Name: "web", Port: 1}, {Name: "web", Port: 2}}}, "Duplicate"),
	)
})
