package sandbox

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/session"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

// observation is all that a pass knows beside the spec.
type observation struct {
	// answered is set once the gateway has. actual is then the real sandbox, or nil if none is ours.
	answered bool
	actual   *openshell.Sandbox
	// conflict is set if another sandbox has the name.
	conflict error
	version  openshell.Version
	// gatewayRestarting keeps any sandbox from starting.
	gatewayRestarting error

	// firstSeen is when this process first saw the sandbox.
	firstSeen time.Time
	sessions  session.Reading
	// count is the one to show.
	count session.Count
	// stopping is set while our call to stop it is under way, and stopErr once that has failed.
	stopping bool
	stopErr  error

	setup setup
}

// Exists implements child.Observation.
func (o observation) Exists() bool { return o.actual != nil }

func (o observation) is(phase openshell.Phase) bool { return o.Exists() && o.actual.Phase == phase }

// running reports whether an exec would work.
func (o observation) running() bool { return o.is(openshell.PhaseReady) }

// Observe implements child.Kind.
func (r *Reconciler) Observe(ctx context.Context, s *scope) (observation, error) {
	seen := observation{answered: true, version: s.Client.Version()}
	if s.Rollout != nil {
		seen.gatewayRestarting = loop.Waiting(v1alpha1.ReasonRollingOut,
			"Gateway %q is about to restart, which would end a sandbox that is starting; this one starts afterwards", s.Gateway.Name)
	}
	// This comes before the read, so that the read shows what the call did.
	seen.stopErr, _ = s.Memory.stop.Collect()
	seen.stopping = s.Memory.stop.Pending()

	found, err := s.Client.GetSandbox(ctx, ownership.SandboxName(s.Resource))
	if errors.Is(err, openshell.ErrNotFound) {
		s.Memory.unwatch()
		recallLastSandbox(s.Resource)
		return seen, nil
	}
	if err == nil {
		seen.conflict, err = r.prove(ctx, s.Claim(), s.Resource, found)
	}
	if err != nil {
		return observation{}, err
	}
	if seen.conflict != nil {
		s.Memory.unwatch()
		return seen, nil
	}
	if err := annotateLastSandbox(ctx, s, found.ID); err != nil {
		return observation{}, err
	}
	return follow(ctx, s, seen, found), nil
}

// follow records that a real sandbox is this resource's, watches it, and adds it to the observation.
func follow(ctx context.Context, s *scope, seen observation, actual *openshell.Sandbox) observation {
	status, m := &s.Resource.Status, s.Memory
	if m.ref != actual.Ref {
		if status.ID != "" && status.ID != actual.ID && actual.Annotations[ownership.ReplacesAnnotation] == status.ID {
			_, message := describeRecreation(actual)
			s.Trail.Warning(ctx, v1alpha1.EventRecreated, message)
		}
		m.unwatch()
		*m = memory{ref: actual.Ref, firstSeen: s.Now}
	}
	if status.ID != actual.ID {
		if status.ID != "" {
			status.Drain = nil
		}
		status.ID, status.Tally, status.SetupStatus = actual.ID, nil, v1alpha1.SetupStatus{}
	}

	if !m.follower.Follows(s.Sessions, actual.Ref) {
		checkpoint := status.Tally
		if m.unwatch(); m.follower != nil {
			checkpoint = m.follower.Read().Checkpoint
		}
		m.follower, m.drift = s.Sessions.Follow(actual.Ref, checkpoint, s.Wake), s.Drift
	}
	seen.actual, seen.firstSeen, seen.sessions = actual, m.firstSeen, m.follower.Read()

	// The count stays as it was while a watch is being opened, so that a restart of the operator writes nothing.
	seen.count = seen.sessions.Count
	if was := &s.Stored.Status; !seen.sessions.PendingUntil.IsZero() && was.ID == actual.ID && was.Sessions != nil && was.Connections != nil {
		seen.count = session.Count{Known: true, Sessions: *was.Sessions, Connections: *was.Connections}
	}
	return seen
}

// annotateLastSandbox keeps the id where a backup has it. It costs a write, so only missingPolicy Report gets it.
func annotateLastSandbox(ctx context.Context, s *scope, id string) error {
	if s.Resource.Spec.MissingPolicy != v1alpha1.MissingReport || s.Deleting() {
		return nil
	}
	return s.EditMetadata(ctx, func() {
		metav1.SetMetaDataAnnotation(&s.Resource.ObjectMeta, v1alpha1.LastSandboxAnnotation, lastSandboxPrefix(s.Resource)+id)
	})
}

// recallLastSandbox puts back the id that a restore has lost. A copy of the manifest under another name has no past.
func recallLastSandbox(sandbox *v1alpha1.Sandbox) {
	id, ours := strings.CutPrefix(sandbox.Annotations[v1alpha1.LastSandboxAnnotation], lastSandboxPrefix(sandbox))
	if ours && sandbox.Status.ID == "" && sandbox.Spec.MissingPolicy == v1alpha1.MissingReport {
		sandbox.Status.ID = trail.Printable(id)
	}
}

func lastSandboxPrefix(sandbox *v1alpha1.Sandbox) string {
	return fmt.Sprint(client.ObjectKeyFromObject(sandbox), "/")
}
