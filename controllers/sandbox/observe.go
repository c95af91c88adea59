package sandbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

// observe reads the real sandbox. If another has its name, the result is a Conflict.
func (p *pass) observe(ctx context.Context) error {
	cluster, err := p.Cluster.ID(ctx)
	if err != nil {
		return err
	}
	p.claim = ownership.Claim{Cluster: cluster, Resource: p.sandbox, RecordedID: p.sandbox.Status.ID, AdoptID: adoptID(p.sandbox)}

	p.observed, p.actual = false, nil
	found, err := p.remote.GetSandbox(ctx, p.remoteName())
	if errors.Is(err, openshell.ErrNotFound) {
		p.observed = true
		p.memory.unfollow()
		return nil
	} else if err != nil {
		return err
	}

	disproof := p.claim.Prove(ownership.Remote{ID: found.ID, Labels: found.Labels, Annotations: found.Annotations})
	if disproof == nil {
		if disproof, err = p.rival(ctx, found); err != nil {
			return err
		}
	}
	p.observed = true
	if disproof != nil {
		p.memory.unfollow()
		p.recheck()
		return p.conflict(found, disproof)
	}
	p.own(found)
	return nil
}

func (p *pass) conflict(found *openshell.Sandbox, why error) error {
	fix := "Delete it, or create this Sandbox with another remoteName"
	if owner := found.Labels[ownership.OwnerLabel]; owner == "" && adoptID(p.sandbox) != found.ID ||
		owner == ownership.Owner(p.sandbox) && found.Labels[ownership.ClusterLabel] == p.claim.Cluster {
		fix = fmt.Sprintf("To take it over, set spec.adopt.id to %q", found.ID)
	}
	return loop.Stalled(v1alpha1.ReasonConflict, "sandbox %q on the gateway is left alone, because %v. %s", found.Name, why, fix)
}

// own records that a real sandbox is this resource's, and follows it.
func (p *pass) own(actual *openshell.Sandbox) {
	p.actual = actual
	status, memory := &p.sandbox.Status, p.memory
	if status.ID != actual.ID {
		if status.ID != "" && memory.followed != actual.ID && actual.Annotations[ownership.ReplacesAnnotation] == status.ID {
			_, message := recreation(actual)
			p.store.Warn(p.sandbox, v1alpha1.EventRecreated, message)
		}
		if status.ID != "" {
			status.Drain = nil
		}
		status.ID, status.Tally = actual.ID, nil
	}

	if !memory.follower.Follows(p.remote, actual.Ref) {
		checkpoint := status.Tally
		if memory.followed == actual.ID {
			checkpoint = memory.follower.Read().Checkpoint
		} else {
			memory.followed, memory.seenAt = actual.ID, p.now
		}
		memory.unfollow()
		memory.follower = p.hub.Follow(p.lifetime, p.remote, actual.Ref, checkpoint, p.wake())
	}
	p.reading = memory.follower.Read()
}

// running reports whether an exec would work.
func (p *pass) running() bool { return p.actual != nil && p.actual.Phase == openshell.PhaseReady }

func (p *pass) remoteName() string { return ownership.SandboxName(p.sandbox) }
