package gateway_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/policy"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = EachDialect("Provider profiles", func(version string) {
	var (
		w       *World
		gateway *v1alpha1.Gateway
		sim     *simulator.Simulator
		file    *corev1.ConfigMap
	)
	write := func(text string) { w.Edit(file, func() { file.Data["profile.yaml"] = text }) }
	haveProfiles := func(ids ...string) OmegaMatcher {
		return And(BeReady(), HaveField("Status.ProviderProfiles", ConsistOf(ids)))
	}
	importByHand := func(text string) {
		GinkgoHelper()
		profile, _, err := policy.ParseProfile([]byte(text))
		Expect(err).NotTo(HaveOccurred())
		Expect(sim.SetProfile(*profile)).To(Succeed())
	}
	BeforeEach(func() {
		w = cluster.NewWorld()
		gateway, sim = w.ReadyGateway("main", version)
		file = w.AddProfile(gateway, "model", ProfileFile("model"))
		Eventually(w.Live(gateway)).Should(haveProfiles("model"))
	})

	It("are updated only when they say something else, and pruned when no longer declared", func() {
		importByHand(ProfileFile("theirs"))
		sim.ResetCalls()
		write("\ufeff---\r\n" + strings.ReplaceAll(ProfileFile("model"), "\n", "\r\n"))
		Eventually(sim.Calls).Should(ContainElement(HaveField("Method", "ListProviderProfiles")))
		Consistently(sim.Mutations).Should(BeEmpty())

		write(strings.Replace(ProfileFile("model"), "A model API", "Renamed", 1))
		Eventually(sim.Profiles).Should(ContainElement(HaveField("DisplayName", "Renamed")))
		w.Edit(gateway, func() { gateway.Spec.ProviderProfiles = nil })
		Eventually(w.Live(gateway)).Should(haveProfiles())
		Expect(sim.Profiles()).To(ConsistOf(HaveField("ID", "theirs")))
	})

	It("stay when their file is broken or missing, and the Gateway stays usable", func() {
		write(ProfileFile("model") + "  - {host: a.example.com, port: 443, colour: green}\n")
		Eventually(w.Live(gateway)).Should(And(BeStalled(v1alpha1.ReasonProfileInvalid, "line 8", "colour"), HaveCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, "")))
		w.ReadySandbox("dev", gateway)
		w.Delete(file)
		Eventually(w.Live(gateway)).Should(BeWaiting(v1alpha1.ReasonConfigMapNotFound, "spec.providerProfiles[0]"))
		Expect(sim.Profiles()).To(HaveLen(1))
	})

	It("load with a top-level key that OpenShell ignores, and say so", func() {
		write(ProfileFile("model") + "config: []\n")
		Eventually(w.Live(gateway)).Should(And(haveProfiles("model"), HaveCondition(v1alpha1.ConditionPolicyWarning, metav1.ConditionTrue, "", "line 8: config: is ignored")))
	})

	It("never replace one that somebody else imported", func() {
		importByHand(strings.Replace(ProfileFile("git"), "A model API", "Theirs", 1))
		w.AddProfile(gateway, "git", ProfileFile("git"))
		Eventually(w.Live(gateway)).Should(BeStalled(v1alpha1.ReasonConflict, `"git"`))
		w.Delete(gateway)
		w.AwaitGone(gateway)
		Expect(sim.Profiles()).To(ConsistOf(HaveField("DisplayName", "Theirs")))
	})

	It("outlast their declaration while a sandbox uses them", func() {
		provider, secret := w.NewProvider("model", gateway, "first")
		w.Create(secret, provider)
		sandbox := w.ReadySandbox("dev", gateway, WithProviders("model"))
		w.Edit(gateway, func() { gateway.Spec.ProviderProfiles = nil })
		Eventually(w.Live(gateway)).Should(BeWaiting(v1alpha1.ReasonProfileInUse))
		w.Delete(sandbox)
		Eventually(sim.Profiles).Should(BeEmpty())
	})
})
