package sandbox

import (
	"cmp"
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/controllers/sandbox/providers"
	"github.com/openshell-operator/openshell-operator/internal/child"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

// settleTime is how long a sandbox is left to start before it is deleted. Sooner, 0.0.x can leak its pod.
const settleTime = 15 * time.Second

var featureStopEnded = openshell.Feature{Field: "stopping a sandbox that has ended", Since: "0.1.0"}

type action int

const (
	actNone action = iota
	actCreate
	actStart
	actStop
	actDelete
	// actRecreate deletes, and creates if the old sandbox has then gone.
	actRecreate
)

// step is the one thing that a pass does to the real sandbox.
type step struct {
	action action
	// cause asks for a drain, which the action waits for.
	cause v1alpha1.Disruption
	// recreation is the reason for which a new sandbox replaces an earlier one.
	recreation string
	// blocked says why the action, or the lack of one, is not all that the spec asks for.
	blocked   error
	requeueAt time.Time
}

// plan is pure.
func plan(sandbox *v1alpha1.Sandbox, seen observation, now time.Time) (next step) {
	stop := stopCause(sandbox, now)
	switch {
	case seen.conflict != nil:
		next.blocked = seen.conflict
	case sandbox.DeletionTimestamp != nil:
		return planDeletion(sandbox, seen, now)
	case sandbox.Spec.Suspend:
	case !seen.Exists():
		next = planCreation(sandbox, seen, stop != "")
	case stop != "":
		next = planStop(sandbox, seen, stop)
	default:
		next = planRunning(sandbox, seen, now)
	}
	// Until the replacement exists, only the drain's record shows that the old sandbox went on purpose.
	if drainedForRecreation(&sandbox.Status) && (!seen.Exists() || seen.is(openshell.PhaseDeleting)) {
		next.cause = v1alpha1.DisruptionRecreate
	}
	if expiry := sandbox.Spec.ExpireTime; expiry != nil && stop == "" {
		next.requeueAt = expiry.Time
	}
	return next
}

func planDeletion(sandbox *v1alpha1.Sandbox, seen observation, now time.Time) step {
	switch {
	case !seen.Exists():
		return step{}
	case sandbox.Spec.Suspend:
		return step{blocked: child.ErrSuspended}
	default:
		return whenDeletable(step{action: actDelete, cause: v1alpha1.DisruptionDelete}, seen, now)
	}
}

// whenDeletable keeps a delete back from a sandbox that is too young, or is going already.
func whenDeletable(next step, seen observation, now time.Time) step {
	// Either time alone could mislead: the gateway's clock may be wrong, and our memory starts at a restart.
	young := now.Before(seen.firstSeen.Add(settleTime)) && now.Before(seen.actual.Created.Add(settleTime))
	switch {
	case seen.is(openshell.PhaseDeleting):
		next.action, next.blocked = actNone, errDeleting
	case seen.is(openshell.PhaseProvisioning) && young:
		next.action = actNone
		next.blocked = loop.Polling(child.ConfirmInterval, v1alpha1.ReasonDeleting, "letting the new sandbox settle, so that its deletion leaves nothing behind")
	}
	return next
}

func planCreation(sandbox *v1alpha1.Sandbox, seen observation, stopped bool) step {
	status, name := &sandbox.Status, ownership.SandboxName(sandbox)
	next := step{action: actCreate}
	switch {
	case status.ID == "" && sandbox.Spec.Adopt != nil:
		return step{blocked: loop.Stalled(v1alpha1.ReasonNothingToAdopt,
			"the gateway has no sandbox %q to adopt; check remoteName and the Gateway's workspace, or remove spec.adopt to create one", name)}
	case status.ID == "":
	case recreationRequested(sandbox):
		next.recreation = v1alpha1.ReasonRequested
	case drainedForRecreation(status):
		next.recreation = v1alpha1.ReasonSpecChanged
	case sandbox.Spec.MissingPolicy == v1alpha1.MissingReport:
		return step{blocked: loop.Stalled(v1alpha1.ReasonSandboxMissing,
			"the gateway no longer has sandbox %q, and missingPolicy is Report. For a new, empty one: %s", name, recreateCommand(sandbox))}
	default:
		next.recreation = v1alpha1.ReasonSandboxMissing
	}

	switch {
	case stopped:
		return step{}
	case seen.setup.cannotCreate != nil:
		return step{blocked: seen.setup.cannotCreate}
	// Status has to stop showing the old sandbox first. That tells a new leader that a create may be in flight.
	case status.ID != "" && status.Phase != v1alpha1.PhaseMissing && !drainedForRecreation(status):
		return step{blocked: loop.Polling(time.Millisecond, v1alpha1.ReasonSandboxMissing, "the gateway no longer has sandbox %q, so a new, empty one is made", name)}
	default:
		return next
	}
}

func planRunning(sandbox *v1alpha1.Sandbox, seen observation, now time.Time) step {
	if reason := recreationReason(sandbox, seen); reason != "" {
		if seen.setup.cannotCreate == nil {
			return whenDeletable(step{action: actRecreate, cause: v1alpha1.DisruptionRecreate, recreation: reason}, seen, now)
		}
		// The old sandbox serves for as long as there can be no new one.
		next := planStart(seen)
		next.blocked = cmp.Or(next.blocked, seen.setup.cannotCreate)
		return next
	}
	// A restart asks only for the stop. Once stopped, the sandbox lacks nothing, and is started like any other.
	if restartWanted(sandbox) && seen.gatewayRestarting == nil {
		return planStop(sandbox, seen, v1alpha1.DisruptionRestart)
	}
	return planStart(seen)
}

func planStop(sandbox *v1alpha1.Sandbox, seen observation, cause v1alpha1.Disruption) step {
	if err := seen.version.Require(openshell.FeatureStop); err != nil {
		return step{blocked: err}
	}
	ended := seen.is(openshell.PhaseError) || seen.is(openshell.PhaseCompleted)
	switch {
	// A gateway's restart takes a sandbox out of Ready for a while, and must not renew its grace period.
	case seen.is(openshell.PhaseProvisioning) && sandbox.Status.Drain != nil && sandbox.Status.Drain.Reason == cause:
		return step{cause: cause}
	case !seen.running() && (!ended || !seen.version.Has(featureStopEnded)):
		return step{}
	case seen.stopErr != nil:
		return step{cause: cause, blocked: seen.stopErr}
	case seen.stopping:
		return step{cause: cause, blocked: errStopping}
	default:
		return step{action: actStop, cause: cause, blocked: errStopping}
	}
}

// planStart runs a sandbox that is stopped, whoever stopped it.
func planStart(seen observation) step {
	switch {
	case seen.stopping:
		return step{blocked: loop.Waiting(v1alpha1.ReasonStopping, "the sandbox is stopping, and will be started again")}
	// A stop writes no close lines, so the count has to see the sandbox stopped before it runs again.
	case !seen.is(openshell.PhaseStopped) || !seen.sessions.PendingUntil.IsZero():
		return step{}
	case seen.gatewayRestarting != nil:
		return step{blocked: seen.gatewayRestarting}
	default:
		return step{action: actStart}
	}
}

// stopCause says why the sandbox should not run. It is empty if it should.
func stopCause(sandbox *v1alpha1.Sandbox, now time.Time) v1alpha1.Disruption {
	switch spec := &sandbox.Spec; {
	case spec.State == v1alpha1.StateStopped:
		return v1alpha1.DisruptionStop
	case spec.ExpireTime != nil && !now.Before(spec.ExpireTime.Time):
		return v1alpha1.DisruptionExpire
	default:
		return ""
	}
}

func restartWanted(sandbox *v1alpha1.Sandbox) bool {
	return sandbox.Spec.KeyRotationPolicy == v1alpha1.KeyRotationRestart && len(providers.Attachments(sandbox.Status.Providers).Outdated()) > 0
}
