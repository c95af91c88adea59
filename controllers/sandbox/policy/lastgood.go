package policy

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

// keepLastGood looks after a sandbox that is not getting its declared policy: it loses no egress to a revision that
// failed, and gains none by hand.
func (s *Syncer) keepLastGood(ctx context.Context, latest *openshell.PolicyRevision) error {
	switch sent := s.result.Status.Revision; {
	case latest.State == openshell.PolicyFailed:
		return s.restore(ctx, latest)
	case !s.reportsDrift() && sent != 0 && sent != int64(latest.Revision):
		return s.revert(ctx, latest)
	case latest.State == openshell.PolicyPending:
		s.pollLoad()
	}
	return nil
}

// restore replaces a revision that failed with the last one that loaded, or else with no rules at all.
func (s *Syncer) restore(ctx context.Context, failed *openshell.PolicyRevision) error {
	good := policy.ForUpdate(nil, s.Actual.Spec.Policy, failed.Policy, s.Client.Version().Dialect()).Policy
	replacement := "none has loaded yet, so the sandbox gets no network rule"
	if failed.Active != 0 {
		active, err := s.Client.PolicyRevision(ctx, s.Actual.Name, failed.Active)
		if err != nil {
			return err
		}
		good, replacement = active.Policy, fmt.Sprintf("revision %d is put back", failed.Active)
	}
	if len(policy.Drift(good, failed.Policy)) == 0 {
		return nil // the gateway ignores a policy that is sent twice
	}
	if record := s.result.Status; record.Revision == int64(failed.Revision) {
		record.Digest = ""
	}
	return s.send(ctx, trail.Act{
		Action: "restore the policy", Reason: v1alpha1.EventPolicyRestored, Warning: true,
		Why: fmt.Sprintf("Policy revision %d failed to load; %s. Cause: %s", failed.Revision, replacement, failed.LoadError),
	}, good)
}

// revert undoes a change by hand when the declared policy cannot say what should be there.
func (s *Syncer) revert(ctx context.Context, latest *openshell.PolicyRevision) error {
	sent, err := s.Client.PolicyRevision(ctx, s.Actual.Name, uint32(s.result.Status.Revision))
	if err != nil {
		return err
	}
	drift := policy.Drift(sent.Policy, latest.Policy)
	if len(drift) == 0 || sent.State == openshell.PolicyFailed {
		return nil
	}
	return s.send(ctx, trail.Revert("restore the policy", "The policy was changed by hand, and the last good one is put back: "+strings.Join(drift, ", ")), sent.Policy)
}

// Loaded returns the policy that a sandbox has, or last had. Unless first is set, it is nil if that is still its first.
func Loaded(ctx context.Context, client Client, actual *openshell.Sandbox, first bool) (*openshell.Policy, error) {
	latest, err := client.PolicyRevision(ctx, actual.Name, 0)
	if err == nil && latest.State == openshell.PolicyFailed && latest.Active != 0 {
		latest, err = client.PolicyRevision(ctx, actual.Name, latest.Active)
	}
	if errors.Is(err, openshell.ErrNotFound) {
		latest, err = &openshell.PolicyRevision{Policy: actual.Spec.Policy}, nil
	}
	if err != nil || latest.Revision <= 1 && !first {
		return nil, err
	}
	return latest.Policy, nil
}
