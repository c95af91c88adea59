package sandbox

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// readyReason recognises the states in which a sandbox is as it should be. The reason is empty for any other.
func readyReason(sandbox *v1alpha1.Sandbox, seen observation, now time.Time) (reason, message string) {
	switch stop := stopCause(sandbox, now); {
	case seen.running():
		return v1alpha1.ReasonRunning, "the sandbox is running"
	case seen.is(openshell.PhaseCompleted) && len(sandbox.Spec.Command) > 0:
		return v1alpha1.ReasonCompleted, "the command has ended with exit code 0"
	case stop == "" || seen.Exists() && !seen.is(openshell.PhaseStopped):
		return "", ""
	case stop == v1alpha1.DisruptionExpire:
		return v1alpha1.ReasonExpired, "spec.expireTime has passed; move or remove it to run the sandbox"
	default:
		return v1alpha1.ReasonStopped, "spec.state is Stopped"
	}
}

// notReadyReason says why a sandbox that exists is not as it should be.
func notReadyReason(sandbox *v1alpha1.Sandbox, seen observation) error {
	switch seen.actual.Phase {
	case openshell.PhaseError, openshell.PhaseCompleted:
		return loop.Stalled(v1alpha1.ReasonSandboxFailed, "the sandbox has ended: %s. Its disk is kept. To replace it with a new, empty one: %s", explainPhase(seen), recreateCommand(sandbox))
	case openshell.PhaseStopping, openshell.PhaseSuspending:
		return errStopping
	case openshell.PhaseStopped:
		return loop.Waiting(v1alpha1.ReasonStopped, "the sandbox is stopped, though spec.state is Running")
	case openshell.PhaseSuspended:
		return loop.Stalled(v1alpha1.ReasonStopped, "the sandbox was suspended on the gateway; resume it there")
	case openshell.PhaseDeleting:
		return errDeleting
	}
	if trouble := seen.sessions.Trouble; trouble != nil && concernsImage(trouble) {
		return loop.Stalled(v1alpha1.ReasonImagePullFailed, "%s", trouble.Message)
	}
	return loop.Waiting(v1alpha1.ReasonProvisioning, "the sandbox is starting: %s", explainPhase(seen))
}

func concernsImage(trouble *openshell.PlatformEvent) bool {
	text := strings.ToLower(trouble.Reason + " " + trouble.Message)
	return strings.Contains(text, "image") && (strings.Contains(text, "pull") || strings.Contains(text, "invalid"))
}

// explainPhase gives the best explanation that the gateway and its platform have.
func explainPhase(seen observation) (cause string) {
	for _, condition := range seen.actual.Conditions {
		if condition.Type == "Ready" && condition.Status != "True" {
			cause = cmp.Or(condition.Message, condition.Reason)
		}
	}
	if trouble := seen.sessions.Trouble; trouble != nil && seen.actual.Started() {
		cause = trouble.Message
	}
	cause = cmp.Or(cause, "phase "+string(seen.actual.Phase))
	if seen.actual.ExitCode != nil {
		cause += fmt.Sprintf(" (exit code %d)", *seen.actual.ExitCode)
	}
	return cause
}
