package provider

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/child"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/refs"
)

// recheckInterval is how long a change by hand can go unseen. A gateway has no watch on providers.
const recheckInterval = time.Minute

// Summarize implements child.Kind. It is the only place where a Provider's Ready is decided.
func (r *Reconciler) Summarize(ctx context.Context, s *scope, seen observation, report loop.Report) loop.Report {
	provider, status := s.Resource, &s.Resource.Status
	sandboxes, err := r.listSandboxes(ctx, provider)
	_ = report.Block(err) // shown in status, and tried again with the report
	var attached, updated int32
	for i := range sandboxes {
		if attachment := attachmentOf(&sandboxes[i], provider); attachment != nil {
			attached++
			if attachment.Fingerprint == status.Fingerprint && attachment.State == v1alpha1.KeysCurrent {
				updated++
			}
		}
	}
	status.RemoteName, status.Sandboxes, status.UpdatedSandboxes = ownership.ProviderName(provider), &attached, &updated

	if seen.current {
		report.MarkTrue(v1alpha1.ConditionReady, v1alpha1.ReasonKeysStored, fmt.Sprintf("the gateway has the keys of Secret %q", provider.Spec.CredentialsSecretRef.Name))
	} else if blocker, _ := report.Blocker(); !seen.answered && status.ID != "" {
		report.Set(v1alpha1.ConditionReady, metav1.ConditionUnknown, blocker.Reason, blocker.Message)
	}
	report.Merge(child.ReportRetention(s.Gateway, provider.Spec.DeletionPolicy))
	report.MarkSuspended(provider.Spec.Suspend)
	report.RequeueAfter(recheckInterval)
	report.WriteTo(provider, s.Now)
	return report
}

// FirstStart implements child.Kind.
func (*Reconciler) FirstStart(before, _ *v1alpha1.Provider, _ *struct{}) bool {
	return before.Status.ID == ""
}

// listSandboxes returns those that refer to the Provider or still have it.
func (r *Reconciler) listSandboxes(ctx context.Context, provider *v1alpha1.Provider) ([]v1alpha1.Sandbox, error) {
	var sandboxes v1alpha1.SandboxList
	if err := refs.List(ctx, r.Client, &sandboxes, refs.ByProvider, client.ObjectKeyFromObject(provider)); err != nil {
		return nil, fmt.Errorf("listing Sandboxes: %w", err)
	}
	return slices.DeleteFunc(sandboxes.Items, func(sandbox v1alpha1.Sandbox) bool { return sandbox.GatewayName() != provider.GatewayName() }), nil
}

func attachmentOf(sandbox *v1alpha1.Sandbox, provider *v1alpha1.Provider) *v1alpha1.Attachment {
	for i, attachment := range sandbox.Status.Providers {
		if attachment.Name == provider.Name && attachment.RemoteName == ownership.ProviderName(provider) {
			return &sandbox.Status.Providers[i]
		}
	}
	return nil
}
