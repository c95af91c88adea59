package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

// recreatedAnnotation holds, on the real sandbox, the reason for which it replaced another.
const recreatedAnnotation = v1alpha1.Group + "/recreated"

// recreationWanted returns the reason to replace the real sandbox, if there is one.
func (p *pass) recreationWanted() string {
	switch {
	case p.recreationRequested():
		return v1alpha1.ReasonRequested
	case p.sandbox.Spec.UpdatePolicy == v1alpha1.UpdateRecreate && len(p.waitingFields()) > 0:
		return v1alpha1.ReasonSpecChanged
	default:
		return ""
	}
}

func (p *pass) recreationRequested() bool {
	id := p.sandbox.Status.ID
	return id != "" && p.sandbox.Annotations[v1alpha1.RecreateAnnotation] == id
}

// waitingFields names the edits that the real sandbox cannot take.
func (p *pass) waitingFields() []string {
	fields := changedFields(p.sandbox.Spec.Workload, p.actual)
	if len(p.setup.blocked) > 0 {
		fields = append(fields, "policy ("+strings.Join(p.setup.blocked, "; ")+")")
	}
	return fields
}

// recreate checks everything first, then drains, then deletes.
func (p *pass) recreate(ctx context.Context) error {
	if _, err := p.request(ctx); err != nil {
		return cmp.Or(p.start(ctx), err) // the old sandbox serves for as long as there can be no new one
	}
	if p.actual.Phase != openshell.PhaseDeleting {
		if err := p.drain(v1alpha1.DisruptionRecreate); err != nil {
			return err
		}
		// Only the saved record tells a later pass that the sandbox went on purpose.
		if !drainedForRecreation(&p.stored.Status) {
			p.alarm.By(p.now)
			return loop.Waiting(v1alpha1.ReasonDeleting, "about to delete the old sandbox")
		}
	}
	p.draining = true
	if err := p.delete(ctx); err != nil {
		return err
	}
	return p.create(ctx)
}

func drainedForRecreation(status *v1alpha1.SandboxStatus) bool {
	return status.Drain != nil && status.Drain.Reason == v1alpha1.DisruptionRecreate && status.Drain.Complete
}

func (p *pass) recreateCommand() string {
	return fmt.Sprintf("kubectl -n %s annotate --overwrite osbx %s %s=%s", p.key.Namespace, p.key.Name, v1alpha1.RecreateAnnotation, p.sandbox.Status.ID)
}

// reportUpdates says what waits for a recreation, and whether there has been one.
func (p *pass) reportUpdates() {
	if fields := p.waitingFields(); len(fields) > 0 {
		next := "To replace it with a new, empty one: " + p.recreateCommand()
		if p.recreationWanted() != "" {
			next = "It will be replaced by a new, empty one"
		}
		p.report.Note(v1alpha1.ConditionUpdateWaiting, v1alpha1.ReasonNeedsRecreation,
			fmt.Sprintf("%s cannot change on a live sandbox. %s", strings.Join(fields, ", "), next))
	}
	if reason, message := recreation(p.actual); reason != "" {
		p.report.Note(v1alpha1.ConditionRecreated, reason, message)
	}
}

// recreation says why a sandbox replaced another. The reason is empty if it did not.
func recreation(actual *openshell.Sandbox) (reason, message string) {
	reason = actual.Annotations[recreatedAnnotation]
	cause, known := map[string]string{
		v1alpha1.ReasonRequested:      "on request",
		v1alpha1.ReasonSpecChanged:    "after an edit to the spec",
		v1alpha1.ReasonSandboxMissing: "because the gateway no longer had it",
	}[reason]
	if !known {
		return "", ""
	}
	return reason, fmt.Sprintf("sandbox %s was replaced by a new, empty one at %s, %s",
		actual.Annotations[ownership.ReplacesAnnotation], actual.Created.UTC().Format(time.RFC3339), cause)
}
