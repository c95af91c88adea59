package loop

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// maxMessage is the most that an Event's note may hold.
const maxMessage = 1024

// Obstacle is something outside the operator that holds a resource back. It is an error, so that it can be returned
// from any depth, but it is reported in status and not logged.
type Obstacle struct {
	Reason, Message string
	// Stalled means that a person has to act.
	Stalled bool
}

func (o *Obstacle) Error() string { return o.Message }

// Waiting is an obstacle that should pass by itself.
func Waiting(reason, format string, args ...any) *Obstacle {
	return &Obstacle{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Stalled is an obstacle that a person has to remove. Its message says how.
func Stalled(reason, format string, args ...any) *Obstacle {
	return &Obstacle{Reason: reason, Message: fmt.Sprintf(format, args...), Stalled: true}
}

// Report collects what one pass finds. Its conditions replace all earlier ones, so none can go stale.
type Report struct {
	conditions []metav1.Condition
	obstacle   *Obstacle
}

// Set records a condition.
func (r *Report) Set(conditionType string, status metav1.ConditionStatus, reason, message string) {
	meta.SetStatusCondition(&r.conditions, metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: Printable(message)})
}

// Note records a condition that is present only while it is true.
func (r *Report) Note(conditionType, reason, message string) {
	r.Set(conditionType, metav1.ConditionTrue, reason, message)
}

// Block records an obstacle, if there is one. The first is reported, unless a later one needs a person.
func (r *Report) Block(obstacle *Obstacle) {
	if obstacle != nil && (r.obstacle == nil || obstacle.Stalled && !r.obstacle.Stalled) {
		r.obstacle = obstacle
	}
}

// Obstacle returns the obstacle that will be reported, or nil.
func (r *Report) Obstacle() *Obstacle { return r.obstacle }

// WriteTo puts the report in a resource's status. A pass that did not get as far as Ready is not ready.
func (r *Report) WriteTo(object Resource, now time.Time) {
	if o := r.obstacle; o != nil {
		if meta.FindStatusCondition(r.conditions, v1alpha1.ConditionReady) == nil {
			r.Set(v1alpha1.ConditionReady, metav1.ConditionFalse, o.Reason, o.Message)
		}
		if o.Stalled {
			r.Note(v1alpha1.ConditionStalled, o.Reason, o.Message)
		} else {
			r.Note(v1alpha1.ConditionReconciling, o.Reason, o.Message)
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

// Printable makes text from a gateway or a workload safe for status, an Event and the terminal that shows them.
func Printable(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
	if len(text) > maxMessage {
		text = strings.ToValidUTF8(text[:maxMessage-3], "") + "..."
	}
	return text
}

// Count spells a number with its noun, such as "1 session" or "2 sandboxes".
func Count[N int | int32](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
