package provider_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = onEachDialect("spec.config", func() {
	type config = map[string]v1alpha1.ConfigValue
	var provider *v1alpha1.Provider
	BeforeEach(func() { provider, _ = w.ReadyProvider("model", gateway, "first") })
	stored := func() map[string]string {
		w.Clock.Step(5 * time.Second)
		return sim.Providers()[0].Config
	}

	It("is kept as declared, beside settings that it has never had", func() {
		w.Edit(provider, func() { provider.Spec.Config = config{"BASE_URL": "http://a.example.com", "REGION": "north"} })
		Eventually(stored).Should(HaveLen(2))

		byHand, err := dial.Dial(w.Ctx, dial.Config{Endpoint: sim.Endpoint()})
		Expect(err).NotTo(HaveOccurred())
		defer byHand.Close()
		Expect(byHand.ConfigureProvider(w.Ctx, provider.Status.RemoteName, map[string]string{"BASE_URL": "changed", "THEIRS": "1"})).Error().NotTo(HaveOccurred())
		w.Edit(provider, func() { delete(provider.Spec.Config, "REGION") })
		Eventually(stored).Should(Equal(map[string]string{"BASE_URL": "http://a.example.com", "THEIRS": "1"}))
		Expect(storedKeys(provider)()).To(HaveKeyWithValue("MODEL_KEY", "first"))
	})

	It("takes no credential, and points to the Secret", func() {
		Expect(w.TryEdit(provider, func() { provider.Spec.Config = config{"OPENAI_API_KEY": "private"} })).
			To(MatchError(And(ContainSubstring("credentialsSecretRef"), Not(ContainSubstring("private")))))
		w.Edit(provider, func() { provider.Spec.Config = config{"MODEL_ORG": "private"} })
		Eventually(w.Live(provider)).Should(BeStalled(v1alpha1.ReasonRejected, "MODEL_ORG", `Secret "model"`))
		Expect(stored()).To(BeEmpty())
	})
})
