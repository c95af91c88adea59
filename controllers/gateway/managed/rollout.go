package managed

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/drain"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/trail"
	"github.com/openshell-operator/openshell-operator/internal/workload"
)

// ErrRestarting is the state of a gateway whose pod is about to be replaced.
var ErrRestarting = loop.Waiting(v1alpha1.ReasonRollingOut, "restarting the gateway")

// Rollout returns the next status.rollout, given the revision that the StatefulSet has, or an empty one if the spec
// could not be applied. Publishing it makes each Sandbox drain.
func (r *Runtime) Rollout(revision string) *v1alpha1.Rollout {
	stored := r.gateway.Status.Rollout.DeepCopy()
	switch {
	// Clearing the rollout now would tell the terminals that it was called off.
	case r.pod != nil && r.pod.DeletionTimestamp != nil:
		return stored
	case revision == "" || !r.Serving() || !r.outdated(revision) || r.gateway.DeletionTimestamp != nil:
		return nil
	case stored != nil && stored.Revision == revision:
		return stored
	default:
		return &v1alpha1.Rollout{Revision: revision, StartTime: metav1.NewTime(r.now).Rfc3339Copy(), CheckTime: r.checkTime()}
	}
}

func (r *Runtime) outdated(revision string) bool {
	return r.pod.Annotations[workload.RevisionAnnotation] != revision
}

func (r *Runtime) checkTime() *metav1.Time { return new(metav1.NewTime(drain.WholeSecond(r.now))) }

// Restarter restarts a gateway that runs with an old revision, once nothing holds that back.
type Restarter struct {
	Runtime *Runtime
	Live    client.Reader
	Trail   trail.Trail
	// Sandboxes are the Gateway's, from the cache.
	Sandboxes []v1alpha1.Sandbox
}

// Restart takes the State that has been published, and returns it as it stands afterwards.
func (s Restarter) Restart(ctx context.Context, revision string, state connection.State) (connection.State, error) {
	r := s.Runtime
	if r.pod == nil || r.pod.DeletionTimestamp != nil || revision == "" {
		return state, nil
	}
	statefulSet, err := find[appsv1.StatefulSet](ctx, r, r.key(workload.Name))
	switch {
	case statefulSet == nil:
		return state, err
	case r.Serving() && state.Rollout == nil:
		return state, nil
	// A gateway that does not serve has no session to lose, so any difference from the template is worth a try.
	case !r.Serving() && !r.outdated(revision) && r.pod.Labels[appsv1.StatefulSetRevisionLabel] == statefulSet.Status.UpdateRevision:
		return state, nil
	case r.Serving():
		if state.Rollout, err = s.awaitTurn(ctx, state); err != nil {
			return state, err
		}
	}
	// Until its controller has seen the new template, the old pod would come back.
	if statefulSet.Status.ObservedGeneration < statefulSet.Generation {
		if state.Rollout != nil {
			state.Rollout.CheckTime = nil
		}
		return state, ErrRestarting
	}
	act := trail.Act{Action: "restart the gateway", Reason: v1alpha1.EventRestarted, Why: "Restarted the gateway for a change to its spec"}
	if err := s.Trail.Do(ctx, act, func() error { return r.objects.Delete(ctx, r.pod) }); err != nil {
		return state, err
	}
	return connection.State{Err: ErrRestarting, Rollout: state.Rollout}, ErrRestarting
}

// awaitTurn returns nil once the restart may go ahead, and either way the rollout with its next checkTime.
func (s Restarter) awaitTurn(ctx context.Context, state connection.State) (*v1alpha1.Rollout, error) {
	rollout := state.Rollout.DeepCopy()
	gate := restartGate{gateway: s.Runtime.gateway, rollout: rollout, state: state, now: s.Runtime.now}
	// Answers from before this connection was made vouch for nothing.
	if rollout.CheckTime != nil && rollout.CheckTime.Time.Before(state.Since) {
		rollout.CheckTime = nil
	}
	hold := gate.sandboxes(s.Sandboxes)
	if hold == nil {
		hold = gate.remote(ctx, s.Sandboxes)
	}
	// Proofs of zero go stale during a long wait, so every Sandbox is asked again once the restart is next.
	if hold != nil && hold.long {
		rollout.CheckTime = nil
	} else if hold == nil && rollout.CheckTime == nil {
		rollout.CheckTime = s.Runtime.checkTime()
		hold = gate.sandboxes(s.Sandboxes)
	}
	if hold != nil {
		return rollout, hold.err(gate.now)
	}

	// The cache may not show yet that somebody has connected.
	var live v1alpha1.SandboxList
	if err := s.Live.List(ctx, &live, client.InNamespace(gate.gateway.Namespace), client.MatchingFields{"spec.gatewayRef.name": gate.gateway.Name}); err != nil {
		return rollout, fmt.Errorf("listing Sandboxes: %w", err)
	}
	if hold = gate.sandboxes(live.Items); hold != nil {
		return rollout, hold.err(gate.now)
	}
	return rollout, nil
}
