// Package policy keeps a sandbox to its declared policy, or failing that to the last good one. It owns status.policy.
package policy

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
	"github.com/openshell-operator/openshell-operator/internal/refs"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

// A failed load fires no watch and cuts all egress, so a revision is polled until the sandbox has answered.
const loadInterval, startingLoadInterval = time.Second, 10 * time.Second

// Client is what a Syncer needs of a gateway.
type Client interface {
	openshell.Policies
	Version() openshell.Version
}

// Syncer works on the policy of one sandbox, for one pass.
type Syncer struct {
	Client  Client
	Files   *refs.Reader
	Trail   trail.Trail
	Sandbox *v1alpha1.Sandbox
	Actual  *openshell.Sandbox
	// Save writes status.policy ahead of a change.
	Save func(context.Context, *v1alpha1.PolicyStatus) error

	result Result
}

// Result is what a Syncer has found.
type Result struct {
	Status *v1alpha1.PolicyStatus
	Report loop.Report
	// Blocked names the changes that only a new sandbox can have.
	Blocked []string
	// Drifted is set if the policy was changed by hand, and may stay so.
	Drifted bool
	// Unusable says why a new sandbox might not get this policy either.
	Unusable error
	// Loading is set while a running sandbox has yet to show that it can load this policy.
	Loading error
	// GlobalPolicy is whether a gateway-wide policy overrides this one, or nil if that is of no interest.
	GlobalPolicy *bool
}

// Sync makes no call for a Sandbox that has no policy.
func (s Syncer) Sync(ctx context.Context) (Result, error) {
	if s.Sandbox.Spec.Policy == nil && s.Sandbox.Status.Policy == nil {
		return Result{}, nil
	}
	s.result.Status = cmp.Or(s.Sandbox.Status.Policy.DeepCopy(), &v1alpha1.PolicyStatus{})
	err := s.enforce(ctx)
	if blocker, blocked := loop.BlockerOf(connection.Explain(err)); blocked {
		s.notApplied(blocker.Reason, blocker.Message)
	} else if err != nil {
		s.result.Report.Set(v1alpha1.ConditionPolicyApplied, metav1.ConditionUnknown, v1alpha1.ReasonReconcileError, err.Error())
	}
	return s.result, err
}

func (s *Syncer) enforce(ctx context.Context) error {
	latest, config, err := s.observe(ctx)
	if err != nil {
		s.result.Unusable = err
		return err
	}
	s.result.GlobalPolicy = &config.GlobalPolicy

	declared, warnings, err := Read(ctx, s.Files, s.Sandbox, s.Client.Version())
	s.result.Report.Merge(warnings)
	if err == nil {
		err = s.apply(ctx, declared, latest, config)
	}
	if err == nil || errors.Is(err, errLoading) || errors.Is(err, errOverridden) {
		return err
	}
	s.result.Unusable, s.result.Blocked = err, nil
	// A call that got no answer may have sent the new policy, which must not then be taken for a change by hand.
	if config.GlobalPolicy || s.Sandbox.Spec.Suspend || errors.Is(err, openshell.ErrUnreachable) {
		return err
	}
	return cmp.Or(s.keepLastGood(ctx, latest), err)
}

// These two are no fault of the declared policy.
var (
	errLoading    = loop.Polling(loadInterval, v1alpha1.ReasonPolicyPending, "the sandbox has yet to load the policy")
	errOverridden = loop.Stalled(v1alpha1.ReasonGlobalPolicy, "a gateway-wide policy overrides this one; an administrator can remove it with: openshell policy delete --global")
)

func (s *Syncer) observe(ctx context.Context) (latest *openshell.PolicyRevision, config openshell.SandboxConfig, err error) {
	latest, err = s.Client.PolicyRevision(ctx, s.Actual.Name, 0)
	if errors.Is(err, openshell.ErrNotFound) {
		latest = &openshell.PolicyRevision{State: openshell.PolicyPending, Policy: s.Actual.Spec.Policy}
	} else if err != nil {
		return nil, config, err
	}
	// 0.0.x calls the first revision loaded as soon as anybody has read it.
	if latest.State == openshell.PolicyLoaded && latest.Active == 0 && s.Actual.Phase != openshell.PhaseReady {
		latest.State = openshell.PolicyPending
	}
	config, err = s.Client.SandboxConfig(ctx, s.Actual.Ref)
	return latest, config, err
}

func (s *Syncer) apply(ctx context.Context, declared File, latest *openshell.PolicyRevision, config openshell.SandboxConfig) error {
	record := s.result.Status
	update := policy.ForUpdate(declared.Policy, s.Actual.Spec.Policy, latest.Policy, s.Client.Version().Dialect())
	drift := policy.Drift(update.Policy, latest.Policy)
	s.result.Blocked = update.Blocked
	byHand, differences := len(drift) > 0 && record.Digest == declared.digest, strings.Join(drift, ", ")

	if len(drift) == 0 && latest.State == openshell.PolicyFailed {
		record.FailedFile, record.LoadError = declared.textDigest, trail.Printable(latest.LoadError)
	} else if record.FailedFile != declared.textDigest {
		record.FailedFile, record.LoadError = "", ""
	}
	act := trail.Act{Action: "send the policy", Reason: v1alpha1.EventUpdated, Why: "The declared policy has changed: " + differences}
	switch {
	case record.FailedFile != "":
		return loop.Stalled(v1alpha1.ReasonPolicyLoadFailed, "the sandbox could not load this policy, which is not sent again until it is edited: %s", record.LoadError)
	case config.GlobalPolicy:
		return errOverridden
	case len(drift) == 0:
		record.Digest, record.Revision = declared.digest, int64(latest.Revision)
		return s.awaitLoad(latest.State)
	case s.Sandbox.Spec.Suspend:
		s.notApplied(v1alpha1.ReasonSuspended, "spec.suspend keeps the policy as it is: "+differences)
		return nil
	case byHand && s.reportsDrift():
		s.result.Drifted = true
		s.notApplied(v1alpha1.ReasonPolicyDrifted, "changed by hand, and left so because driftPolicy is Report: "+differences)
		return s.keepLastGood(ctx, latest)
	case byHand:
		act = trail.Revert(act.Action, "The policy was changed by hand, and is put back: "+differences)
	}

	if err := s.send(ctx, act, update.Policy); err != nil {
		return err
	}
	// Paths act at the next start, and once they are sent nothing shows that they are new.
	record.Digest, record.PathsChanged = declared.digest, record.PathsChanged || update.NeedsRestart && s.Actual.Started()
	return s.awaitLoad(openshell.PolicyPending)
}

func (s *Syncer) send(ctx context.Context, act trail.Act, whole *openshell.Policy) error {
	if err := s.Save(ctx, s.result.Status.DeepCopy()); err != nil {
		return err
	}
	return s.Trail.Do(ctx, act, func() error {
		revision, err := s.Client.SetPolicy(ctx, s.Actual.Name, whole)
		if err == nil {
			s.result.Status.Revision = int64(revision)
			s.pollLoad()
		}
		return err
	})
}

// awaitLoad reports on a revision that is as declared.
func (s *Syncer) awaitLoad(state openshell.PolicyState) error {
	switch {
	case state == openshell.PolicyLoaded && s.Sandbox.Spec.Policy == nil:
		s.result.Status, s.result.GlobalPolicy = nil, nil
	case state == openshell.PolicyLoaded:
		s.result.Report.MarkTrue(v1alpha1.ConditionPolicyApplied, v1alpha1.ReasonPolicyLoaded, "the sandbox has loaded the declared policy")
	case s.Actual.Phase == openshell.PhaseReady:
		s.result.Loading = errLoading
		return errLoading
	default:
		s.pollLoad()
		s.notApplied(v1alpha1.ReasonPolicyPending, "the sandbox loads the policy when it starts")
	}
	return nil
}

func (s *Syncer) pollLoad() {
	if s.Actual.Phase == openshell.PhaseReady {
		s.result.Report.RequeueAfter(loadInterval)
	} else if s.Actual.Starting() {
		s.result.Report.RequeueAfter(startingLoadInterval)
	}
}

func (s *Syncer) reportsDrift() bool {
	return s.Sandbox.Spec.Policy != nil && s.Sandbox.Spec.Policy.DriftPolicy == v1alpha1.DriftReport
}

func (s *Syncer) notApplied(reason, message string) {
	s.result.Report.Set(v1alpha1.ConditionPolicyApplied, metav1.ConditionFalse, reason, message)
}
