package cluster

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
)

// Resource is any of the operator's kinds.
type Resource interface {
	client.Object
	Progress() *v1alpha1.Progress
}

// Observed reports whether a resource's status describes its present spec.
func Observed(resource Resource) bool {
	return resource.Progress().ObservedGeneration >= resource.GetGeneration()
}

// Holds returns a condition if it is true, and otherwise nil.
func Holds(resource Resource, conditionType string) *metav1.Condition {
	if found := meta.FindStatusCondition(resource.Progress().Conditions, conditionType); found != nil && found.Status == metav1.ConditionTrue {
		return found
	}
	return nil
}

// Blocker returns the condition that says what holds a resource back, or nil if nothing does.
func Blocker(resource Resource) *metav1.Condition {
	ready := meta.FindStatusCondition(resource.Progress().Conditions, v1alpha1.ConditionReady)
	switch {
	case ready == nil:
		return &metav1.Condition{Reason: string(v1alpha1.PhasePending), Message: "the operator has not looked at it yet"}
	case ready.Status == metav1.ConditionTrue:
		ready = nil
	}
	return cmp.Or(Holds(resource, v1alpha1.ConditionStalled), ready, Holds(resource, v1alpha1.ConditionReconciling))
}

// Busy reports whether a Sandbox has sessions, or might have.
func Busy(sandbox *v1alpha1.Sandbox) bool {
	status := sandbox.Status
	if status.Sessions != nil {
		return *status.Sessions > 0
	}
	return status.ID != "" && status.Phase != v1alpha1.PhaseMissing && status.Phase != v1alpha1.PhaseStopped
}

// Usage spells who is in a Sandbox, such as "2 sessions (ada), 1 connection".
func Usage(sandbox *v1alpha1.Sandbox) string {
	usage := "no sessions"
	if Busy(sandbox) {
		usage = "sessions unknown"
		if sessions := sandbox.Status.Sessions; sessions != nil {
			usage = loop.Count(*sessions, "session", "sessions")
		}
	}
	usage += sandbox.Status.SessionUsers()
	if connections := sandbox.Status.Connections; connections != nil && *connections > 0 {
		usage += ", " + loop.Count(*connections, "connection", "connections")
	}
	return usage
}

// Command spells a command of the plugin for a resource, to be pasted.
func Command(verb string, resource metav1.Object) string {
	return fmt.Sprintf("kubectl openshell %s %s -n %s", verb, resource.GetName(), resource.GetNamespace())
}
