package gateway

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/workload"
)

// drainSlack lets a Sandbox whose notice went out late keep its whole grace period.
const drainSlack = time.Minute

// roll restarts a gateway that runs with an old revision, once its sandboxes have drained.
func (p *pass) roll(ctx context.Context) error {
	r, status := p.runtime, &p.gateway.Status
	switch {
	case r.pod != nil && r.pod.DeletionTimestamp != nil:
		// Clearing the rollout now would tell the terminals that it was called off.
		return nil
	case r.pod == nil || r.revision == "":
		status.Rollout = nil
		return nil
	}
	statefulSet, err := find[appsv1.StatefulSet](ctx, r, r.key(workload.Name))
	if statefulSet == nil {
		return err
	}

	outdated := r.pod.Annotations[workload.RevisionAnnotation] != r.revision
	switch {
	case !r.serving():
		// There is no session to lose, so any difference from the template is worth a try.
		if !outdated && r.pod.Labels[appsv1.StatefulSetRevisionLabel] == statefulSet.Status.UpdateRevision {
			status.Rollout = nil
			return nil
		}
	case !outdated || p.gateway.DeletionTimestamp != nil:
		status.Rollout = nil
		return nil
	default:
		if err := p.awaitDrain(ctx); err != nil {
			return err
		}
	}

	// Until its controller has seen the new template, the old pod would come back.
	if statefulSet.Status.ObservedGeneration < statefulSet.Generation {
		return loop.Waiting(v1alpha1.ReasonRollingOut, "restarting the gateway")
	}
	if err := r.objects.Delete(ctx, r.pod); err != nil {
		return err
	}
	p.store.Tell(p.gateway, v1alpha1.EventRestarted, "Restarted the gateway for a change to its spec")
	return loop.Waiting(v1alpha1.ReasonRollingOut, "restarting the gateway")
}

// awaitDrain announces the rollout, which makes each Sandbox drain, and returns nil once nothing holds it.
func (p *pass) awaitDrain(ctx context.Context) error {
	status, drain := &p.gateway.Status, p.gateway.Spec.Drain
	if status.Rollout == nil || status.Rollout.Revision != p.runtime.revision {
		status.Rollout = &v1alpha1.Rollout{Revision: p.runtime.revision, StartTime: metav1.NewTime(p.now).Rfc3339Copy()}
	}
	if v1alpha1.SkipsDrain(p.gateway) {
		return nil
	}

	var holding int
	for i := range p.sandboxes {
		if !p.sandboxes[i].DrainedFor(*status.Rollout) {
			holding++
		}
	}
	// Each Sandbox keeps its own deadline. This one is for those that cannot, as when the operator cannot log in.
	if deadline := status.Rollout.StartTime.Add(drain.MaxTimeout.Duration + drainSlack); holding > 0 && p.now.Before(deadline) {
		return p.holdRollout(deadline, loop.Count(holding, "Sandbox", "Sandboxes")+" to drain")
	}
	// Sandboxes without a resource are not ours to watch or to warn. Unknown is busy.
	if deadline := status.Rollout.StartTime.Add(min(drain.Timeout.Duration, drain.MaxTimeout.Duration)); p.now.Before(deadline) {
		if others := p.otherSandboxes(ctx); others != "" {
			return p.holdRollout(deadline, others)
		}
	}
	return nil
}

// otherSandboxes describes the running sandboxes that no Sandbox of this Gateway stands for, if there may be any.
func (p *pass) otherSandboxes(ctx context.Context) string {
	all, err := p.listEveryWorkspace(ctx)
	if err != nil {
		return "sandboxes that cannot be listed"
	}
	ours := map[string]bool{}
	for i := range p.sandboxes {
		ours[p.sandboxes[i].Status.ID] = true
	}
	others := slices.DeleteFunc(all, func(sandbox openshell.Sandbox) bool {
		return ours[sandbox.ID] || sandbox.Phase == openshell.PhaseStopped || sandbox.Phase == openshell.PhaseSuspended
	})
	if len(others) == 0 {
		return ""
	}
	return fmt.Sprintf("%s made elsewhere, such as %s, whose sessions cannot be counted", loop.Count(len(others), "sandbox", "sandboxes"), firstName(others))
}

func (p *pass) holdRollout(deadline time.Time, waitingFor string) error {
	p.alarm.By(deadline)
	return loop.Waiting(v1alpha1.ReasonRollingOut, "a restart waits for %s, until %s at the latest; the annotation %s=true lets it go ahead now",
		waitingFor, deadline.UTC().Format(time.RFC3339), v1alpha1.SkipDrainAnnotation)
}
