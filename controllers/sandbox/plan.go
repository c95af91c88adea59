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
	"github.com/openshell-operator/openshell-operator/internal/placement"
)

// settleTime is how long a sandbox is left to start before it is deleted. Sooner, 0.0.x can leak its pod.
const settleTime = 15 * time.Second

type action int

const (
	actNone action = iota
	actCreate
	actStart
	actStop
	actDelete
	// actReplace deletes, and creates if the old sandbox has then gone.
	actReplace
)

// step is the one thing that a pass does to the real sandbox.
type step struct {
	action action
	// cause asks for a drain, which the action waits for.
	cause v1alpha1.Disruption
	// replacement is set if a new sandbox takes an earlier one's place.
	replacement replacement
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
		next = planCreation(sandbox, seen, stop != "", now)
	case stop != "":
		next = planStop(sandbox, seen, stop)
	default:
		next = planRunning(sandbox, seen, now)
	}
	// Until the replacement exists, only the drain's record shows that the old sandbox went on purpose.
	if cause := drainedForReplacement(&sandbox.Status); cause != "" && (!seen.Exists() || seen.is(openshell.PhaseDeleting)) {
		next.cause = cause
	}
	if expiry := sandbox.Spec.ExpireTime; expiry != nil && stop == "" && (next.requeueAt.IsZero() || expiry.Time.Before(next.requeueAt)) {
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

func planCreation(sandbox *v1alpha1.Sandbox, seen observation, stopped bool, now time.Time) step {
	status, next := &sandbox.Status, step{action: actCreate}
	next.replacement, next.blocked = successorOf(sandbox, seen, now)
	switch {
	case next.blocked != nil:
		return step{blocked: next.blocked}
	case stopped:
		return step{}
	case seen.setup.cannotCreate != nil:
		return step{blocked: seen.setup.cannotCreate}
	// Status has to stop showing the old sandbox first. That tells a new leader that a create may be in flight.
	case status.ID != "" && status.Phase != v1alpha1.PhaseMissing && drainedForReplacement(status) == "":
		return step{blocked: loop.Polling(time.Millisecond, v1alpha1.ReasonSandboxMissing, "sandbox %q is gone, and is replaced by %s", ownership.SandboxName(sandbox), next.replacement)}
	default:
		return next
	}
}

// successorOf says how the next sandbox relates to one that is gone, or why there is no next one.
func successorOf(sandbox *v1alpha1.Sandbox, seen observation, now time.Time) (replacement, error) {
	status, name := &sandbox.Status, ownership.SandboxName(sandbox)
	drained, last := drainedForReplacement(status), openTermination(status)
	keep := seen.claim.Kept() && requested(sandbox, v1alpha1.RebuildAnnotation)
	switch {
	case requested(sandbox, v1alpha1.RecreateAnnotation) && !keep:
		return recreate(v1alpha1.ReasonRequested), nil
	case drained == v1alpha1.DisruptionRecreate && last != nil && last.ID == status.ID && !personActed(sandbox):
		return recreate(v1alpha1.ReasonHealed), nil
	case drained == v1alpha1.DisruptionRecreate:
		return recreate(v1alpha1.ReasonSpecChanged), nil
	case last != nil && last.Reason == v1alpha1.ReasonStartTimedOut:
		return successorOfTimeout(sandbox, seen, now)
	case seen.claim.Kept():
		return rebuild(seen.claim.Hold.Reason), nil
	case drained == v1alpha1.DisruptionRebuild:
		return replacement{}, errDiskMissing(sandbox)
	case status.ID == "" && sandbox.Spec.Adopt != nil:
		return replacement{}, loop.Stalled(v1alpha1.ReasonNothingToAdopt,
			"the gateway has no sandbox %q to adopt; check remoteName and the Gateway's workspace, or remove spec.adopt to create one", name)
	case status.ID == "":
		return replacement{}, nil
	case sandbox.Spec.MissingPolicy == v1alpha1.MissingReport:
		return replacement{}, loop.Stalled(v1alpha1.ReasonSandboxMissing,
			"the gateway no longer has sandbox %q, and missingPolicy is Report. For a new, empty one: %s", name, recreateCommand(sandbox))
	default:
		return recreate(v1alpha1.ReasonSandboxMissing), nil
	}
}

// successorOfTimeout tries a first start a few times, and then waits for an edit.
func successorOfTimeout(sandbox *v1alpha1.Sandbox, seen observation, now time.Time) (replacement, error) {
	last := sandbox.Status.LastTermination
	reports := sandbox.Spec.MissingPolicy == v1alpha1.MissingReport && !seen.claim.Kept()
	switch due := restartTime(sandbox); {
	case (last.Streak >= stallStreak || reports) && !personActed(sandbox):
		return replacement{}, loop.Stalled(last.Reason, "%s. Correct the spec, or try again with: %s", last.Message, restartCommand(sandbox, last))
	case now.Before(due):
		return replacement{}, loop.Polling(due.Sub(now), last.Reason, "%s. It is tried again at %s", last.Message, due.UTC().Format(time.RFC3339))
	case seen.claim.Kept():
		return rebuild(last.Reason), nil
	default:
		return recreate(last.Reason), nil
	}
}

func planRunning(sandbox *v1alpha1.Sandbox, seen observation, now time.Time) (next step) {
	replacement := replacementOf(sandbox, seen, now)
	switch {
	case replacement.wanted() && seen.setup.cannotCreate == nil:
		return whenDeletable(step{action: actReplace, cause: replacement.cause, replacement: replacement}, seen, now)
	// A move or a restart asks only for the stop. Once stopped, the sandbox is started like any other.
	case seen.eviction != nil && placement.CanMove(sandbox, seen.version):
		next = planStop(sandbox, seen, v1alpha1.DisruptionEvict)
	case seen.actual.Ended():
		next = planHealing(sandbox, seen, now)
	case restartRequested(sandbox) && seen.gatewayRestarting == nil && !seen.is(openshell.PhaseStopped):
		next = planStop(sandbox, seen, v1alpha1.DisruptionRestartRequest)
	case restartWanted(sandbox) && seen.gatewayRestarting == nil && !replacement.wanted():
		next = planStop(sandbox, seen, v1alpha1.DisruptionRestart)
	default:
		next = planStart(seen)
	}
	// The old sandbox serves for as long as there can be no new one.
	if replacement.wanted() {
		next.blocked = cmp.Or(next.blocked, seen.setup.cannotCreate)
	}
	return next
}

// planHealing runs a sandbox again under its id. A rebuild is a replacement like any other.
func planHealing(sandbox *v1alpha1.Sandbox, seen observation, now time.Time) step {
	switch cure := cureOf(sandbox, seen); {
	case cure == cureNone && restartRequested(sandbox) && termination(sandbox, seen) != nil:
		return step{blocked: loop.Stalled(v1alpha1.ReasonUnsupported, "OpenShell %s cannot start a sandbox that has ended, and only a managed Gateway can rebuild it. %s",
			seen.version, whereFilesAre(sandbox, seen))}
	case cure == cureNone:
		return step{}
	case now.Before(restartTime(sandbox)):
		return step{requeueAt: restartTime(sandbox)}
	case cure == cureRebuild:
		return step{}
	case seen.gatewayRestarting != nil:
		return step{blocked: seen.gatewayRestarting}
	case cure == cureStart || seen.stoppedEnded:
		return step{action: actStart}
	default:
		return planStop(sandbox, seen, v1alpha1.DisruptionRestartRequest)
	}
}

func planStop(sandbox *v1alpha1.Sandbox, seen observation, cause v1alpha1.Disruption) step {
	if err := seen.version.Require(openshell.FeatureStop); err != nil {
		return step{blocked: err}
	}
	stoppable := seen.is(openshell.PhaseCompleted) || seen.is(openshell.PhaseError) && seen.version.Has(openshell.FeatureStopFailed)
	switch {
	// A gateway's restart takes a sandbox out of Ready for a while, and must not renew its grace period.
	case seen.is(openshell.PhaseProvisioning) && sandbox.Status.Drain != nil && sandbox.Status.Drain.Reason == cause:
		return step{cause: cause}
	case !seen.running() && (!stoppable || seen.stoppedEnded):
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
