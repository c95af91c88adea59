package testbed

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gcustom"
	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

// HaveCondition matches a resource with a condition for its present generation. An empty reason is any, and the
// message has to hold each of the given texts.
func HaveCondition(conditionType string, status metav1.ConditionStatus, reason string, texts ...string) types.GomegaMatcher {
	return match(fmt.Sprintf("have %s=%s %s %q", conditionType, status, reason, texts), func(resource loop.Resource) bool {
		found := meta.FindStatusCondition(resource.Progress().Conditions, conditionType)
		if found == nil || found.Status != status || found.ObservedGeneration != resource.GetGeneration() || reason != "" && found.Reason != reason {
			return false
		}
		for _, text := range texts {
			if !strings.Contains(found.Message, text) {
				return false
			}
		}
		return true
	})
}

// BeReady matches a resource that is Ready, and neither Reconciling nor Stalled.
func BeReady() types.GomegaMatcher {
	return And(HaveCondition(v1alpha1.ConditionReady, metav1.ConditionTrue, ""), Not(BeWaiting("")), Not(BeStalled("")))
}

// BeStalled matches a resource that needs a person.
func BeStalled(reason string, texts ...string) types.GomegaMatcher {
	return HaveCondition(v1alpha1.ConditionStalled, metav1.ConditionTrue, reason, texts...)
}

// BeWaiting matches a resource that is Reconciling.
func BeWaiting(reason string, texts ...string) types.GomegaMatcher {
	return HaveCondition(v1alpha1.ConditionReconciling, metav1.ConditionTrue, reason, texts...)
}

// HavePhase matches a Sandbox.
func HavePhase(phase v1alpha1.SandboxPhase) types.GomegaMatcher {
	return match("have phase "+string(phase), func(sandbox *v1alpha1.Sandbox) bool { return sandbox.Status.Phase == phase })
}

// HaveSessions matches a Sandbox or a Gateway whose count is known.
func HaveSessions(want int32) types.GomegaMatcher {
	return match(fmt.Sprintf("have %d sessions", want), func(object client.Object) bool { return sessions(object) != nil && *sessions(object) == want })
}

// HaveUnknownSessions matches a Sandbox or a Gateway that shows no count.
func HaveUnknownSessions() types.GomegaMatcher {
	return match("have no count of sessions", func(object client.Object) bool { return sessions(object) == nil })
}

func sessions(object client.Object) *int32 {
	if gateway, ok := object.(*v1alpha1.Gateway); ok {
		return gateway.Status.Sessions
	}
	return object.(*v1alpha1.Sandbox).Status.Sessions
}

// ExpectWorking has a shell do a sum, whose answer cannot be the echo of what was typed.
func ExpectWorking(shell *simulator.Shell) {
	ginkgo.GinkgoHelper()
	n := rand.Int32()
	shell.Type(fmt.Sprintf("echo sum=$((%d + 1))", n))
	Eventually(shell.Output).Should(ContainSubstring("sum=%d", int64(n)+1))
}

// match fails with the object as YAML, which is easier to read than Gomega's dump.
func match[T client.Object](want string, matches func(T) bool) types.GomegaMatcher {
	return gcustom.MakeMatcher(func(object T) (bool, error) { return matches(object), nil }).
		WithTemplate("Expected\n{{call .Data.describe .Actual}}{{.To}} {{.Data.want}}", map[string]any{"describe": describe, "want": want})
}

func describe(object client.Object) string {
	object = object.DeepCopyObject().(client.Object)
	object.SetManagedFields(nil)
	text, _ := yaml.Marshal(object) // our kinds always marshal
	return string(text)
}
