package provider_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = onEachDialect("Deleting", func() {
	var (
		provider *v1alpha1.Provider
		secret   *corev1.Secret
		sandbox  *v1alpha1.Sandbox
	)
	useByHand := func() {
		GinkgoHelper()
		Expect(sim.CreateSandbox(openshell.NewSandbox{Name: "theirs", Spec: openshell.SandboxSpec{Providers: []string{provider.Status.RemoteName}}})).Error().To(Succeed())
	}
	expectKept := func() {
		GinkgoHelper()
		Expect(sim.Providers()).To(HaveLen(1))
		Expect(sim.Profiles()).To(HaveLen(1))
	}
	BeforeEach(func() {
		provider, secret = w.ReadyProvider("model", gateway, "first")
		sandbox = w.ReadySandbox("dev", gateway, WithProviders("model"))
	})

	It("a Provider waits for its Sandboxes, which keep their key, and then for one made by hand", func() {
		useByHand()
		w.Delete(provider)
		Eventually(w.Live(provider)).Should(BeWaiting(v1alpha1.ReasonProviderInUse, `"dev"`))
		w.Edit(secret, func() { secret.Data["MODEL_KEY"] = []byte("second") })
		Eventually(func() (openshell.Credentials, error) { return sim.Keys(sandbox.Status.RemoteName) }).Should(HaveKeyWithValue("MODEL_KEY", "second"))

		w.Edit(sandbox, func() { sandbox.Spec.ProviderRefs = nil })
		Eventually(w.Live(provider)).Should(BeStalled(v1alpha1.ReasonProviderInUse, "theirs"))
		Expect(sim.DeleteSandbox("theirs")).To(Succeed())
		w.Clock.Step(time.Minute)
		w.AwaitGone(provider)
		Expect(sim.Providers()).To(BeEmpty())
	})

	It("a Provider with Retain keeps the keys, for the next Provider of that name", func() {
		w.Edit(provider, func() { provider.Spec.DeletionPolicy = v1alpha1.DeletionRetain })
		w.Delete(provider)
		w.AwaitGone(provider)
		Eventually(w.Live(sandbox)).Should(BeWaiting(v1alpha1.ReasonProviderNotReady))

		again, _ := w.NewProvider("model", gateway, "")
		w.Create(again)
		Eventually(w.Live(again)).Should(And(BeReady(), HaveField("Status.ID", provider.Status.ID)))
		Eventually(w.Live(sandbox)).Should(And(BeReady(), HaveField("Status.Providers", ConsistOf(HaveField("State", v1alpha1.KeysCurrent)))))
	})

	It("a Provider waits for a gateway that is away, until it is abandoned", func() {
		sim.Down()
		w.Delete(provider)
		Eventually(w.Live(provider)).Should(BeWaiting(v1alpha1.ReasonGatewayUnreachable, "annotate --overwrite ospr model"))
		w.Annotate(provider, v1alpha1.AbandonAnnotation, string(provider.UID))
		w.AwaitGone(provider)
		w.ExpectEvent(provider, v1alpha1.EventAbandoned, provider.Status.RemoteName)
		expectKept()
	})

	It("a Gateway drains its Sandboxes, and then deletes its Providers and profiles, with their Secret gone", func() {
		shell := w.Shell(sim, sandbox)
		w.Delete(secret)
		w.Delete(gateway)
		w.AwaitDeadline(sandbox)
		Eventually(w.Live(provider)).Should(BeWaiting(v1alpha1.ReasonProviderInUse))
		expectKept()

		shell.Close()
		w.AwaitGone(sandbox, provider, gateway)
		Expect(sim.Providers()).To(BeEmpty())
		Expect(sim.Profiles()).To(BeEmpty())
	})

	DescribeTable("a Gateway finishes, and leaves the provider", func(arrange func()) {
		arrange()
		w.Delete(gateway)
		w.AwaitGone(sandbox, provider, gateway)
		expectKept()
	},
		Entry("to a sandbox made by hand", useByHand),
		Entry("to a retained sandbox", func() { w.Edit(sandbox, func() { sandbox.Spec.DeletionPolicy = v1alpha1.DeletionRetain }) }),
		Entry("under its own Retain", func() { w.Edit(gateway, func() { gateway.Spec.DeletionPolicy = v1alpha1.DeletionRetain }) }),
	)

	It("a Gateway that orphans its Sandboxes does not wait for a Provider that they hold", func() {
		w.Delete(provider)
		Eventually(w.Live(provider)).Should(BeWaiting(v1alpha1.ReasonProviderInUse))
		w.Delete(gateway, client.PropagationPolicy(metav1.DeletePropagationOrphan))
		w.AwaitGone(provider, gateway)
		Expect(sim.Sandboxes()).To(HaveLen(1))
		expectKept()
	})
})
