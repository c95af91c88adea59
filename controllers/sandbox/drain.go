package sandbox

import (
	"fmt"
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/drain"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/metrics"
)

const (
	// checkingPatience is how long a drain waits for a proof of zero before it warns anyway.
	checkingPatience = 20 * time.Second
	// firstWordPatience is how long status may say nothing of a drain that has yet to warn or finish.
	firstWordPatience = 3 * time.Second
)

// drain returns nil when an act may go ahead, and otherwise the obstacle. Every disruptive act asks it, each pass.
func (p *pass) drain(reason v1alpha1.Disruption) error {
	record := p.recordFor(reason)
	if drain.Skipped(p.sandbox, p.gateway) {
		return p.complete(record, metrics.DrainSkipped)
	}

	p.collectNotice(record)
	timeout := drain.Timeout(p.sandbox, p.gateway)
	step, next := drain.Decide(p.sessions(), *record, timeout, p.now)
	switch step {
	case drain.Finish:
		return p.complete(record, metrics.DrainClean)
	case drain.Cut:
		if !record.Complete && !p.reading.Zero() {
			p.store.Warn(p.sandbox, v1alpha1.EventSessionsCut, "The grace period is over, with "+p.describeSessions()+" still open")
		}
		return p.complete(record, metrics.DrainDeadline)
	case drain.Warn, drain.Remind:
		p.warn(record, step, timeout)
	case drain.Wait:
		p.alarm.By(next)
		if p.running() {
			p.warnAgain(record, timeout)
			p.alarm.By(p.memory.follower.Verify())
		}
	}

	record.Complete = false
	if record.StartTime == nil {
		p.holdUntil = p.memory.drainSince.Add(firstWordPatience)
	}
	waitingFor, message := p.describeDrain(record)
	return loop.Waiting(waitingFor, "%s", message)
}

// drainForRollout answers the Gateway, which waits for every Sandbox before it restarts.
func (p *pass) drainForRollout() {
	record := p.recordFor(v1alpha1.DisruptionGatewayRollout)
	// A finished drain stays so until somebody connects, however long the others take.
	if p.actual == nil || record.Complete && p.reading.Sessions == 0 {
		record.Complete = true
		return
	}
	_ = p.drain(v1alpha1.DisruptionGatewayRollout) // it holds the Gateway back, and not this Sandbox
}

// recordFor returns the record of the drain. Another act gets a new notice and a new grace period.
func (p *pass) recordFor(reason v1alpha1.Disruption) *v1alpha1.DrainStatus {
	p.draining = true
	want := &v1alpha1.DrainStatus{Reason: reason}
	if reason == v1alpha1.DisruptionGatewayRollout {
		want.Revision = p.gateway.Status.Rollout.Revision
	}
	status := &p.sandbox.Status
	if status.Drain == nil || !sameAct(status.Drain.Reason, reason) {
		status.Drain, p.memory.drainSince = want, time.Time{}
	}
	status.Drain.Reason, status.Drain.Revision = want.Reason, want.Revision
	if p.memory.drainSince.IsZero() {
		p.memory.drainSince = p.now
	}
	return status.Drain
}

func sameAct(a, b v1alpha1.Disruption) bool {
	act := func(reason v1alpha1.Disruption) v1alpha1.Disruption {
		switch reason {
		case v1alpha1.DisruptionGatewayDelete:
			return v1alpha1.DisruptionDelete
		case v1alpha1.DisruptionExpire:
			return v1alpha1.DisruptionStop
		default:
			return reason
		}
	}
	return act(a) == act(b)
}

func (p *pass) sessions() drain.Sessions {
	reading := p.reading
	patientUntil := p.memory.drainSince.Add(checkingPatience)
	switch {
	// Nobody can connect to a sandbox that is not running, and it cannot be probed.
	case reading.Zero() && (reading.Quiet || !p.running()):
		return drain.None
	case reading.Sessions > 0:
		return drain.Open
	case (reading.Zero() || !reading.PendingUntil.IsZero()) && p.now.Before(patientUntil):
		p.alarm.By(patientUntil)
		return drain.Checking
	default:
		return drain.Unknown
	}
}

func (p *pass) complete(record *v1alpha1.DrainStatus, outcome string) error {
	if !record.Complete {
		record.Complete = true
		metrics.Drains.WithLabelValues(outcome).Inc()
	}
	return nil
}

// reportDrain sets the Draining condition.
func (p *pass) reportDrain() {
	if record := p.sandbox.Status.Drain; record != nil && (p.draining || !p.observed) {
		reason, message := p.describeDrain(record)
		p.report.Note(v1alpha1.ConditionDraining, reason, message)
	}
}

func (p *pass) describeDrain(record *v1alpha1.DrainStatus) (reason, message string) {
	if record.Complete {
		return v1alpha1.ReasonDrained, fmt.Sprintf("%s no longer waits for sessions", record.Reason)
	}
	reason, message = v1alpha1.ReasonSessionsUnknown, fmt.Sprintf("%s waits for %s to close", record.Reason, p.describeSessions())
	if p.counted().Sessions > 0 {
		reason = v1alpha1.ReasonSessionsOpen
	}
	if record.Deadline != nil {
		message += ", until " + record.Deadline.UTC().Format(time.RFC3339)
	}
	switch record.Notice {
	case v1alpha1.NoticeFailed:
		message += "; the notice to its terminals failed"
	case v1alpha1.NoticeDisabled:
		message += "; its terminals are not set up for notices"
	}
	return reason, message
}

func (p *pass) describeSessions() string {
	if sessions := p.counted().Sessions; sessions > 0 {
		return loop.Count(sessions, "session", "sessions")
	}
	return "an unknown number of sessions"
}
