package simulator_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

func allowing(endpoint openshell.Endpoint) map[string]openshell.NetworkRule {
	endpoint.Port = 443
	return map[string]openshell.NetworkRule{"api": {Name: "api", Endpoints: []openshell.Endpoint{endpoint}}}
}

var _ = describeEach("Policies", func(r *rig) {
	with := func(endpoint openshell.Endpoint) *openshell.Policy {
		policy := must(r.client.GetSandbox(ctx, "dev")).Spec.Policy
		policy.Rules = allowing(endpoint)
		return policy
	}
	latest := func(name string) *openshell.PolicyRevision { return must(r.client.PolicyRevision(ctx, name, 0)) }
	plain := openshell.Endpoint{Host: "example.com"}

	It("keeps a revision pending until it is loaded, and makes none for an equal policy", func() {
		r.sim.HoldLoads()
		Expect(r.client.SetPolicy(ctx, "dev", with(plain))).To(BeEquivalentTo(2))
		Expect(*latest("dev")).To(Equal(openshell.PolicyRevision{Revision: 2, State: openshell.PolicyPending, Policy: with(plain), Active: 1}))
		r.sim.ReleaseLoads()
		Expect(r.client.SetPolicy(ctx, "dev", with(plain))).To(BeEquivalentTo(2))
		Expect(r.sim.Revisions("dev")).To(HaveExactElements(HaveField("State", openshell.PolicySuperseded), HaveField("State", openshell.PolicyLoaded)))
		Expect(r.sim.EnforcedPolicy("dev")).To(Equal(with(plain)))
	})

	It("denies everything after a failed load, until a good policy comes", func() {
		both := openshell.Request{Method: "GET", Path: "/", Query: map[string]openshell.Matcher{"q": {Glob: "*", Any: []string{"a"}}}}
		must(r.client.SetPolicy(ctx, "dev", with(openshell.Endpoint{Host: "example.com", Protocol: "rest", Rules: []openshell.AllowRule{{Allow: both}}})))
		Expect(latest("dev")).To(And(HaveField("State", openshell.PolicyFailed), HaveField("LoadError", ContainSubstring("glob")), HaveField("Active", uint32(1))))
		Expect(r.sim.EnforcedPolicy("dev")).To(BeNil())
		Expect(r.sim.SetPolicy("dev", with(plain))).To(Succeed())
		Expect(r.sim.EnforcedPolicy("dev")).To(Equal(with(plain)))
	})

	It("refuses a change to the static sections", func() {
		Expect(r.client.SetPolicy(ctx, "dev", &openshell.Policy{Version: 1, Rules: allowing(plain)})).Error().To(MatchError(openshell.ErrInvalid))
		narrower := with(plain)
		narrower.Filesystem.ReadWrite = nil
		Expect(r.client.SetPolicy(ctx, "dev", narrower)).Error().To(MatchError(ContainSubstring("'/tmp' cannot be removed")))
	})

	It("adds paths for a sandbox with rules only, which cannot start again without them", func() {
		sent := &openshell.Policy{Version: 1, Rules: allowing(plain)}
		must(r.client.CreateSandbox(ctx, openshell.NewSandbox{Name: "bare", Spec: openshell.SandboxSpec{Policy: sent}}))
		Expect(latest("bare")).To(And(HaveField("Revision", uint32(2)), HaveField("Policy.Filesystem.ReadOnly", ContainElement("/usr"))))
		Expect(r.sim.Sandbox("bare")).To(HaveField("Spec.Policy", sent))

		must(r.client.SetPolicy(ctx, "bare", &openshell.Policy{Version: 1}))
		Expect(r.sim.Sandbox("bare")).To(HaveField("Phase", openshell.PhaseReady))
		r.restartSandbox("bare")
		Expect(r.sim.Sandbox("bare")).To(HaveField("Phase", openshell.PhaseError))
	})

	It("shows a gateway-wide policy in the source alone, and refuses updates under it", func() {
		Expect(r.sim.SetGlobalPolicy(with(plain))).To(Succeed())
		Expect(r.client.SandboxConfig(ctx, r.dev)).To(HaveField("GlobalPolicy", true))
		Expect(latest("dev")).To(HaveField("State", openshell.PolicyLoaded))
		Expect(r.client.SetPolicy(ctx, "dev", with(plain))).Error().To(MatchError(openshell.ErrPrecondition))
		Expect(r.sim.SetGlobalPolicy(nil)).To(Succeed())
		Expect(r.sim.EnforcedPolicy("dev")).To(HaveField("Rules", BeEmpty()))
	})

	if r.legacy {
		It("loads a misspelt value and gives it back", func() {
			misspelt := with(openshell.Endpoint{Host: "example.com", Protocol: "rest", Access: "readonly", Enforcement: "enforced"})
			must(r.client.SetPolicy(ctx, "dev", misspelt))
			Expect(latest("dev").Policy).To(Equal(misspelt))
			Expect(r.sim.EnforcedPolicy("dev")).To(Equal(misspelt))
		})
	} else {
		It("keeps a sandbox from starting until its policy is repaired", func() {
			r.sim.Hold("young")
			must(r.sim.CreateSandbox(openshell.NewSandbox{Name: "young", Spec: openshell.SandboxSpec{Policy: with(plain)}}))
			Expect(r.sim.FailNextLoad("young", "no")).To(Succeed())
			r.sim.Release()
			Expect(r.sim.Sandbox("young")).To(HaveField("Conditions", ConsistOf(HaveField("Reason", "ConfigurationInvalid"))))
			must(r.client.SetPolicy(ctx, "young", with(openshell.Endpoint{Host: "example.org"})))
			Expect(r.sim.Sandbox("young")).To(HaveField("Phase", openshell.PhaseReady))
		})

		It("restarts a main process as its policy says", func() {
			before := must(r.sim.CreateSandbox(openshell.NewSandbox{Name: "job", Spec: openshell.SandboxSpec{RestartPolicy: openshell.RestartOnFailure}}))
			Expect(r.sim.EndMainProcess("job", 1)).To(Succeed())
			Expect(r.sim.Sandbox("job")).To(And(HaveField("Phase", openshell.PhaseReady), HaveField("InstanceID", Not(Equal(before.InstanceID)))))
			Expect(r.sim.EndMainProcess("job", 0)).To(Succeed())
			Expect(r.sim.Sandbox("job")).To(HaveField("Phase", openshell.PhaseCompleted))
		})
	}

	It("lists the services that were exposed by hand too", func() {
		Expect(r.client.ExposeService(ctx, "dev", "web", 80)).To(HaveField("URL", HavePrefix("http://default--dev--web.")))
		Expect(r.sim.ExposeService("dev", "extra", 81)).To(Succeed())
		r.sim.Reconfigure(func(o *simulator.Options) { o.WithoutServiceRouting = true })
		Expect(r.client.DeleteService(ctx, "dev", "web")).To(Succeed())
		Expect(r.client.ListServices(ctx, "")).To(ConsistOf(openshell.Service{Sandbox: r.dev, Name: "extra", Port: 81}))
	})
})
