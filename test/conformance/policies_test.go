package conformance_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
)

const rules = `
version: 1
network_policies:
  api:
    binaries: [{path: /usr/bin/curl}]
    endpoints:
      - host: api.example.com
        port: 443
        protocol: rest
        tls: terminate
        enforcement: enforce
        rules: [{allow: {method: GET, path: /v1/**, query: {page: {any: ["1", "2"]}}}}]
        deny_rules: [{method: GET, path: /v1/admin}]
      - {host: graph.example.com, ports: [443, 8443], protocol: graphql, enforcement: audit, access: read-only}
      - host: tools.example.com
        port: 443
        protocol: mcp
        enforcement: enforce
        mcp: {strict_tool_names: true, max_body_bytes: 4096}
        rules: [{allow: {method: tools/call, tool: search}}]
`

func parse(file string) *openshell.Policy {
	GinkgoHelper()
	parsed, _, err := policy.Parse([]byte(file))
	Expect(err).NotTo(HaveOccurred())
	return parsed
}

func (g *gateway) awaitPolicy(sandbox *openshell.Sandbox, state openshell.PolicyState) (latest *openshell.PolicyRevision) {
	GinkgoHelper()
	Eventually(func() (_ *openshell.PolicyRevision, err error) {
		latest, err = g.PolicyRevision(ctx, sandbox.Name, 0)
		return latest, err
	}).Should(HaveField("State", state))
	return latest
}

func (g *gateway) plan(sandbox *openshell.Sandbox, desired *openshell.Policy) *openshell.Policy {
	GinkgoHelper()
	update := policy.ForUpdate(desired, sandbox.Spec.Policy, must(g.PolicyRevision(ctx, sandbox.Name, 0)).Policy, g.dialect())
	Expect(update.Blocked).To(BeEmpty())
	return update.Policy
}

var _ = onEachGateway("A policy", func(g *gateway) {
	var (
		sandbox *openshell.Sandbox
		watch   *recording
		good    *openshell.PolicyRevision
	)
	BeforeAll(func() {
		sandbox = g.ready(g.request())
		watch = g.record(sandbox)
		good = g.awaitPolicy(sandbox, openshell.PolicyLoaded)
	})

	It("starts as revision 1, and is the sandbox's own", func() {
		Expect(good).To(Equal(&openshell.PolicyRevision{Revision: 1, State: openshell.PolicyLoaded, Policy: sandbox.Spec.Policy, Active: 1}))
		Expect(g.SandboxConfig(ctx, sandbox.Ref)).To(HaveField("GlobalPolicy", false))
	})

	It("is called loaded by 0.0.x as soon as anybody reads it", func() {
		if g.Version().Dialect() != openshell.Dialect00 {
			Skip("only 0.0.x is known to")
		}
		request := g.request()
		request.Spec.Policy = policy.ForCreate(parse(rules), openshell.Dialect00)
		if g.simulator != nil {
			g.simulator.Hold(request.Name)
			DeferCleanup(g.simulator.Release)
		}
		young := g.create(request)
		Expect(g.SandboxConfig(ctx, young.Ref)).Error().To(Succeed())
		Expect(g.PolicyRevision(ctx, young.Name, 0)).To(HaveField("State", openshell.PolicyLoaded))
		if g.simulator == nil {
			g.await(young.Name, openshell.PhaseReady) // sooner, its deletion could leak the pod
		}
	})

	It("takes new rules live, and reads back with no drift", func() {
		sent := g.plan(sandbox, parse(rules))
		Expect(g.SetPolicy(ctx, sandbox.Name, sent)).To(BeEquivalentTo(2))
		good = g.awaitPolicy(sandbox, openshell.PolicyLoaded)
		Expect(good.Active).To(BeEquivalentTo(2))
		Expect(policy.Drift(sent, good.Policy)).To(BeEmpty())
		Expect(g.PolicyRevision(ctx, sandbox.Name, 1)).To(HaveField("State", openshell.PolicySuperseded))
		Eventually(watch.sandboxes).Should(ContainElement(HaveField("PolicyVersion", uint32(2))))
		Expect(must(g.GetSandbox(ctx, sandbox.Name)).Spec.Policy).To(Equal(sandbox.Spec.Policy))
	})

	It("makes no revision when it is written to a file and sent again", func() {
		Expect(g.SetPolicy(ctx, sandbox.Name, g.plan(sandbox, parse(string(must(policy.Format(good.Policy))))))).To(Equal(good.Revision))
	})

	DescribeTable("is refused on a live sandbox", func(spoil func(*openshell.Policy)) {
		bad := g.plan(sandbox, parse(rules))
		spoil(bad)
		Expect(errorOf(g.SetPolicy(ctx, sandbox.Name, bad))).To(MatchError(openshell.ErrInvalid))
		Expect(g.PolicyRevision(ctx, sandbox.Name, 0)).To(HaveField("Revision", good.Revision))
	},
		Entry("with no filesystem section", func(p *openshell.Policy) { p.Filesystem = nil }),
		Entry("with a path removed", func(p *openshell.Policy) { p.Filesystem.ReadOnly = p.Filesystem.ReadOnly[1:] }),
		Entry("with another workdir setting", func(p *openshell.Policy) { p.Filesystem.IncludeWorkdir = false }),
		Entry("with another landlock", func(p *openshell.Policy) { p.Landlock = &openshell.Landlock{Compatibility: "hard_requirement"} }),
		Entry("with another user", func(p *openshell.Policy) { p.Process = &openshell.Process{RunAsUser: "1500", RunAsGroup: "1500"} }),
		Entry("with a rule of the gateway's own", func(p *openshell.Policy) { p.Rules["_provider_x"] = p.Rules["api"] }),
	)

	DescribeTable("is accepted and fails to load, until the last good one is sent again,", func(spoil func([]openshell.Endpoint)) {
		g.onlyOn00()
		bad := g.plan(sandbox, parse(rules))
		spoil(bad.Rules["api"].Endpoints)
		revision := must(g.SetPolicy(ctx, sandbox.Name, bad))
		failed := g.awaitPolicy(sandbox, openshell.PolicyFailed)
		Expect(failed.LoadError).NotTo(BeEmpty())
		Expect(failed.Active).To(Equal(good.Revision))
		Expect(g.GetSandbox(ctx, sandbox.Name)).To(HaveField("Phase", openshell.PhaseReady))

		Expect(g.SetPolicy(ctx, sandbox.Name, must(g.PolicyRevision(ctx, sandbox.Name, failed.Active)).Policy)).To(Equal(revision + 1))
		good = g.awaitPolicy(sandbox, openshell.PolicyLoaded)
		Expect(good.Active).To(Equal(revision + 1))
	},
		Entry("with a matcher of two kinds", func(e []openshell.Endpoint) {
			e[0].Rules[0].Allow.Query["page"] = openshell.Matcher{Glob: "*", Any: []string{"1"}}
		}),
		Entry("with a match on a tool's argument", func(e []openshell.Endpoint) {
			e[2].Rules[0].Allow.Params["arguments.scope"] = openshell.Matcher{Glob: "docs"}
		}),
	)
})

var _ = onEachGateway("A policy that lacks some default paths", func(g *gateway) {
	const file = rules + "filesystem_policy: {include_workdir: true, read_only: [/usr], read_write: [/dev/null]}"
	var sandbox *openshell.Sandbox
	BeforeAll(func() {
		request := g.request()
		request.Spec.Policy = policy.ForCreate(parse(file), g.dialect())
		sandbox = g.ready(request)
	})

	It("gets them from the sandbox, which is not drift", func() {
		Eventually(func() (*openshell.PolicyRevision, error) { return g.PolicyRevision(ctx, sandbox.Name, 0) }).
			Should(HaveField("Policy.Filesystem.ReadOnly", ContainElement("/etc")))
		Expect(policy.Drift(g.plan(sandbox, parse(file)), g.awaitPolicy(sandbox, openshell.PolicyLoaded).Policy)).To(BeEmpty())
	})

	It("can lose its rules while stopped, and still start", func() {
		g.needs(openshell.FeatureStop)
		Expect(g.StopSandbox(ctx, sandbox.Name)).To(Succeed())
		revision := must(g.SetPolicy(ctx, sandbox.Name, g.plan(sandbox, nil)))
		Expect(g.PolicyRevision(ctx, sandbox.Name, revision)).To(HaveField("State", openshell.PolicyPending))
		Expect(g.StartSandbox(ctx, sandbox.Name)).To(Succeed())
		g.await(sandbox.Name, openshell.PhaseReady)
		loaded := g.awaitPolicy(sandbox, openshell.PolicyLoaded)
		Expect(loaded.Policy.Rules).To(BeEmpty())
		Expect(loaded.Policy.Filesystem.ReadOnly).To(ContainElement("/etc"))
	})
})
