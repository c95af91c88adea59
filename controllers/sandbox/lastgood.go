package sandbox

import (
	"context"
	"fmt"
	"strings"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
)

// keepLastGood looks after a sandbox that is not getting its declared policy: it loses no egress to a revision that
// failed, and gains none by hand.
func (p *pass) keepLastGood(ctx context.Context, latest *openshell.PolicyRevision) error {
	record := p.sandbox.Status.Policy
	switch {
	case latest.State == openshell.PolicyFailed:
		return p.restorePolicy(ctx, latest)
	case !p.reportsDrift() && record.Revision != 0 && record.Revision != int64(latest.Revision):
		return p.revertPolicy(ctx, latest)
	case latest.State == openshell.PolicyPending:
		p.pollLoad()
	}
	return nil
}

// restorePolicy replaces a revision that failed with the last one that loaded, or else with no rules at all.
func (p *pass) restorePolicy(ctx context.Context, failed *openshell.PolicyRevision) error {
	good := policy.ForUpdate(nil, p.actual.Spec.Policy, failed.Policy, p.remote.Version().Dialect()).Policy
	replacement := "none has loaded yet, so the sandbox gets no network rule"
	if failed.Active != 0 {
		active, err := p.remote.PolicyRevision(ctx, p.actual.Name, failed.Active)
		if err != nil {
			return err
		}
		good, replacement = active.Policy, fmt.Sprintf("revision %d is put back", failed.Active)
	}
	if len(policy.Drift(good, failed.Policy)) == 0 {
		return nil // the gateway ignores a policy that is sent twice
	}

	record := p.sandbox.Status.Policy
	if record.Revision == int64(failed.Revision) {
		record.Digest = ""
	}
	if err := p.saveSetup(ctx); err != nil {
		return err
	}
	if err := p.sendPolicy(ctx, good); err != nil {
		return err
	}
	p.store.Warn(p.sandbox, v1alpha1.EventPolicyRestored, fmt.Sprintf("Policy revision %d failed to load; %s. Cause: %s", failed.Revision, replacement, failed.LoadError))
	return nil
}

// revertPolicy undoes a change by hand when the declared policy cannot say what should be there.
func (p *pass) revertPolicy(ctx context.Context, latest *openshell.PolicyRevision) error {
	sent, err := p.remote.PolicyRevision(ctx, p.actual.Name, uint32(p.sandbox.Status.Policy.Revision))
	if err != nil {
		return err
	}
	drift := policy.Drift(sent.Policy, latest.Policy)
	if len(drift) == 0 || sent.State == openshell.PolicyFailed {
		return nil
	}
	if err := p.sendPolicy(ctx, sent.Policy); err != nil {
		return err
	}
	p.noteRevert("The policy was changed by hand, and the last good one is put back: " + strings.Join(drift, ", "))
	return nil
}
