// Package trail records what the operator does, so that a person on call can tell later what happened and why.
// Every change to a gateway or a runtime goes through Do.
package trail

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// The most that an Event's fields may hold.
const maxNote, maxAction = 1024, 128

// Trail is the log and the Events of one resource. It is safe to use after the pass has ended.
type Trail struct {
	recorder   events.EventRecorder
	regarding  corev1.ObjectReference
	remoteName string
}

// New returns the Trail of a resource of one of our kinds.
func New(recorder events.EventRecorder, kind string, resource metav1.Object, remoteName string) Trail {
	return Trail{recorder: recorder, remoteName: remoteName, regarding: corev1.ObjectReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: kind, Namespace: resource.GetNamespace(), Name: resource.GetName(),
		UID: resource.GetUID(), ResourceVersion: resource.GetResourceVersion(),
	}}
}

// Act is one change to a gateway or a runtime.
type Act struct {
	// Action says what is done, such as "stop the sandbox".
	Action string
	// Why is also the note of the Event.
	Why string
	// Reason is the Event's. A first create has none and is only logged, since an Event would cost it a third write.
	Reason  string
	Warning bool
}

// Update is an act that follows the spec, or with byHand one that undoes a change by hand.
func Update(action, why string, byHand bool) Act {
	if byHand {
		return Revert(action, why)
	}
	return Act{Action: action, Why: why, Reason: v1alpha1.EventUpdated}
}

// Revert is an act that undoes a change by hand.
func Revert(action, why string) Act {
	return Act{Action: action, Why: why, Reason: v1alpha1.EventDriftReverted, Warning: true}
}

// Do makes a change, and records that it was made or that it failed.
func (t Trail) Do(ctx context.Context, act Act, change func() error) error {
	err := change()
	t.Record(ctx, act, err)
	return err
}

// Record is Do for a change that has been tried already.
func (t Trail) Record(ctx context.Context, act Act, err error) {
	logger := log.FromContext(ctx).WithValues("remoteName", t.remoteName, "action", act.Action, "why", Printable(act.Why))
	switch {
	case err == nil:
		logger.Info("Acted")
		t.event(act.Warning, act.Reason, act.Action, act.Why)
	// The caller retries at once after a write that raced another, and reports one that goes on losing.
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
	default:
		logger.Info("Failed to act", "error", Printable(err.Error()))
		t.event(true, v1alpha1.EventActFailed, act.Action, fmt.Sprintf("Could not %s: %v", act.Action, err))
	}
}

// Event records news that is no act of ours. Without a reason it is only logged.
func (t Trail) Event(ctx context.Context, reason, message string) {
	t.news(ctx, false, reason, message)
}

// Warning records bad news.
func (t Trail) Warning(ctx context.Context, reason, message string) {
	t.news(ctx, true, reason, message)
}

// Failure gives an Event to an error that ends a pass. The controller logs it.
func (t Trail) Failure(err error) {
	t.event(true, v1alpha1.ReasonReconcileError, "Reconcile", err.Error())
}

func (t Trail) news(ctx context.Context, warning bool, reason, message string) {
	log.FromContext(ctx).Info(Printable(message), "remoteName", t.remoteName, "reason", reason)
	t.event(warning, reason, "Reconcile", message)
}

// event relies on the action to keep two acts of one pass apart: the recorder merges Events that differ only in their note.
func (t Trail) event(warning bool, reason, action, note string) {
	eventType := corev1.EventTypeNormal
	if warning {
		eventType = corev1.EventTypeWarning
	}
	if reason != "" {
		t.recorder.Eventf(&t.regarding, nil, eventType, reason, truncate(Printable(action), maxAction), "%s", Printable(note))
	}
}

// Printable makes text from a gateway or a workload safe for status, an Event and the terminal that shows them.
func Printable(text string) string {
	return truncate(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text), maxNote)
}

func truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-3], "") + "..."
}
