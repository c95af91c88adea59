package sandbox

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
)

// A failed load fires no watch and cuts all egress, so a revision is polled until the sandbox has answered.
const loadInterval, startingLoadInterval = time.Second, 10 * time.Second

// syncPolicy keeps the sandbox to its declared policy, or failing that to the last good one.
func (p *pass) syncPolicy(ctx context.Context) error {
	status := &p.sandbox.Status
	if p.sandbox.Spec.Policy == nil && status.Policy == nil {
		return nil
	}
	status.Policy = cmp.Or(status.Policy, &v1alpha1.PolicyStatus{})
	err := p.enforcePolicy(ctx)
	if obstacle, explained := errors.AsType[*loop.Obstacle](p.explain(err)); explained {
		p.policyNotApplied(obstacle.Reason, obstacle.Message)
	} else if err != nil {
		p.report.Set(v1alpha1.ConditionPolicyApplied, metav1.ConditionUnknown, v1alpha1.ReasonReconcileError, err.Error())
	}
	return err
}

func (p *pass) enforcePolicy(ctx context.Context) error {
	latest, config, err := p.observePolicy(ctx)
	if err != nil {
		p.setup.unproven = err
		return err
	}
	p.setup.seen.globalPolicy = &config.GlobalPolicy

	file, err := p.readPolicy(ctx)
	if err == nil {
		err = p.applyPolicy(ctx, file, latest, config)
	}
	if obstacle, ok := errors.AsType[*loop.Obstacle](err); err == nil || ok && awaited(obstacle) {
		return err
	}
	p.setup.unproven, p.setup.blocked = err, nil
	// A call that got no answer may have sent the new policy, which must not then be taken for a change by hand.
	if config.GlobalPolicy || p.sandbox.Spec.Suspend || errors.Is(err, openshell.ErrUnreachable) {
		return err
	}
	return cmp.Or(p.keepLastGood(ctx, latest), err)
}

// awaited tells the obstacles that are no fault of the declared policy.
func awaited(obstacle *loop.Obstacle) bool {
	return obstacle.Reason == v1alpha1.ReasonPolicyPending || obstacle.Reason == v1alpha1.ReasonGlobalPolicy
}

func (p *pass) observePolicy(ctx context.Context) (latest *openshell.PolicyRevision, config openshell.SandboxConfig, err error) {
	latest, err = p.remote.PolicyRevision(ctx, p.actual.Name, 0)
	if errors.Is(err, openshell.ErrNotFound) {
		latest = &openshell.PolicyRevision{State: openshell.PolicyPending, Policy: p.actual.Spec.Policy}
	} else if err != nil {
		return nil, config, err
	}
	// 0.0.x calls the first revision loaded as soon as anybody has read it.
	if latest.State == openshell.PolicyLoaded && latest.Active == 0 && !p.running() {
		latest.State = openshell.PolicyPending
	}
	config, err = p.remote.SandboxConfig(ctx, p.actual.Ref)
	return latest, config, err
}

func (p *pass) applyPolicy(ctx context.Context, file policyFile, latest *openshell.PolicyRevision, config openshell.SandboxConfig) error {
	record := p.sandbox.Status.Policy
	plan := policy.ForUpdate(file.policy, p.actual.Spec.Policy, latest.Policy, p.remote.Version().Dialect())
	drift := policy.Drift(plan.Policy, latest.Policy)
	p.setup.blocked = plan.Blocked
	byHand := len(drift) > 0 && record.Digest == file.digest

	if len(drift) == 0 && latest.State == openshell.PolicyFailed {
		record.FailedFile, record.LoadError = file.textDigest, loop.Printable(latest.LoadError)
	} else if record.FailedFile != file.textDigest {
		record.FailedFile, record.LoadError = "", ""
	}
	switch {
	case record.FailedFile != "":
		return loop.Stalled(v1alpha1.ReasonPolicyLoadFailed, "the sandbox could not load this policy, which is not sent again until it is edited: %s", record.LoadError)
	case config.GlobalPolicy:
		return loop.Stalled(v1alpha1.ReasonGlobalPolicy, "a gateway-wide policy overrides this one; an administrator can remove it with: openshell policy delete --global")
	case len(drift) == 0:
		record.Digest, record.Revision = file.digest, int64(latest.Revision)
		return p.awaitLoad(latest.State)
	case p.sandbox.Spec.Suspend:
		p.policyNotApplied(v1alpha1.ReasonSuspended, "spec.suspend keeps the policy as it is: "+strings.Join(drift, ", "))
		return nil
	case byHand && p.reportsDrift():
		p.policyNotApplied(v1alpha1.ReasonPolicyDrifted, "changed by hand, and left so because driftPolicy is Report: "+strings.Join(drift, ", "))
		return p.keepLastGood(ctx, latest)
	}

	if err := p.saveSetup(ctx); err != nil {
		return err
	}
	if err := p.sendPolicy(ctx, plan.Policy); err != nil {
		return err
	}
	// Paths act at the next start, and once they are sent nothing shows that they are new.
	record.PathsChanged = record.PathsChanged || plan.NeedsRestart && p.started()
	if record.Digest = file.digest; byHand {
		p.noteRevert("The policy was changed by hand, and is put back: " + strings.Join(drift, ", "))
	}
	return p.awaitLoad(openshell.PolicyPending)
}

func (p *pass) sendPolicy(ctx context.Context, whole *openshell.Policy) error {
	revision, err := p.remote.SetPolicy(ctx, p.actual.Name, whole)
	if err == nil {
		p.sandbox.Status.Policy.Revision = int64(revision)
		p.pollLoad()
	}
	return err
}

// awaitLoad reports on a revision that is as declared.
func (p *pass) awaitLoad(state openshell.PolicyState) error {
	switch {
	case state == openshell.PolicyLoaded && p.sandbox.Spec.Policy == nil:
		p.sandbox.Status.Policy, p.setup.seen.globalPolicy = nil, nil
	case state == openshell.PolicyLoaded:
		p.report.Set(v1alpha1.ConditionPolicyApplied, metav1.ConditionTrue, v1alpha1.ReasonPolicyLoaded, "the sandbox has loaded the declared policy")
	case p.running():
		p.pollLoad()
		pending := loop.Waiting(v1alpha1.ReasonPolicyPending, "the sandbox has yet to load the policy")
		// A person who asks for a recreation may be doing so because the sandbox no longer answers.
		if !p.recreationRequested() {
			p.setup.unproven = cmp.Or(p.setup.unproven, error(pending))
		}
		return pending
	default:
		p.pollLoad()
		p.policyNotApplied(v1alpha1.ReasonPolicyPending, "the sandbox loads the policy when it starts")
	}
	return nil
}

func (p *pass) pollLoad() {
	switch p.actual.Phase {
	case openshell.PhaseReady:
		p.alarm.By(p.Clock.Now().Add(loadInterval))
	case openshell.PhaseProvisioning, openshell.PhaseStarting:
		p.alarm.By(p.Clock.Now().Add(startingLoadInterval))
	}
}

func (p *pass) reportsDrift() bool {
	return p.sandbox.Spec.Policy != nil && p.sandbox.Spec.Policy.DriftPolicy == v1alpha1.DriftReport
}

func (p *pass) policyNotApplied(reason, message string) {
	p.report.Set(v1alpha1.ConditionPolicyApplied, metav1.ConditionFalse, reason, message)
}
