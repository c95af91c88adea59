// Package drain decides when an act that cuts sessions may go ahead, and words the notice that precedes it.
package drain

import (
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// Sessions is what is known of a sandbox's sessions.
type Sessions int

// What can be known.
const (
	// Unknown is as busy as Open.
	Unknown Sessions = iota
	Open
	// Checking means that the answer is moments away.
	Checking
	// None is a count of zero that has been proven.
	None
)

// Step is what a drain does next.
type Step int

// The steps.
const (
	Wait Step = iota
	// Warn starts the grace period, or tells of a new deadline.
	Warn
	Remind
	// Finish and Cut both let the act go ahead: with nobody connected, or at the deadline.
	Finish
	Cut
)

// Decide returns the next step, and for Wait the time by which to decide again.
func Decide(sessions Sessions, record v1alpha1.DrainStatus, timeout time.Duration, now time.Time) (Step, time.Time) {
	switch {
	case sessions == None:
		return Finish, time.Time{}
	case record.StartTime == nil && sessions == Checking:
		return Wait, time.Time{}
	case record.StartTime == nil:
		return Warn, time.Time{}
	}

	deadline := Deadline(record.StartTime.Time, timeout)
	reminder := deadline.Add(-min(30*time.Second, timeout/4))
	switch {
	case !now.Before(deadline):
		return Cut, time.Time{}
	case record.Deadline == nil || !record.Deadline.Time.Equal(deadline):
		return Warn, time.Time{}
	case record.Reminded:
		return Wait, deadline
	case now.Before(reminder):
		return Wait, reminder
	default:
		return Remind, time.Time{}
	}
}

// Deadline is the end of a grace period.
func Deadline(start time.Time, timeout time.Duration) time.Time {
	return WholeSecond(start.Add(timeout))
}

// WholeSecond rounds up. Status keeps whole seconds, and rounding down would shorten the grace period.
func WholeSecond(t time.Time) time.Time { return t.Add(time.Second - 1).Truncate(time.Second) }

// Timeout is a Sandbox's grace period: its own, or else its Gateway's, and capped while the gateway itself has to go.
func Timeout(sandbox *v1alpha1.Sandbox, gateway *v1alpha1.Gateway) time.Duration {
	timeout := 5 * time.Minute
	if own := sandbox.Spec.Drain.Timeout; own != nil {
		timeout = own.Duration
	} else if inherited := gateway.Spec.Drain.Timeout; inherited != nil {
		timeout = inherited.Duration
	}
	if limit := gateway.Spec.Drain.MaxTimeout; limit != nil && (gateway.DeletionTimestamp != nil || gateway.Status.Rollout != nil) {
		timeout = min(timeout, limit.Duration)
	}
	return timeout
}

// Skipped reports whether a person has asked for this drain to be skipped.
func Skipped(sandbox *v1alpha1.Sandbox, gateway *v1alpha1.Gateway) bool {
	gatewayWaits := gateway.DeletionTimestamp != nil || gateway.Status.Rollout != nil
	return v1alpha1.SkipsDrain(sandbox) || gatewayWaits && v1alpha1.SkipsDrain(gateway)
}
