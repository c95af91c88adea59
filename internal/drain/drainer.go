package drain

import (
	"context"
	"fmt"
	"time"

	"k8s.io/utils/clock"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/metrics"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/session"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

const (
	// proofTimeout is how long a drain waits for a proof of zero before it warns anyway.
	proofTimeout = 20 * time.Second
	// silenceTimeout is how long status may say nothing of a drain that has yet to warn or finish.
	silenceTimeout = 3 * time.Second
)

// Prober runs the operator's own execs in a sandbox. A *session.Follower is one.
type Prober interface {
	Verify() (again time.Time)
	Run(script func() session.Script) error
}

// Target is the sandbox that a drain is about, as one pass sees it.
type Target struct {
	// Phase is empty if there is no sandbox.
	Phase    openshell.Phase
	Sessions session.Reading
	// BusyUntil, unless zero, is when its agent will have been quiet for long enough. Until then it holds a drain as a session does.
	BusyUntil time.Time
	// Hooked is set if its shells show notices.
	Hooked bool
	Prober Prober
	Trail  trail.Trail
	Clock  clock.PassiveClock
	// Wake is called when a notice has been sent.
	Wake func()
}

func (t Target) running() bool { return t.Phase == openshell.PhaseReady }

// Drainer runs the drains of one sandbox. All that matters after a restart is in the record.
type Drainer struct {
	sender noticeSender
	// since is when the present wait began.
	since time.Time
}

// Drain takes the drain a step further, and returns the next status.drain. Whatever asked for it may go ahead once that
// is Complete. The caller saves it before it calls again.
func (d *Drainer) Drain(ctx context.Context, stored *v1alpha1.DrainStatus, requests []Request, target Target, now time.Time) (*v1alpha1.DrainStatus, loop.Report) {
	var report loop.Report
	record := d.sender.collect(ctx, stored, target, now)
	// The record waits for a supervisor that is still finding a restarted gateway, so that its notice is taken back.
	if len(requests) == 0 && record != nil && record.Notice == v1alpha1.NoticeSent && target.Phase == openshell.PhaseProvisioning {
		return record, report
	}
	if d.since.IsZero() {
		d.since = now
	}
	sessions := d.classify(target, now)
	step := Step(record, requests, sessions, now)
	if report.RequeueBy(step.Next); len(requests) > 0 && now.Before(target.BusyUntil) {
		report.RequeueBy(target.BusyUntil)
	}

	if step.Probe && step.Notice != Warn && target.running() && !now.Before(target.BusyUntil) {
		report.RequeueBy(target.Prober.Verify())
	}
	switch {
	case !step.Probe:
		d.since = time.Time{}
	case sessions == Counting || sessions == Unproven:
		report.RequeueBy(d.since.Add(proofTimeout))
	}
	if step.Outcome != "" && target.Phase != "" {
		metrics.Drains.WithLabelValues(step.Outcome).Inc()
	}
	if step.Outcome == metrics.DrainDeadline && !target.Sessions.Zero() {
		target.Trail.Warning(ctx, v1alpha1.EventSessionsCut, "The grace period is over, with "+describeCount(target.Sessions.Count)+" still open")
	}
	if step.Notice == CallOff && target.running() {
		target.Trail.Event(ctx, v1alpha1.EventDrainCalledOff, "The drain is called off, because "+causes[record.Reason].act+" is no longer wanted")
	}

	next, again := d.sender.send(ctx, step, requests, stored != nil, target, now)
	report.RequeueBy(again)
	if stored == nil && next != nil && !next.Complete && !told(next) {
		report.DeferWriteUntil = d.since.Add(silenceTimeout)
	}
	return next, report
}

// Sending reports whether the terminals have yet to be told something that is worth waiting for.
func (d *Drainer) Sending() bool { return d.sender.busy() }

func (d *Drainer) classify(target Target, now time.Time) Sessions {
	reading, patient := target.Sessions, now.Before(d.since.Add(proofTimeout))
	switch {
	case target.Phase == "", target.Phase == openshell.PhaseDeleting:
		return None
	case target.running() && now.Before(target.BusyUntil):
		return Open
	// Nobody can connect to a sandbox that is not running, and it cannot be probed.
	case reading.Zero() && (reading.Quiet || !target.running()):
		return None
	case reading.Sessions > 0:
		return Open
	case reading.Zero() && patient:
		return Unproven
	case !reading.PendingUntil.IsZero() && patient:
		return Counting
	default:
		return Unknown
	}
}

// Describe returns the reason and the message of the Draining condition.
func Describe(sandbox *v1alpha1.Sandbox, count session.Count) (reason, message string) {
	status, record := &sandbox.Status, sandbox.Status.Drain
	act := causes[record.Reason].act
	if record.Complete {
		return v1alpha1.ReasonDrained, act + " no longer waits for sessions"
	}
	reason, message = v1alpha1.ReasonSessionsUnknown, fmt.Sprintf("%s waits for %s%s to close", act, describeCount(count), status.SessionUsers())
	if count.Sessions > 0 {
		reason = v1alpha1.ReasonSessionsOpen
	} else if period := sandbox.Spec.Drain.QuietPeriod; period != nil && count.Zero() {
		reason, message = v1alpha1.ReasonAgentBusy, fmt.Sprintf("%s waits for the agent to make no request for %s", act, period.Duration)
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

func describeCount(count session.Count) string {
	if count.Sessions > 0 {
		return loop.Count(count.Sessions, "session", "sessions")
	}
	return "an unknown number of sessions"
}
