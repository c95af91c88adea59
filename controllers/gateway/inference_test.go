package gateway_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = Describe("spec.inference", func() {
	var (
		w        *World
		gateway  *v1alpha1.Gateway
		provider *v1alpha1.Provider
		sim      *simulator.Simulator
		byHand   openshell.Client
		want     openshell.Route
	)
	connect := func() {
		var err error
		byHand, err = dial.Dial(w.Ctx, dial.Config{Endpoint: sim.Endpoint()})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(byHand.Close)
	}
	declare := func(g *v1alpha1.Gateway) {
		g.Spec.Inference = &v1alpha1.Inference{ProviderRef: v1alpha1.LocalReference{Name: "openai"}, Model: "small", Timeout: &metav1.Duration{Duration: 1500 * time.Millisecond}}
	}
	addProvider := func() {
		var secret *corev1.Secret
		provider, secret = w.NewProvider("openai", gateway, "")
		secret.Data = map[string][]byte{"OPENAI_API_KEY": []byte("key")}
		provider.Spec.Config = map[string]v1alpha1.ConfigValue{"OPENAI_BASE_URL": "http://model.example.com/v1"}
		w.Create(provider, secret)
		want = openshell.Route{Provider: ownership.ProviderName(provider), Model: "small", Timeout: 2 * time.Second}
	}
	route := func() openshell.Route {
		w.Clock.Step(5 * time.Second)
		have, err := byHand.InferenceRoute(w.Ctx)
		Expect(openshell.IgnoreNotFound(err)).To(Succeed())
		return have
	}
	setByHand := func() openshell.Route {
		theirs := openshell.Route{Provider: "theirs", Model: "large"}
		Expect(sim.CreateProvider(openshell.NewProvider{Name: "theirs", Type: "openai", Credentials: openshell.Credentials{"OPENAI_API_KEY": "key"}})).To(Succeed())
		Expect(byHand.SetInferenceRoute(w.Ctx, theirs)).To(Succeed())
		return theirs
	}
	routed := func() OmegaMatcher {
		return HaveCondition(v1alpha1.ConditionInferenceRouted, metav1.ConditionTrue, v1alpha1.ReasonRouteSet)
	}
	BeforeEach(func() {
		w = cluster.NewWorld()
		gateway, sim = w.ReadyGateway("main", simulator.Versions[0])
		connect()
	})

	It("waits for its Provider, is put back after a change by hand and a rebuild, and goes with its field", func() {
		w.Edit(gateway, func() { declare(gateway) })
		Eventually(w.Live(gateway)).Should(And(BeWaiting(v1alpha1.ReasonProviderNotReady), HaveCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, "")))
		addProvider()
		Eventually(w.Live(gateway)).Should(And(BeReady(), routed()))
		Expect(route()).To(Equal(want))

		setByHand()
		Eventually(route).Should(Equal(want))
		w.ExpectEvent(gateway, v1alpha1.EventDriftReverted, "inference.local")

		Expect(sim.Rebuild(simulator.Versions[0])).To(Succeed())
		connect()
		Eventually(route).Should(Equal(want))
		Expect(sim.Providers()).To(ConsistOf(HaveField("Config", HaveKeyWithValue("OPENAI_BASE_URL", "http://model.example.com/v1"))))

		w.Edit(gateway, func() { gateway.Spec.Inference = nil })
		Eventually(route).Should(BeZero())
		Eventually(w.Live(gateway)).Should(And(BeReady(), Not(routed())))
	})

	It("is a Conflict where somebody else has set the route, which outlives the Gateway", func() {
		theirs := setByHand()
		addProvider()
		w.Edit(gateway, func() { declare(gateway) })
		Eventually(w.Live(gateway)).Should(BeStalled(v1alpha1.ReasonConflict, `"theirs"`))
		w.Delete(gateway)
		w.AwaitGone(gateway)
		Expect(route()).To(Equal(theirs))
	})

	DescribeTable("holds up no teardown", func(providerFirst bool) {
		addProvider()
		w.Edit(gateway, func() { declare(gateway) })
		Eventually(w.Live(gateway)).Should(routed())
		if providerFirst {
			w.Delete(provider)
			w.AwaitGone(provider)
		}
		w.Delete(gateway, client.PropagationPolicy(metav1.DeletePropagationForeground))
		w.AwaitGone(provider, gateway)
		Expect(route()).To(BeZero())
		Expect(sim.Providers()).To(BeEmpty())
	}, Entry("that begins with the Gateway", false), Entry("that begins with the Provider", true))

	It("is refused on 0.1.x, with a pointer to providers", func() {
		newer := w.NewGateway("newer", w.Simulator(simulator.Options{Version: simulator.Versions[1]}))
		declare(newer)
		w.Create(newer)
		Eventually(w.Live(newer)).Should(BeStalled(v1alpha1.ReasonUnsupported, "providerRefs"))
		w.ReadySandbox("dev", newer)
	})
})
