package loop

import (
	"cmp"
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

// RecordTransitions puts a change of phase, and a new stall, on the trail once status has been saved.
// While a resource comes up for the first time its phases are only logged.
func RecordTransitions(ctx context.Context, t trail.Trail, before, after Resource, firstStart bool) {
	if from, to := phaseOf(before), phaseOf(after); from != to {
		ready := conditionOf(after, v1alpha1.ConditionReady)
		message := fmt.Sprintf("From %s to %s: %s", from, to, ready.Message)
		switch {
		case firstStart:
			t.Event(ctx, "", message)
		case ready.Status == metav1.ConditionTrue || after.GetDeletionTimestamp() != nil || isTransient(to):
			t.Event(ctx, v1alpha1.EventPhaseChanged, message)
		default:
			t.Warning(ctx, v1alpha1.EventPhaseChanged, message)
		}
	}
	if stall := conditionOf(after, v1alpha1.ConditionStalled); stall.Reason != "" && stall.Reason != conditionOf(before, v1alpha1.ConditionStalled).Reason {
		t.Warning(ctx, stall.Reason, stall.Message)
	}
}

// phaseOf takes the reason of Ready for the phase of a kind that has none.
func phaseOf(resource Resource) v1alpha1.SandboxPhase {
	if sandbox, ok := resource.(*v1alpha1.Sandbox); ok {
		return sandbox.Status.Phase
	}
	return cmp.Or(v1alpha1.SandboxPhase(conditionOf(resource, v1alpha1.ConditionReady).Reason), v1alpha1.PhasePending)
}

func isTransient(phase v1alpha1.SandboxPhase) bool {
	return phase == v1alpha1.PhaseProvisioning || phase == v1alpha1.PhaseStarting || phase == v1alpha1.PhaseStopping || phase == v1alpha1.PhaseStopped
}

func conditionOf(resource Resource, conditionType string) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(resource.Progress().Conditions, conditionType), &metav1.Condition{})
}
