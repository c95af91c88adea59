package sandbox_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

// allowing is a policy with a rule of each name, for the host NAME.example.com.
func allowing(names ...string) string {
	file := "version: 1\nnetwork_policies:\n"
	for _, name := range names {
		file += fmt.Sprintf("  %s:\n    endpoints:\n      - {host: %[1]s.example.com, port: 443, protocol: rest, access: read-only, enforcement: enforce}\n    binaries: [{path: /usr/bin/curl}]\n", name)
	}
	return file
}

func withPolicy(file string) func(*v1alpha1.Sandbox) {
	return func(s *v1alpha1.Sandbox) { s.Spec.Policy = &v1alpha1.Policy{Inline: file} }
}

func parsed(file string) *openshell.Policy {
	GinkgoHelper()
	result, _, err := policy.Parse([]byte(file))
	Expect(err).NotTo(HaveOccurred())
	return result
}

// enforcedRules is for Eventually and Consistently.
func enforcedRules(sandbox *v1alpha1.Sandbox) func() ([]string, error) {
	name := sandbox.Status.RemoteName
	return func() ([]string, error) {
		enforced, err := sim.EnforcedPolicy(name)
		if enforced == nil {
			return nil, err
		}
		return slices.Collect(maps.Keys(enforced.Rules)), err
	}
}

func addRuleByHand(sandbox *v1alpha1.Sandbox, name string) {
	GinkgoHelper()
	edited := must(sim.EnforcedPolicy(sandbox.Status.RemoteName))
	edited.Rules[name] = parsed(allowing(name)).Rules[name]
	Expect(sim.SetPolicy(sandbox.Status.RemoteName, edited)).To(Succeed())
}

func havePolicyApplied() OmegaMatcher {
	return And(BeReady(), HaveCondition(v1alpha1.ConditionPolicyApplied, metav1.ConditionTrue, v1alpha1.ReasonPolicyLoaded))
}

func lackPolicy(reason string, texts ...string) OmegaMatcher {
	return HaveCondition(v1alpha1.ConditionPolicyApplied, metav1.ConditionFalse, reason, texts...)
}

var _ = onEachDialect("A policy", func(version string) {
	var sandbox *v1alpha1.Sandbox
	declare := func(file string) { w.Edit(sandbox, func() { sandbox.Spec.Policy.Inline = file }) }
	BeforeEach(func() {
		sandbox = w.ReadySandbox("dev", gateway, withPolicy(allowing("pypi")))
		Eventually(w.Live(sandbox)).Should(havePolicyApplied())
	})

	It("is part of the create call, applies live once loaded, and takes its access with it", func() {
		id := sandbox.Status.ID
		Expect(enforcedRules(sandbox)()).To(ConsistOf("pypi"))
		Expect(calls("UpdateConfig")()).To(BeZero())

		sim.HoldLoads()
		declare(allowing("npm"))
		Eventually(w.Live(sandbox)).Should(And(lackPolicy(v1alpha1.ReasonPolicyPending), BeWaiting(v1alpha1.ReasonPolicyPending)))
		sim.ReleaseLoads()
		Eventually(w.Live(sandbox)).Should(havePolicyApplied())
		Expect(enforcedRules(sandbox)()).To(ConsistOf("npm"))

		w.Edit(sandbox, func() { sandbox.Spec.Policy = nil })
		Eventually(w.Live(sandbox)).Should(And(BeReady(), HaveField("Status.Policy", BeNil()), HaveField("Status.ID", id)))
		Expect(enforcedRules(sandbox)()).To(BeEmpty())
		Expect(calls("UpdateConfig")()).To(Equal(2))
	})

	It("follows a ConfigMap, whatever editor saved it, and outlasts its absence", func() {
		file := &corev1.ConfigMap{ObjectMeta: w.Meta("policies"), Data: map[string]string{
			"policy.yaml": "\ufeff---\r\n" + strings.ReplaceAll(allowing("pypi"), "\n", "\r\n"),
		}}
		w.Edit(sandbox, func() {
			sandbox.Spec.Policy = &v1alpha1.Policy{ConfigMapKeyRef: &v1alpha1.ConfigMapKeyReference{LocalReference: v1alpha1.LocalReference{Name: "policies"}, Key: "policy.yaml"}}
		})
		Eventually(w.Live(sandbox)).Should(BeWaiting(v1alpha1.ReasonConfigMapNotFound, "policies"))
		w.Create(file)
		Eventually(w.Live(sandbox)).Should(havePolicyApplied())
		Expect(calls("UpdateConfig")()).To(BeZero())

		w.Edit(file, func() { file.Data["policy.yaml"] = allowing("npm") })
		Eventually(enforcedRules(sandbox)).Should(ConsistOf("npm"))
		w.Edit(file, func() { file.Data["policy.yaml"] = strings.Repeat("#", policy.MaxSize+1) })
		Eventually(w.Live(sandbox)).Should(BeStalled(v1alpha1.ReasonPolicyInvalid, `policy.yaml in ConfigMap "policies"`, "256"))
		Expect(enforcedRules(sandbox)()).To(ConsistOf("npm"))
	})

	It("when broken, names the line, keeps the last good one, and holds up no stop or deletion", func() {
		declare(strings.Replace(allowing("npm"), "enforce}", "enforced}", 1))
		Eventually(w.Live(sandbox)).Should(And(HavePhase(v1alpha1.PhaseReady),
			BeStalled(v1alpha1.ReasonPolicyInvalid, "line 5", "network_policies.npm.endpoints[0].enforcement")))
		Expect(calls("UpdateConfig")()).To(BeZero())

		addRuleByHand(sandbox, "extra")
		w.ExpectEvent(sandbox, v1alpha1.EventDriftReverted, "network_policies.extra")
		Eventually(enforcedRules(sandbox)).Should(ConsistOf("pypi"))

		w.Edit(sandbox, func() { sandbox.Spec.State = v1alpha1.StateStopped })
		Eventually(w.Live(sandbox)).Should(HavePhase(v1alpha1.PhaseStopped))
		w.Delete(sandbox)
		w.AwaitGone(sandbox)
	})

	It("when broken, creates nothing", func() {
		other := w.NewSandbox("other", gateway)
		withPolicy("version: 1\nnetwork_polices: {}\n")(other)
		w.Create(other)
		Eventually(w.Live(other)).Should(BeStalled(v1alpha1.ReasonPolicyInvalid, "line 2", "network_polices"))
		Expect(sim.Sandboxes()).To(HaveLen(1))
	})

	It("is not applied before the sandbox has started, and gives way to no rules if it then fails to load", func() {
		sim.Hold()
		other := w.NewSandbox("other", gateway)
		withPolicy(allowing("npm"))(other)
		w.Create(other)
		Eventually(afterRecheck(other)).Should(HavePhase(v1alpha1.PhaseProvisioning))
		Consistently(afterRecheck(other)).Should(lackPolicy(v1alpha1.ReasonPolicyPending))

		Expect(sim.FailNextLoad(other.Status.RemoteName, "no such matcher")).To(Succeed())
		sim.Release()
		Eventually(afterRecheck(other)).Should(And(HavePhase(v1alpha1.PhaseReady), BeStalled(v1alpha1.ReasonPolicyLoadFailed)))
		Eventually(func() (*openshell.Policy, error) { return sim.EnforcedPolicy(other.Status.RemoteName) }).Should(And(Not(BeNil()), HaveField("Rules", BeEmpty())))
	})

	It("warns of a restriction that has no effect, and refuses a field that the release lacks", func() {
		declare(strings.Replace(allowing("npm"), "protocol: rest, ", "", 1))
		Eventually(w.Live(sandbox)).Should(And(havePolicyApplied(), HaveCondition(v1alpha1.ConditionPolicyWarning, metav1.ConditionTrue, "", "protocol")))
		if version == simulator.Versions[0] {
			declare(strings.Replace(allowing("tools"), "rest, access: read-only", "mcp, mcp: {versions: ['2025-06-18']}, rules: [{allow: {method: initialize}}]", 1))
			Eventually(w.Live(sandbox)).Should(BeStalled(v1alpha1.ReasonUnsupported, "mcp.versions", "0.1.0"))
			Expect(enforcedRules(sandbox)()).To(ConsistOf("npm"))
		}
	})

	It("is replaced by the last good one when it fails to load, and not sent again until it is edited", func() {
		Expect(sim.FailNextLoad(sandbox.Status.RemoteName, "no such matcher")).To(Succeed())
		declare(allowing("npm"))
		Eventually(w.Live(sandbox)).Should(And(BeStalled(v1alpha1.ReasonPolicyLoadFailed, "no such matcher"), lackPolicy(v1alpha1.ReasonPolicyLoadFailed)))
		Eventually(enforcedRules(sandbox)).Should(ConsistOf("pypi"))
		w.ExpectEvent(sandbox, v1alpha1.EventPolicyRestored, "revision 1")

		w.Operator.Restart()
		reads := calls("GetSandboxPolicyStatus")()
		Eventually(calls("GetSandboxPolicyStatus")).Should(BeNumerically(">", reads))
		Consistently(calls("UpdateConfig")).Should(Equal(2))

		declare(allowing("npm") + "# again\n")
		Eventually(w.Live(sandbox)).Should(havePolicyApplied())
		Expect(enforcedRules(sandbox)()).To(ConsistOf("npm"))
	})

	It("is polled while pending, so a failure is found even if its log line is lost", func() {
		name := sandbox.Status.RemoteName
		sim.HoldLoads()
		declare(allowing("npm"))
		Eventually(w.Live(sandbox)).Should(lackPolicy(v1alpha1.ReasonPolicyPending))
		Expect(sim.DropLines(name, 1, "Policy validation failed")).To(Succeed())
		Expect(sim.FailNextLoad(name, "no such matcher")).To(Succeed())
		sim.ReleaseLoads()
		Eventually(w.Live(sandbox)).Should(BeStalled(v1alpha1.ReasonPolicyLoadFailed))
		Eventually(enforcedRules(sandbox)).Should(ConsistOf("pypi"))
	})

	It("is put back after a change by hand, even one that fails to load", func() {
		addRuleByHand(sandbox, "extra")
		w.ExpectEvent(sandbox, v1alpha1.EventDriftReverted, "network_policies.extra is extra")
		Eventually(enforcedRules(sandbox)).Should(ConsistOf("pypi"))
		Eventually(w.Live(sandbox)).Should(havePolicyApplied())

		Expect(sim.FailNextLoad(sandbox.Status.RemoteName, "no such matcher")).To(Succeed())
		addRuleByHand(sandbox, "broken")
		Eventually(enforcedRules(sandbox)).Should(ConsistOf("pypi"))
		Eventually(w.Live(sandbox)).Should(havePolicyApplied())
	})

	It("only reports a change by hand under driftPolicy Report, until it is edited itself", func() {
		w.Edit(sandbox, func() { sandbox.Spec.Policy.DriftPolicy = v1alpha1.DriftReport })
		Eventually(w.Live(sandbox)).Should(havePolicyApplied())
		addRuleByHand(sandbox, "approved")
		Eventually(w.Live(sandbox)).Should(And(BeReady(), lackPolicy(v1alpha1.ReasonPolicyDrifted, "network_policies.approved")))

		w.Operator.Restart()
		declare("# only a comment\n" + allowing("pypi"))
		Eventually(w.Live(sandbox)).Should(lackPolicy(v1alpha1.ReasonPolicyDrifted))
		Expect(enforcedRules(sandbox)()).To(ConsistOf("pypi", "approved"))

		declare(allowing("npm"))
		Eventually(enforcedRules(sandbox)).Should(ConsistOf("npm"))
	})

	It("shows a gateway-wide policy that overrides it", func() {
		Expect(sim.SetGlobalPolicy(parsed(allowing("everyone")))).To(Succeed())
		Eventually(afterRecheck(sandbox)).Should(And(BeStalled(v1alpha1.ReasonGlobalPolicy), lackPolicy(v1alpha1.ReasonGlobalPolicy)))
		declare(allowing("npm"))
		Eventually(w.Live(sandbox)).Should(BeStalled(v1alpha1.ReasonGlobalPolicy))
		Expect(sim.SetGlobalPolicy(nil)).To(Succeed())
		Eventually(afterRecheck(sandbox)).Should(havePolicyApplied())
		Expect(enforcedRules(sandbox)()).To(ConsistOf("npm"))
	})

	It("changes nothing while suspended", func() {
		w.Edit(sandbox, func() { sandbox.Spec.Suspend, sandbox.Spec.Policy.Inline = true, allowing("npm") })
		Eventually(w.Live(sandbox)).Should(lackPolicy(v1alpha1.ReasonSuspended, "network_policies.npm is missing"))
		Expect(calls("UpdateConfig")()).To(BeZero())
	})

	It("says that a new path needs a restart, until there has been one", func() {
		wider := must(sim.EnforcedPolicy(sandbox.Status.RemoteName))
		wider.Filesystem.ReadOnly = append(wider.Filesystem.ReadOnly, "/opt")
		declare(string(must(policy.Format(wider))))
		Eventually(w.Live(sandbox)).Should(And(havePolicyApplied(), needRestart(v1alpha1.ReasonPathsChanged)))
		w.Edit(sandbox, func() { sandbox.Spec.State = v1alpha1.StateStopped })
		Eventually(w.Live(sandbox)).Should(And(HavePhase(v1alpha1.PhaseStopped), BeReady(), Not(needRestart(""))))
	})

	It("treats a static section as an update that waits, and recreates only with a policy that works", func() {
		const strict = "landlock: {compatibility: hard_requirement}\n"
		id := sandbox.Status.ID
		declare(allowing("npm") + strict)
		Eventually(w.Live(sandbox)).Should(HaveCondition(v1alpha1.ConditionUpdateWaiting, metav1.ConditionTrue, "", "landlock.compatibility"))
		Eventually(enforcedRules(sandbox)).Should(ConsistOf("npm"))

		Expect(sim.FailNextLoad(sandbox.Status.RemoteName, "no such matcher")).To(Succeed())
		w.Edit(sandbox, func() {
			sandbox.Spec.UpdatePolicy, sandbox.Spec.Image, sandbox.Spec.Policy.Inline = v1alpha1.UpdateRecreate, "agent:2", allowing("crates")+strict
		})
		Eventually(w.Live(sandbox)).Should(BeStalled(v1alpha1.ReasonPolicyLoadFailed))
		declare("version: one")
		Eventually(w.Live(sandbox)).Should(BeStalled(v1alpha1.ReasonPolicyInvalid))
		Expect(sim.StopSandbox(sandbox.Status.RemoteName)).To(Succeed())
		Eventually(calls("StartSandbox")).Should(Equal(1))
		Expect(calls("DeleteSandbox")()).To(BeZero())

		declare(allowing("npm") + strict)
		Eventually(w.Live(sandbox)).Should(And(havePolicyApplied(), beRecreated(v1alpha1.ReasonSpecChanged, id)))
		Expect(must(sim.EnforcedPolicy(sandbox.Status.RemoteName)).Landlock.Compatibility).To(Equal("hard_requirement"))
		Consistently(calls("DeleteSandbox")).Should(Equal(1))
	})
})
