package loop

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

// recheckInterval is the longest that a resource which is held back goes without another look.
const recheckInterval = 30 * time.Second

// Report is what a step returns beside its error: its conditions, what holds it back, and when to look again.
// The conditions of a pass replace all earlier ones, so none can go stale.
type Report struct {
	conditions   []metav1.Condition
	blocker      Blocker
	requeueAt    time.Time
	requeueAfter time.Duration

	// DeferWriteUntil puts off the status write, when the next news is moments away and would only replace it.
	DeferWriteUntil time.Time
}

// Set records a condition.
func (r *Report) Set(conditionType string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&r.conditions, metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: trail.Printable(message)})
}

// MarkTrue records a condition that is true.
func (r *Report) MarkTrue(conditionType, reason, message string) {
	r.Set(conditionType, metav1.ConditionTrue, reason, message)
}

// MarkSuspended records the Suspended condition, if spec.suspend is set.
func (r *Report) MarkSuspended(suspend bool) {
	if suspend {
		r.MarkTrue(v1alpha1.ConditionSuspended, v1alpha1.ReasonSuspended, "spec.suspend is set, so the operator changes nothing")
	}
}

// Block records an error, if there is one, as what holds the resource back. The first is reported, unless a later one
// needs a person. It returns the error only if that calls for a log line and a retry with back-off.
func (r *Report) Block(err error) error {
	if blocker, blocked := BlockerOf(err); blocked {
		r.block(blocker)
		return nil
	}
	if err != nil {
		r.block(Blocker{Reason: v1alpha1.ReasonReconcileError, Message: fmt.Sprintf("retrying after an error: %v", err)})
	}
	return err
}

func (r *Report) block(blocker Blocker) {
	r.RequeueAfter(recheckInterval)
	r.RequeueAfter(blocker.RetryAfter)
	if r.blocker.Reason == "" || blocker.Stalled && !r.blocker.Stalled {
		r.blocker = blocker
	}
}

// Blocker returns what will be reported as holding the resource back.
func (r *Report) Blocker() (Blocker, bool) { return r.blocker, r.blocker.Reason != "" }

// Err is Blocker as an error, or nil.
func (r *Report) Err() error {
	if blocker, blocked := r.Blocker(); blocked {
		return blocker.Err()
	}
	return nil
}

// RequeueBy asks for another pass no later than t, unless t is zero.
func (r *Report) RequeueBy(t time.Time) {
	if !t.IsZero() && (r.requeueAt.IsZero() || t.Before(r.requeueAt)) {
		r.requeueAt = t
	}
}

// RequeueAfter asks for another pass no later than d after this one has ended, unless d is zero.
func (r *Report) RequeueAfter(d time.Duration) {
	if d > 0 && (r.requeueAfter == 0 || d < r.requeueAfter) {
		r.requeueAfter = d
	}
}

// NextPass is when to look again after a pass that ends now, or zero.
func (r Report) NextPass(now time.Time) time.Time {
	if r.requeueAfter > 0 {
		r.RequeueBy(now.Add(r.requeueAfter))
	}
	return r.requeueAt
}

// Merge adds the report of a later step.
func (r *Report) Merge(other Report) {
	for _, condition := range other.conditions {
		meta.SetStatusCondition(&r.conditions, condition)
	}
	if blocker, blocked := other.Blocker(); blocked {
		r.block(blocker)
	}
	r.RequeueBy(other.requeueAt)
	r.RequeueAfter(other.requeueAfter)
	if other.DeferWriteUntil.After(r.DeferWriteUntil) {
		r.DeferWriteUntil = other.DeferWriteUntil
	}
}

// WriteTo puts the report in a resource's status. A pass that did not get as far as Ready is not ready.
func (r *Report) WriteTo(object Resource, now time.Time) {
	if blocker, blocked := r.Blocker(); blocked {
		if meta.FindStatusCondition(r.conditions, v1alpha1.ConditionReady) == nil {
			r.Set(v1alpha1.ConditionReady, metav1.ConditionFalse, blocker.Reason, blocker.Message)
		}
		if blocker.Stalled {
			r.MarkTrue(v1alpha1.ConditionStalled, blocker.Reason, blocker.Message)
		} else {
			r.MarkTrue(v1alpha1.ConditionReconciling, blocker.Reason, blocker.Message)
		}
	}

	progress := object.Progress()
	progress.ObservedGeneration = object.GetGeneration()
	progress.Conditions = slices.DeleteFunc(progress.Conditions, func(old metav1.Condition) bool {
		return meta.FindStatusCondition(r.conditions, old.Type) == nil
	})
	for _, condition := range r.conditions {
		condition.ObservedGeneration = object.GetGeneration()
		condition.LastTransitionTime = metav1.NewTime(now).Rfc3339Copy()
		meta.SetStatusCondition(&progress.Conditions, condition)
	}
}

// Count spells a number with its noun, such as "1 session" or "2 sandboxes".
func Count[N int | int32](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
