package sandbox_test

import (
	"cmp"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

// ruleFile allows one host, under a rule of the given name. It can be a policy or a preset.
func ruleFile(rule, host string) string {
	return fmt.Sprintf("version: 1\nnetwork_policies:\n  %s:\n    endpoints: [{host: %s, port: 443}]\n    binaries: [{path: /usr/bin/curl}]\n", rule, host)
}

func fileRef(key string) v1alpha1.ConfigMapKeyReference {
	return v1alpha1.ConfigMapKeyReference{LocalReference: v1alpha1.LocalReference{Name: "files"}, Key: key}
}

func withPresets(keys ...string) func(*v1alpha1.Sandbox) {
	return func(s *v1alpha1.Sandbox) {
		s.Spec.Policy = cmp.Or(s.Spec.Policy, &v1alpha1.Policy{})
		for _, key := range keys {
			s.Spec.Policy.Presets = append(s.Spec.Policy.Presets, v1alpha1.PolicyPreset{ConfigMapKeyRef: fileRef(key)})
		}
	}
}

var _ = onEachDialect("sandboxDefaults and presets", func(string) {
	var files *corev1.ConfigMap
	BeforeEach(func() {
		files = &corev1.ConfigMap{ObjectMeta: w.Meta("files"), Data: map[string]string{
			"base": ruleFile("base", "base.example.com"), "npm": ruleFile("npm", "npm.example.com"), "mirror": ruleFile("npm", "mirror.example.com"),
		}}
		w.Create(files)
		w.Edit(gateway, func() {
			Expect(yaml.UnmarshalStrict([]byte(`{image: "agent:1", env: [{name: A, value: default}, {name: B, value: default}],
				resources: {requests: {memory: 1Gi}, limits: {cpu: 1, memory: 2Gi}}, policy: {configMapKeyRef: {name: files, key: base}}}`), &gateway.Spec.SandboxDefaults)).To(Succeed())
		})
		Eventually(w.Live(gateway)).Should(BeReady())
	})
	actual := func(sandbox *v1alpha1.Sandbox) openshell.SandboxSpec {
		return must(sim.Sandbox(sandbox.Status.RemoteName)).Spec
	}
	hosts := func(sandbox *v1alpha1.Sandbox) func() []string {
		return func() (all []string) {
			for _, rule := range must(sim.EnforcedPolicy(sandbox.Status.RemoteName)).Rules {
				all = append(all, rule.Endpoints[0].Host)
			}
			return all
		}
	}

	It("fill in what a Sandbox leaves out, and are never written to it", func() {
		sandbox := w.ReadySandbox("dev", gateway, func(s *v1alpha1.Sandbox) {
			s.Spec.Env, s.Spec.Resources.Limits = []v1alpha1.EnvVar{{Name: "B", Value: "own"}}, v1alpha1.ResourceList{"memory": "512Mi"}
		})
		Expect(actual(sandbox)).To(And(
			HaveField("Image", "agent:1"), HaveField("Env", And(HaveKeyWithValue("A", "default"), HaveKeyWithValue("B", "own"))),
			HaveField("Limits", Equal(map[string]string{"cpu": "1", "memory": "512Mi"})), HaveField("Requests", HaveKeyWithValue("memory", "512Mi")),
		))
		Expect(hosts(sandbox)()).To(ConsistOf("base.example.com"))
		Expect(sandbox).To(And(HaveField("Generation", BeEquivalentTo(1)), HaveField("Spec.Image", ""), HaveField("Spec.Policy", BeNil())))

		w.Edit(gateway, func() { gateway.Spec.SandboxDefaults.IdleTimeout = timeout(10 * time.Second) })
		Eventually(afterRecheck(sandbox)).Should(HaveCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonIdle))
	})

	It("are an edit to each Sandbox that relies on them, under its own updatePolicy", func() {
		waits := w.ReadySandbox("waits", gateway)
		follows := w.ReadySandbox("follows", gateway, func(s *v1alpha1.Sandbox) { s.Spec.UpdatePolicy = v1alpha1.UpdateRecreate })
		own := w.ReadySandbox("own", gateway, func(s *v1alpha1.Sandbox) { s.Spec.Image, s.Spec.UpdatePolicy = "mine:1", v1alpha1.UpdateRecreate })
		ids := []string{waits.Status.ID, follows.Status.ID, own.Status.ID}

		w.Edit(gateway, func() { gateway.Spec.SandboxDefaults.Image = "agent:2" })
		Eventually(w.Live(waits)).Should(And(HaveField("Status.ID", ids[0]), HaveCondition(v1alpha1.ConditionUpdateWaiting, metav1.ConditionTrue, "", "image")))
		Eventually(afterRecheck(follows)).Should(beRecreated(v1alpha1.ReasonSpecChanged, ids[1]))
		Expect(actual(follows).Image).To(Equal("agent:2"))
		Expect(w.Live(own)()).To(And(BeReady(), HaveField("Status.ID", ids[2])))

		w.Edit(files, func() { files.Data["base"] = ruleFile("base", "next.example.com") })
		Eventually(hosts(waits)).Should(ConsistOf("next.example.com"))
	})

	It("add presets in order, to the Sandbox's own policy or else to the default", func() {
		onDefault := w.ReadySandbox("a", gateway, withPresets("npm"))
		onOwn := w.ReadySandbox("b", gateway, func(s *v1alpha1.Sandbox) {
			s.Spec.Policy = &v1alpha1.Policy{Inline: ruleFile("own", "own.example.com")}
		}, withPresets("npm", "mirror"))
		Expect(hosts(onDefault)()).To(ConsistOf("base.example.com", "npm.example.com"))
		Expect(hosts(onOwn)()).To(ConsistOf("own.example.com", "mirror.example.com"))
		Expect(onOwn).To(HaveCondition(v1alpha1.ConditionPolicyWarning, metav1.ConditionTrue, "", "mirror", "line 3", "replaces an earlier rule"))

		w.Edit(files, func() { files.Data["npm"] = ruleFile("npm", "next.example.com") })
		Eventually(hosts(onDefault)).Should(ConsistOf("base.example.com", "next.example.com"))
	})

	It("leave a running sandbox as it is while a preset is missing or a default is broken", func() {
		sandbox := w.ReadySandbox("dev", gateway, withPresets("npm"), func(s *v1alpha1.Sandbox) { s.Spec.UpdatePolicy = v1alpha1.UpdateRecreate })
		Eventually(w.Live(sandbox)).Should(HaveCondition(v1alpha1.ConditionPolicyApplied, metav1.ConditionTrue, ""))
		sim.ResetCalls()
		w.Edit(files, func() { delete(files.Data, "npm") })
		Eventually(w.Live(sandbox)).Should(HaveCondition(v1alpha1.ConditionPolicyApplied, metav1.ConditionFalse, v1alpha1.ReasonConfigMapNotFound, "npm"))
		w.Edit(files, func() { files.Data["npm"] = ruleFile("npm", "npm.example.com") + "    colour: green\n" })
		Eventually(w.Live(sandbox)).Should(BeStalled(v1alpha1.ReasonPolicyInvalid, "npm", "line 6"))

		w.Edit(files, func() { files.Data["base"] = "version: 1\n\tnetwork_policies: {}" })
		w.Edit(gateway, func() { gateway.Spec.SandboxDefaults.Image = "agent:2" })
		Eventually(w.Live(sandbox)).Should(And(BeStalled(v1alpha1.ReasonPolicyInvalid, "base", "line 2"), HavePhase(v1alpha1.PhaseReady)))
		Consistently(sim.Mutations).Should(BeEmpty())
	})
})
