package sandbox

import (
	"fmt"
	"strings"
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

// recreatedAnnotation holds, on the real sandbox, the reason for which it replaced another.
const recreatedAnnotation = v1alpha1.Group + "/recreated"

var recreationCauses = map[string]string{
	v1alpha1.ReasonRequested:      "on request",
	v1alpha1.ReasonSpecChanged:    "after an edit to the spec",
	v1alpha1.ReasonSandboxMissing: "because the gateway no longer had it",
}

// recreationReason returns the reason to replace a sandbox that exists, if there is one.
func recreationReason(sandbox *v1alpha1.Sandbox, seen observation) string {
	switch {
	case recreationRequested(sandbox):
		return v1alpha1.ReasonRequested
	case sandbox.Spec.UpdatePolicy == v1alpha1.UpdateRecreate && len(waitingFields(sandbox, seen)) > 0:
		return v1alpha1.ReasonSpecChanged
	default:
		return ""
	}
}

func recreationRequested(sandbox *v1alpha1.Sandbox) bool {
	return sandbox.Status.ID != "" && sandbox.Annotations[v1alpha1.RecreateAnnotation] == sandbox.Status.ID
}

// waitingFields names the edits that the real sandbox cannot take.
func waitingFields(sandbox *v1alpha1.Sandbox, seen observation) []string {
	fields := changedFields(sandbox.Spec.Workload, seen.actual)
	if blocked := seen.setup.blockedPolicy; len(blocked) > 0 {
		fields = append(fields, "policy ("+strings.Join(blocked, "; ")+")")
	}
	return fields
}

func drainedForRecreation(status *v1alpha1.SandboxStatus) bool {
	return status.Drain != nil && status.Drain.Reason == v1alpha1.DisruptionRecreate && status.Drain.Complete
}

func recreateCommand(sandbox *v1alpha1.Sandbox) string {
	return ownership.AnnotateCommand("osbx", sandbox, v1alpha1.RecreateAnnotation, sandbox.Status.ID)
}

// describeRecreation says why a sandbox replaced another. The reason is empty if it did not.
func describeRecreation(actual *openshell.Sandbox) (reason, message string) {
	reason = actual.Annotations[recreatedAnnotation]
	cause, known := recreationCauses[reason]
	if !known {
		return "", ""
	}
	return reason, fmt.Sprintf("sandbox %s was replaced by a new, empty one at %s, %s",
		actual.Annotations[ownership.ReplacesAnnotation], actual.Created.UTC().Format(time.RFC3339), cause)
}
