package sandbox

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/session"
)

// startPatience is how long a new Sandbox's first status waits for Ready, which saves most of them a write.
const startPatience = 5 * time.Second

// summarize is the only place where a Sandbox's phase and Ready are decided.
func (p *pass) summarize() {
	status := &p.sandbox.Status
	status.RemoteName, status.Sessions, status.Connections = p.remoteName(), nil, nil
	switch {
	case p.actual != nil:
		p.summarizeActual()
	case p.observed:
		p.summarizeAbsent()
	default:
		p.summarizeUnobserved()
	}
	if p.sandbox.Spec.Suspend {
		p.report.Note(v1alpha1.ConditionSuspended, v1alpha1.ReasonSuspended, "spec.suspend is set, so the operator changes nothing")
	}
	p.reportSetup()
	p.reportDrain()
	p.report.WriteTo(p.sandbox, p.now)

	// The checkpoint moves with every line of the log, so it only rides along.
	if p.actual != nil && p.reading.Checkpoint != nil && !equality.Semantic.DeepEqual(status, &p.stored.Status) {
		status.Tally = p.reading.Checkpoint
	}
}

func (p *pass) summarizeActual() {
	status := &p.sandbox.Status
	status.Phase = v1alpha1.SandboxPhase(p.actual.Phase)
	if count := p.counted(); count.Known {
		status.Sessions, status.Connections = &count.Sessions, &count.Connections
	}
	p.alarm.By(p.reading.PendingUntil)
	starting := p.actual.Phase == openshell.PhaseProvisioning
	first := len(p.stored.Status.Conditions) == 0 && (starting || !p.reading.PendingUntil.IsZero())
	// After our own restart, the watch has yet to replay the warning that status shows.
	replaying := starting && p.stored.Status.Phase == v1alpha1.PhaseProvisioning && p.reading.Trouble == nil
	if first || replaying {
		p.holdUntil = p.memory.seenAt.Add(startPatience)
	}

	if reason, message, healthy := p.health(); healthy {
		p.report.Set(v1alpha1.ConditionReady, metav1.ConditionTrue, reason, message)
	} else {
		obstacle := p.ailment()
		p.report.Set(v1alpha1.ConditionReady, metav1.ConditionFalse, obstacle.Reason, obstacle.Message)
		// Nobody has to mend a sandbox that is going.
		if p.sandbox.DeletionTimestamp == nil {
			p.report.Block(obstacle)
		}
	}
	p.reportUpdates()
}

// counted is the count to show. It stays as it was while a watch is being opened, so that a restart writes nothing.
func (p *pass) counted() session.Count {
	was := &p.stored.Status
	switch {
	case p.actual == nil:
		return session.Count{}
	case !p.reading.PendingUntil.IsZero() && was.ID == p.actual.ID && was.Sessions != nil && was.Connections != nil:
		return session.Count{Known: true, Sessions: *was.Sessions, Connections: *was.Connections}
	default:
		return p.reading.Count
	}
}

// health recognises the states in which a sandbox is as it should be.
func (p *pass) health() (reason, message string, healthy bool) {
	cause, stopWanted := p.stopWanted()
	switch {
	case p.running():
		return v1alpha1.ReasonRunning, "the sandbox is running", true
	case p.actual != nil && p.actual.Phase == openshell.PhaseCompleted && len(p.sandbox.Spec.Command) > 0:
		return v1alpha1.ReasonCompleted, "the command has ended with exit code 0", true
	case !stopWanted || p.actual != nil && p.actual.Phase != openshell.PhaseStopped:
		return "", "", false
	case cause == v1alpha1.DisruptionExpire:
		return v1alpha1.ReasonExpired, "spec.expireTime has passed; move or remove it to run the sandbox", true
	default:
		return v1alpha1.ReasonStopped, "spec.state is Stopped", true
	}
}

// ailment says why a sandbox that exists is not healthy.
func (p *pass) ailment() *loop.Obstacle {
	switch p.actual.Phase {
	case openshell.PhaseError, openshell.PhaseCompleted:
		return loop.Stalled(v1alpha1.ReasonSandboxFailed, "the sandbox has ended: %s. Its disk is kept. To replace it with a new, empty one: %s", p.cause(), p.recreateCommand())
	case openshell.PhaseStopping, openshell.PhaseSuspending:
		return loop.Waiting(v1alpha1.ReasonStopping, "the sandbox is stopping")
	case openshell.PhaseStopped:
		return loop.Waiting(v1alpha1.ReasonStopped, "the sandbox is stopped, though spec.state is Running")
	case openshell.PhaseSuspended:
		return loop.Stalled(v1alpha1.ReasonStopped, "the sandbox was suspended on the gateway; resume it there")
	case openshell.PhaseDeleting:
		p.alarm.By(p.now.Add(confirmInterval))
		return loop.Waiting(v1alpha1.ReasonDeleting, "the gateway is deleting the sandbox")
	}
	if trouble := p.reading.Trouble; trouble != nil && concernsImage(trouble) {
		return loop.Stalled(v1alpha1.ReasonImagePullFailed, "%s", trouble.Message)
	}
	return loop.Waiting(v1alpha1.ReasonProvisioning, "the sandbox is starting: %s", p.cause())
}

func concernsImage(trouble *openshell.PlatformEvent) bool {
	text := strings.ToLower(trouble.Reason + " " + trouble.Message)
	return strings.Contains(text, "image") && (strings.Contains(text, "pull") || strings.Contains(text, "invalid"))
}

// cause is the best explanation that the gateway and its platform give.
func (p *pass) cause() string {
	var cause string
	for _, condition := range p.actual.Conditions {
		if condition.Type == "Ready" && condition.Status != "True" {
			cause = cmp.Or(condition.Message, condition.Reason)
		}
	}
	if trouble := p.reading.Trouble; trouble != nil && p.actual.Phase != openshell.PhaseError && p.actual.Phase != openshell.PhaseCompleted {
		cause = trouble.Message
	}
	cause = cmp.Or(cause, "phase "+string(p.actual.Phase))
	if p.actual.ExitCode != nil {
		cause += fmt.Sprintf(" (exit code %d)", *p.actual.ExitCode)
	}
	return cause
}

func (p *pass) summarizeAbsent() {
	status := &p.sandbox.Status
	status.Phase, status.Tally = v1alpha1.PhasePending, nil
	if status.ID != "" {
		status.Phase = v1alpha1.PhaseMissing
	}
	if p.report.Obstacle() != nil {
		return
	}
	if reason, message, healthy := p.health(); healthy {
		p.report.Set(v1alpha1.ConditionReady, metav1.ConditionTrue, reason, message+", so no sandbox is created")
		return
	}
	p.recheck()
	p.report.Block(loop.Waiting(v1alpha1.ReasonSuspended, "the gateway has no such sandbox, and spec.suspend keeps it from being created"))
}

// summarizeUnobserved never says gone: the sandbox may be running behind a gateway that cannot be asked.
func (p *pass) summarizeUnobserved() {
	status := &p.sandbox.Status
	if p.gateway == nil && status.ID == "" {
		status.Phase = v1alpha1.PhasePending
		return
	}
	status.Phase = v1alpha1.PhaseUnknown
	obstacle := p.report.Obstacle()
	p.report.Set(v1alpha1.ConditionReady, metav1.ConditionUnknown, obstacle.Reason, obstacle.Message)
}
