package main_test

import (
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/policy"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

func allowing(host string) *openshell.Policy {
	GinkgoHelper()
	parsed, _, err := policy.Parse([]byte(`
version: 1
network_policies:
  api:
    endpoints: [{host: ` + host + `, port: 443, protocol: rest, enforcement: enforce, access: read-only}]
    binaries: [{path: /usr/bin/curl}]
`))
	Expect(err).NotTo(HaveOccurred())
	return policy.ForCreate(parsed, must(openshell.ParseVersion(sim.Version())).Dialect())
}

func apply(manifests string) {
	GinkgoHelper()
	file := filepath.Join(home, "manifests")
	writeFile(file, manifests)
	must(cluster.Run(w.Ctx, "apply", "-f", file))
}

// changes leaves out the exec with which the operator counts an adopted sandbox's sessions.
func changes() []simulator.Call {
	return slices.DeleteFunc(sim.Mutations(), func(call simulator.Call) bool { return call.Method == "ExecSandbox" })
}

func adopted(name string) *v1alpha1.Sandbox {
	GinkgoHelper()
	resource := &v1alpha1.Sandbox{ObjectMeta: w.Meta(name)}
	Eventually(w.Live(resource)).Should(testbed.BeReady())
	Expect(resource).NotTo(testbed.HaveCondition(v1alpha1.ConditionUpdateWaiting, metav1.ConditionTrue, ""))
	return resource
}

var _ = onEachDialect("import", func() {
	It("adopts hand-made sandboxes with their policies and no secret, and changes nothing on the gateway", func() {
		Expect(sim.SetProfile(openshell.Profile{ID: "model"})).To(Succeed())
		Expect(sim.CreateProvider(openshell.NewProvider{Name: "inference", Type: "model", Credentials: openshell.Credentials{"KEY": "hunter2"}})).To(Succeed())
		assistant := must(sim.CreateSandbox(openshell.NewSandbox{Name: "assistant", Spec: openshell.SandboxSpec{
			Image: "registry.example.com/assistant:1", Command: []string{"env", "TOKEN=hunter2", "agent"}, Env: map[string]string{"BOT_TOKEN": "hunter2"},
			Requests: map[string]string{"cpu": "500m"}, Limits: map[string]string{"memory": "2Gi"}, GPUs: 1,
			Policy: allowing("first.example.com"), Providers: []string{"inference"},
		}}))
		Expect(sim.SetPolicy("assistant", allowing("later.example.com"))).To(Succeed())
		Expect(sim.ExposeService("assistant", "dashboard", 18789)).To(Succeed())
		must(sim.CreateSandbox(openshell.NewSandbox{Name: "dev"}))
		Expect(sim.StopSandbox("dev")).To(Succeed())
		before := sim.Sandboxes()
		sim.ResetCalls()

		manifests := run("import", "main")
		Expect(manifests).To(And(ContainSubstring("later.example.com"), ContainSubstring("BOT_TOKEN"), Not(ContainSubstring("hunter2")), Not(ContainSubstring(remote()))))
		apply(manifests)

		first, second := adopted("assistant"), adopted("dev-2")
		Eventually(w.Live(first)).Should(testbed.HaveCondition(v1alpha1.ConditionPolicyApplied, metav1.ConditionTrue, ""))
		Expect(first.Status.ID).To(Equal(assistant.ID))
		Expect(first.Spec.Services).To(ConsistOf(v1alpha1.Service{Name: "dashboard", Port: 18789}))
		Expect(second.Status.Phase).To(Equal(v1alpha1.PhaseStopped))
		Expect(run("import", "main")).To(BeEmpty())

		w.Delete(first)
		w.Delete(second)
		w.AwaitGone(first, second)
		Expect(changes()).To(BeEmpty())
		Expect(sim.Sandboxes()).To(Equal(before))
	})
})

var _ = onOneDialect("import", func() {
	It("gives an orphan its old name back, and passes over another cluster's sandbox", func() {
		must(sim.CreateSandbox(openshell.NewSandbox{Name: "abroad", Labels: map[string]string{ownership.ClusterLabel: "another", ownership.OwnerLabel: "x"}}))
		w.Edit(sandbox, func() { sandbox.Spec.DeletionPolicy = v1alpha1.DeletionRetain })
		w.Delete(sandbox)
		w.AwaitGone(sandbox)

		session := start("import", "main", "-o", "json").Wait()
		Expect(session).To(gexec.Exit(0))
		Expect(session.Err).To(gbytes.Say(`skipping sandbox "abroad": it belongs to another cluster`))
		apply(string(session.Out.Contents()))
		Expect(adopted("dev").Status.ID).To(Equal(sandbox.Status.ID))
	})

	It("imports only what is named, and says why it cannot", func() {
		must(sim.CreateSandbox(openshell.NewSandbox{Name: "wanted"}))
		must(sim.CreateSandbox(openshell.NewSandbox{Name: "other"}))
		Expect(run("import", "main", "wanted")).To(And(ContainSubstring("remoteName: wanted"), Not(ContainSubstring("name: other"))))
		Expect(refusal("import", "main", "nope")).To(ContainSubstring(`has no sandbox "nope"`))
		Expect(refusal("import", "main", remote())).To(ContainSubstring("a Sandbox already stands for it"))
	})

	DescribeTable("comments out, with a warning, a policy", func(spoil func(*openshell.Policy), why string) {
		odd := allowing("api.example.com")
		must(sim.CreateSandbox(openshell.NewSandbox{Name: "lax", Spec: openshell.SandboxSpec{Policy: &openshell.Policy{Version: 1, Rules: odd.Rules}}}))
		spoil(odd)
		Expect(sim.SetPolicy("lax", odd)).To(Succeed())
		sim.ResetCalls()

		session := start("import", "main").Wait()
		Expect(session.Err).To(gbytes.Say(`warning: sandbox "lax": .*%s`, why))
		Expect(session.Out).To(gbytes.Say(`# .*host: api.example.com`))
		apply(string(session.Out.Contents()))
		Expect(adopted("lax").Spec.Policy).To(BeNil())
		Expect(changes()).To(BeEmpty())
	},
		Entry("that the operator would refuse", func(p *openshell.Policy) { p.Rules["api"].Endpoints[0].Enforcement = "enforced" }, "enforcement"),
		Entry("that the operator would complete", func(p *openshell.Policy) { p.Filesystem = nil }, "filesystem_policy"),
	)
})
