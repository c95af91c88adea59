package sandbox

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
)

func (p *pass) provider(ctx context.Context, name string) (*v1alpha1.Provider, error) {
	provider := &v1alpha1.Provider{}
	switch err := p.Client.Get(ctx, types.NamespacedName{Namespace: p.key.Namespace, Name: name}, provider); {
	case apierrors.IsNotFound(err):
		return nil, loop.Waiting(v1alpha1.ReasonProviderNotReady, "Provider %q does not exist; create it, or correct spec.providerRefs", name)
	case err != nil:
		return nil, fmt.Errorf("reading Provider %q: %w", name, err)
	case provider.GatewayName() != p.sandbox.GatewayName():
		return nil, loop.Stalled(v1alpha1.ReasonProviderNotReady, "Provider %q is on Gateway %q; refer to one on Gateway %q", name, provider.GatewayName(), p.sandbox.GatewayName())
	}
	return provider, nil
}

// checkUsable returns nil if a Provider may be attached now. It asks the gateway and not only the status, because
// one provider without a profile revokes the keys of all the others.
func (p *pass) checkUsable(ctx context.Context, provider *v1alpha1.Provider) error {
	notReady := func(why string) error {
		p.recheck()
		return loop.Waiting(v1alpha1.ReasonProviderNotReady, "waiting for Provider %q: %s", provider.Name, why)
	}
	switch ready := meta.FindStatusCondition(provider.Status.Conditions, v1alpha1.ConditionReady); {
	case provider.DeletionTimestamp != nil:
		return notReady("it is being deleted")
	case ready == nil:
		return notReady("it is new")
	case ready.Reason != v1alpha1.ReasonKeysStored:
		return notReady(ready.Message)
	}

	stored, err := p.remote.GetProvider(ctx, provider.Status.RemoteName)
	if errors.Is(err, openshell.ErrNotFound) || err == nil && stored.ID != provider.Status.ID {
		return notReady("the gateway no longer has it")
	} else if err != nil {
		return err
	}
	profile, err := p.remote.GetProfile(ctx, stored.Type)
	if errors.Is(err, openshell.ErrNotFound) {
		return notReady("the gateway no longer has its profile")
	} else if err != nil {
		return err
	}
	if err := policy.CheckKeys(profile, stored.Keys); err != nil {
		return notReady(err.Error())
	}
	return nil
}
