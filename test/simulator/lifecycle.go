package simulator

import (
	"strings"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

const (
	provisioning = v01pb.SandboxPhase_SANDBOX_PHASE_PROVISIONING
	ready        = v01pb.SandboxPhase_SANDBOX_PHASE_READY
	failed       = v01pb.SandboxPhase_SANDBOX_PHASE_ERROR
	deleting     = v01pb.SandboxPhase_SANDBOX_PHASE_DELETING
	stopping     = v01pb.SandboxPhase_SANDBOX_PHASE_STOPPING
	stopped      = v01pb.SandboxPhase_SANDBOX_PHASE_STOPPED
	starting     = v01pb.SandboxPhase_SANDBOX_PHASE_STARTING
	suspended    = v01pb.SandboxPhase_SANDBOX_PHASE_SUSPENDED
	completed    = v01pb.SandboxPhase_SANDBOX_PHASE_COMPLETED
)

const (
	reasonMainProcessFailed = "MainProcessFailed"
	policyFetchTimeout      = 15 * time.Second
)

// enum turns SANDBOX_RESTART_POLICY_ON_FAILURE, less its prefix, into OnFailure.
func enum(name, prefix string) string {
	var text strings.Builder
	for word := range strings.SplitSeq(strings.TrimPrefix(name, prefix), "_") {
		text.WriteString(word[:1] + strings.ToLower(word[1:]))
	}
	return text.String()
}

func phaseName(phase v01pb.SandboxPhase) string { return enum(phase.String(), "SANDBOX_PHASE_") }

// setPhase also calls off whatever was due in the phase before.
func (sb *sandbox) setPhase(phase v01pb.SandboxPhase, reason, message string) {
	sb.endPhase()
	sb.edit(func(record *v01pb.Sandbox) { record.Status.Phase = phase })
	sb.explain(reason, message)
}

func (sb *sandbox) endPhase() {
	close(sb.phaseEnded)
	sb.phaseEnded, sb.due = make(chan struct{}), false
}

// explain sets the Ready condition and tells the watchers.
func (sb *sandbox) explain(reason, message string) {
	condition := &commonpb.SandboxCondition{Type: "Ready", Status: "False", Reason: reason, Message: message}
	if sb.phase() == ready {
		condition.Status = "True"
	}
	sb.edit(func(record *v01pb.Sandbox) { record.Status.Conditions = []*commonpb.SandboxCondition{condition} })
	sb.publishStatus()
	sb.changed()
}

func (sb *sandbox) reason() string {
	for _, condition := range sb.record.GetStatus().GetConditions() {
		return condition.GetReason()
	}
	return ""
}

// later acts after a delay, unless the phase has changed by then.
func (g *gateway) later(sb *sandbox, delay time.Duration, act func()) {
	phase := sb.phaseEnded
	g.after(delay, func() {
		if sb.phaseEnded == phase {
			act()
		}
	})
}

// schedulePod returns the record as it is before the pod has started.
func (g *gateway) schedulePod(sb *sandbox, phase v01pb.SandboxPhase, backoff time.Duration) *v01pb.Sandbox {
	sb.run, sb.scheduled, sb.released = sb.run+1, false, false
	sb.setPhase(phase, "DependenciesNotReady", "Pod exists with phase: Pending")
	scheduled := sb.record
	g.awaitSupervisor(sb, backoff)
	return scheduled
}

func (g *gateway) awaitSupervisor(sb *sandbox, backoff time.Duration) {
	g.later(sb, backoff+g.options.StartDelay, func() {
		sb.due = true
		g.advance(sb)
	})
}

// advance makes a sandbox READY if it is due and nothing stands in the way.
func (g *gateway) advance(sb *sandbox) {
	if !sb.due || g.holdAll || g.held[sb.name()] || g.held[sb.key()] || g.clusterChanged != nil && !sb.scheduled {
		return
	}
	if g.down {
		g.missGateway(sb)
		return
	}
	if sb.running || g.startPod(sb) {
		g.connectSupervisor(sb)
		sb.setPhase(ready, "DependenciesReady", "Supervisor session connected")
	}
}

// missGateway plays a 0.0.x supervisor that starts while its gateway is away: it asks for its policy five times, and then ends.
func (g *gateway) missGateway(sb *sandbox) {
	if sb.running || !g.release.legacy || g.brokenImages[sb.spec().GetTemplate().GetImage()] {
		return
	}
	g.later(sb, policyFetchTimeout, func() {
		if g.down && !sb.running {
			sb.setPhase(failed, "PodFailed", "Pod failed")
		}
	})
}

func (g *gateway) stop(sb *sandbox) error {
	switch phase := sb.phase(); {
	case phase == stopping || phase == stopped:
		return nil
	case phase == failed && g.release.has(stopFromError) && g.options.StopLeavesError:
		g.endPod(sb)
		sb.released = true
		return nil
	case phase == ready, phase == completed, phase == failed && g.release.has(stopFromError):
		sb.setPhase(stopping, "Stopping", "Sandbox stop requested")
		g.later(sb, g.options.StopDelay, func() { g.finishStop(sb) })
		return nil
	default:
		return precondition("sandbox must be Ready to stop (current phase: %s)", phaseName(phase))
	}
}

func (g *gateway) finishStop(sb *sandbox) {
	g.endPod(sb)
	sb.setPhase(stopped, "Stopped", "Sandbox compute is stopped")
}

func (g *gateway) start(sb *sandbox) (*v01pb.Sandbox, error) {
	switch phase := sb.phase(); {
	case phase == starting || phase == ready:
		return sb.record, nil
	case phase == stopped, phase == completed, phase == failed && (sb.reason() == reasonMainProcessFailed || sb.released):
		g.endPod(sb)
		return g.schedulePod(sb, starting, 0), nil
	default:
		return nil, precondition("sandbox must be Stopped to start (current phase: %s)", phaseName(phase))
	}
}

func (g *gateway) beginDelete(sb *sandbox) {
	if sb.phase() == deleting {
		return
	}
	sb.setPhase(deleting, "Deleting", "Sandbox is being deleted")
	g.after(g.options.DeleteDelay, func() { g.forget(sb) })
	g.after(g.options.StopDelay, func() { g.destroyPod(sb) })
}

func (g *gateway) mainProcessEnded(sb *sandbox, code int32) {
	if phase := sb.phase(); !sb.running || phase != ready && phase != provisioning {
		return
	}
	if g.release.has(commandField) {
		sb.edit(func(record *v01pb.Sandbox) { record.Status.ExitCode = &code })
	}
	switch policy := sb.spec().GetRestartPolicy(); {
	case g.release.legacy:
		g.endPod(sb)
		sb.setPhase(failed, "MainProcessExited", "Canonical main process exited")
	case policy == v01pb.SandboxRestartPolicy_SANDBOX_RESTART_POLICY_ALWAYS,
		policy == v01pb.SandboxRestartPolicy_SANDBOX_RESTART_POLICY_ON_FAILURE && code != 0:
		g.restartMainProcess(sb)
	case code == 0:
		g.endPod(sb)
		sb.setPhase(completed, "MainProcessCompleted", "Main process exited successfully")
	default:
		g.endPod(sb)
		sb.setPhase(failed, reasonMainProcessFailed, "Main process exited with a failure")
	}
}

// restartMainProcess restarts at once the first time, and then backs off until a process lasts.
func (g *gateway) restartMainProcess(sb *sandbox) {
	if g.now().Sub(sb.started) >= 10*time.Second {
		sb.backoff = 0
	}
	wait := sb.backoff
	sb.backoff = min(max(2*wait, time.Second), 3*time.Minute)
	sb.edit(func(record *v01pb.Sandbox) { record.Status.RestartCount++ })
	g.endPod(sb)
	g.schedulePod(sb, starting, wait)
}

func (g *gateway) goDown() {
	g.down = true
	for _, sb := range g.sandboxes {
		sb.disconnect()
	}
}

func (g *gateway) comeUp() {
	g.down = false
	for _, sb := range g.sandboxes {
		sb.lines, sb.events = nil, nil
		if sb.phase() == ready {
			sb.setPhase(provisioning, "SupervisorNotConnected", "Backend ready; waiting for supervisor session")
			g.awaitSupervisor(sb, 0)
		} else {
			g.advance(sb)
		}
	}
}
