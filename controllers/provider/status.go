package provider

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/refs"
)

func (p *pass) listSandboxes(ctx context.Context) error {
	var sandboxes v1alpha1.SandboxList
	if err := refs.List(ctx, p.Client, &sandboxes, refs.ByProvider, p.key); err != nil {
		return fmt.Errorf("listing Sandboxes: %w", err)
	}
	p.sandboxes = slices.DeleteFunc(sandboxes.Items, func(sandbox v1alpha1.Sandbox) bool { return sandbox.GatewayName() != p.provider.GatewayName() })
	return nil
}

func (p *pass) attachmentOf(sandbox *v1alpha1.Sandbox) *v1alpha1.Attachment {
	for i, attachment := range sandbox.Status.Providers {
		if attachment.Name == p.key.Name && attachment.RemoteName == ownership.ProviderName(p.provider) {
			return &sandbox.Status.Providers[i]
		}
	}
	return nil
}

// summarize is the only place where a Provider's Ready is decided.
func (p *pass) summarize() {
	status := &p.provider.Status
	status.RemoteName = ownership.ProviderName(p.provider)
	var attached, updated int32
	for i := range p.sandboxes {
		if attachment := p.attachmentOf(&p.sandboxes[i]); attachment != nil {
			attached++
			if attachment.Fingerprint == status.Fingerprint && attachment.State != v1alpha1.KeysLoading {
				updated++
			}
		}
	}
	status.Sandboxes, status.UpdatedSandboxes = &attached, &updated

	if p.current {
		p.report.Set(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonKeysStored,
			fmt.Sprintf("the gateway has the keys of Secret %q", p.provider.Spec.CredentialsSecretRef.Name))
	} else if obstacle := p.report.Obstacle(); !p.observed && status.ID != "" {
		p.report.Set(v1alpha1.ConditionReady, metav1.ConditionUnknown, obstacle.Reason, obstacle.Message)
	}
	if p.provider.Spec.Suspend {
		p.report.Note(v1alpha1.ConditionSuspended, v1alpha1.ReasonSuspended, "spec.suspend is set, so the operator changes nothing")
	}
	p.report.WriteTo(p.provider, p.now)
}
