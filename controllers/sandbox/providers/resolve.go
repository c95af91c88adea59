package providers

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
)

// Resolver finds the Providers that a Sandbox refers to.
type Resolver struct {
	Cache   client.Reader
	Client  Client
	Sandbox *v1alpha1.Sandbox
}

// RemoteNames returns the providers to create a sandbox with. It fails unless each could be attached now.
func (r Resolver) RemoteNames(ctx context.Context) (names []string, err error) {
	for _, ref := range r.Sandbox.Spec.ProviderRefs {
		provider, err := r.get(ctx, ref.Name)
		if err == nil {
			err = r.checkUsable(ctx, provider)
		}
		if err != nil {
			return nil, err
		}
		names = append(names, provider.Status.RemoteName)
	}
	return names, nil
}

func (r Resolver) get(ctx context.Context, name string) (*v1alpha1.Provider, error) {
	provider := &v1alpha1.Provider{}
	switch err := r.Cache.Get(ctx, types.NamespacedName{Namespace: r.Sandbox.Namespace, Name: name}, provider); {
	case apierrors.IsNotFound(err):
		return nil, loop.Waiting(v1alpha1.ReasonProviderNotReady, "Provider %q does not exist; create it, or correct spec.providerRefs", name)
	case err != nil:
		return nil, fmt.Errorf("reading Provider %q: %w", name, err)
	case provider.GatewayName() != r.Sandbox.GatewayName():
		return nil, loop.Stalled(v1alpha1.ReasonProviderNotReady, "Provider %q is on Gateway %q; refer to one on Gateway %q", name, provider.GatewayName(), r.Sandbox.GatewayName())
	}
	return provider, nil
}

// checkUsable returns nil if a Provider may be attached now. It asks the gateway and not only the status, because
// one provider without a profile revokes the keys of all the others.
func (r Resolver) checkUsable(ctx context.Context, provider *v1alpha1.Provider) error {
	notReady := func(why string) error {
		return loop.Waiting(v1alpha1.ReasonProviderNotReady, "waiting for Provider %q: %s", provider.Name, why)
	}
	switch ready := meta.FindStatusCondition(provider.Status.Conditions, v1alpha1.ConditionReady); {
	case provider.DeletionTimestamp != nil:
		return notReady("it is being deleted")
	case ready == nil:
		return notReady("it is new")
	case ready.Status != metav1.ConditionTrue:
		return notReady(ready.Message)
	}

	stored, err := r.Client.GetProvider(ctx, provider.Status.RemoteName)
	if errors.Is(err, openshell.ErrNotFound) || err == nil && stored.ID != provider.Status.ID {
		return notReady("the gateway no longer has it")
	} else if err != nil {
		return err
	}
	profile, err := r.Client.GetProfile(ctx, stored.Type)
	if errors.Is(err, openshell.ErrNotFound) {
		return notReady(fmt.Sprintf("the gateway has no profile %q, so the Provider can serve only inference.local; add one to the Gateway's spec.providerProfiles", stored.Type))
	} else if err != nil {
		return err
	}
	if err := policy.CheckKeys(profile, stored.Keys); err != nil {
		return notReady(err.Error())
	}
	return nil
}
