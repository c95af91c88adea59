package conformance_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

var _ = onEachGateway("A provider", func(g *gateway) {
	const secret = "made-up-key"
	var (
		profile  *openshell.Profile
		provider *openshell.Provider
		sandbox  *openshell.Sandbox
		watch    *recording
	)
	request := func() openshell.NewProvider {
		return openshell.NewProvider{
			Name: uniqueName(), Type: profile.ID, Labels: map[string]string{"example.com/owner": "suite"},
			Credentials: openshell.Credentials{"MODEL_KEY": secret + "\n", "MODEL_EXTRA": "more"},
		}
	}
	create := func() *openshell.Provider {
		created := must(g.CreateProvider(ctx, request()))
		DeferCleanup(func() { Expect(g.DeleteProvider(ctx, created.Name)).To(beGoneOrSucceed()) })
		return created
	}
	// apply makes a change, and waits until the sandbox says that it has it.
	apply := func(change func() error) {
		GinkgoHelper()
		before := must(g.SandboxConfig(ctx, sandbox.Ref)).ProviderRevision
		seen := len(watch.lines())
		Expect(change()).To(Succeed())
		after := must(g.SandboxConfig(ctx, sandbox.Ref)).ProviderRevision
		Expect(after).NotTo(Equal(before))
		if g.Version().Dialect() == openshell.Dialect01 {
			// It writes no line, and can be asked only about a provider that is attached.
			for _, name := range must(g.GetSandbox(ctx, sandbox.Name)).Spec.Providers {
				Eventually(g.ProviderLoaded).WithArguments(ctx, sandbox.Name, name).Should(BeTrue())
			}
			return
		}
		Eventually(func() []openshell.LogLine { return watch.lines()[seen:] }).Should(ContainElement(Satisfy(func(line openshell.LogLine) bool {
			revision, ok := line.ProviderRevision()
			return ok && revision == after
		})))
	}
	BeforeAll(func() {
		profile = g.importProfile()
		provider = create()
		sandbox = g.ready(g.request())
		watch = g.record(sandbox)
	})

	It("reads back with its labels and the names of its keys", func() {
		Expect(provider.ID).NotTo(BeEmpty())
		Expect(provider.Type).To(Equal(profile.ID))
		Expect(provider.Labels).To(Equal(request().Labels))
		Expect(provider.Keys).To(Equal([]string{"MODEL_EXTRA", "MODEL_KEY"}))
		Expect(g.GetProvider(ctx, provider.Name)).To(Equal(provider))
	})

	It("takes settings one by one, and keeps its keys meanwhile", func() {
		other := create()
		must(g.ConfigureProvider(ctx, other.Name, map[string]string{"BASE_URL": "http://a.example.com", "REGION": "north"}))
		must(g.ConfigureProvider(ctx, other.Name, map[string]string{"REGION": ""}))
		Expect(g.GetProvider(ctx, other.Name)).To(And(HaveField("Config", Equal(map[string]string{"BASE_URL": "http://a.example.com"})), HaveField("Keys", other.Keys)))
	})

	It("of a type with no profile can be the route of inference.local, which outlives it", func() {
		g.onlyOn00()
		Expect(errorOf(g.InferenceRoute(ctx))).To(MatchError(openshell.ErrNotFound), "this spec needs a workspace that has no route")
		route := openshell.Route{Provider: uniqueName(), Model: "small", Timeout: 90 * time.Second}
		Expect(g.SetInferenceRoute(ctx, route)).To(MatchError(openshell.ErrPrecondition))
		Expect(g.SetInferenceRoute(ctx, openshell.Route{Provider: provider.Name, Model: "small"})).To(MatchError(openshell.ErrInvalid))
		must(g.CreateProvider(ctx, openshell.NewProvider{Name: route.Provider, Type: "openai", Credentials: openshell.Credentials{"OPENAI_API_KEY": secret}}))
		Expect(g.SetInferenceRoute(ctx, route)).To(Succeed())
		Expect(g.DeleteProvider(ctx, route.Provider)).To(Succeed())
		Expect(g.InferenceRoute(ctx)).To(Equal(route))
		Expect(g.DeleteInferenceRoute(ctx)).To(Succeed())
		Expect(errorOf(g.InferenceRoute(ctx))).To(MatchError(openshell.ErrNotFound))
	})

	It("is refused with a taken name, or with no keys", func() {
		taken, empty := request(), request()
		taken.Name, empty.Credentials = provider.Name, nil
		Expect(errorOf(g.CreateProvider(ctx, taken))).To(MatchError(openshell.ErrAlreadyExists))
		Expect(errorOf(g.CreateProvider(ctx, empty))).To(MatchError(openshell.ErrInvalid))
	})

	It("gives new processes a placeholder once attached, never the key", func() {
		apply(func() error { return g.AttachProvider(ctx, sandbox.Name, provider.Name) })
		Expect(g.AttachProvider(ctx, sandbox.Name, provider.Name)).To(Succeed())
		Expect(must(g.GetSandbox(ctx, sandbox.Name)).Spec.Providers).To(ConsistOf(provider.Name))
		Expect(g.sh(sandbox, "env")).To(And(ContainSubstring("MODEL_KEY=openshell:resolve:"), Not(ContainSubstring(secret))))
		Expect(g.PolicyRevision(ctx, sandbox.Name, 0)).To(HaveField("Revision", uint32(1)))
	})

	It("cannot be attached when it is missing, or shares a variable with another", func() {
		Expect(g.AttachProvider(ctx, sandbox.Name, "missing")).To(MatchError(openshell.ErrPrecondition))
		Expect(g.AttachProvider(ctx, sandbox.Name, create().Name)).To(MatchError(openshell.ErrPrecondition))
	})

	It("keeps a policy from opening its host to traffic that is not inspected", func() {
		g.needs(openshell.Feature{Field: "this check", Since: "0.0.110"})
		uninspected := parse(rules)
		uninspected.Rules["api"].Endpoints[0] = openshell.Endpoint{Host: profile.Endpoints[0].Host, Port: 443}
		Expect(errorOf(g.SetPolicy(ctx, sandbox.Name, g.plan(sandbox, uninspected)))).To(MatchError(openshell.ErrPrecondition))
	})

	It("is reloaded when its profile changes", func() {
		profile.ResourceVersion, profile.Description = must(g.GetProfile(ctx, profile.ID)).ResourceVersion, "edited"
		apply(func() error { return g.UpdateProfile(ctx, profile) })
	})

	It("cannot be deleted while attached, and nor can its profile", func() {
		Expect(g.DeleteProvider(ctx, provider.Name)).To(MatchError(openshell.ErrPrecondition))
		Expect(g.DeleteProfile(ctx, profile.ID)).To(MatchError(openshell.ErrPrecondition))
	})

	It("keeps the keys that an update leaves out, and reloads even for an equal value", func() {
		apply(func() error {
			return errorOf(g.UpdateProvider(ctx, provider.Name, openshell.Credentials{"MODEL_KEY": secret}, nil))
		})
		updated := must(g.GetProvider(ctx, provider.Name))
		Expect(updated.Keys).To(Equal(provider.Keys))
		Expect(updated.Labels).To(Equal(provider.Labels))
		Expect(updated.ResourceVersion).To(BeNumerically(">", provider.ResourceVersion))
	})

	It("loses a key that is removed", func() {
		apply(func() error { return errorOf(g.UpdateProvider(ctx, provider.Name, nil, []string{"MODEL_EXTRA"})) })
		Expect(must(g.GetProvider(ctx, provider.Name)).Keys).To(ConsistOf("MODEL_KEY"))
		Expect(g.sh(sandbox, "env")).To(And(ContainSubstring("MODEL_KEY="), Not(ContainSubstring("MODEL_EXTRA="))))
	})

	It("can be deleted once detached", func() {
		apply(func() error { return g.DetachProvider(ctx, sandbox.Name, provider.Name) })
		Expect(g.DetachProvider(ctx, sandbox.Name, provider.Name)).To(Succeed())
		Eventually(g.sh).WithArguments(sandbox, "env").ShouldNot(ContainSubstring("MODEL_KEY="))
		Expect(g.DeleteProvider(ctx, provider.Name)).To(Succeed())
		Expect(errorOf(g.GetProvider(ctx, provider.Name))).To(MatchError(openshell.ErrNotFound))
	})
})
