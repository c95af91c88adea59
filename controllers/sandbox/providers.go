package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
)

// syncProviders attaches and detaches. Only a change to providerRefs detaches: a Provider in trouble stays attached.
func (p *pass) syncProviders(ctx context.Context) error {
	declared, status := p.sandbox.Spec.ProviderRefs, &p.sandbox.Status
	if len(declared) == 0 && len(status.Providers) == 0 {
		return nil
	}
	defer func() { p.setup.seen.providers = new(slices.Sorted(slices.Values(p.actual.Spec.Providers))) }()

	var missing []*v1alpha1.Provider
	var awaitedTypes []string
	var unusable error
	for _, ref := range declared {
		provider, err := p.provider(ctx, ref.Name)
		if err == nil && p.attached(provider.Status.RemoteName) && provider.Status.ID != "" {
			p.trackKeys(provider)
			continue
		}
		if record := p.attachment(ref.Name); record != nil && p.attached(record.RemoteName) {
			unusable = cmp.Or(unusable, err)
			continue
		}
		if provider, err = p.usableProvider(ctx, ref.Name); err == nil {
			missing = append(missing, provider)
		} else if unusable = cmp.Or(unusable, err); provider != nil {
			awaitedTypes = append(awaitedTypes, provider.Spec.Type)
		}
	}

	// Two providers cannot give one variable, so the old one goes first.
	err := p.detachUnwanted(ctx, awaitedTypes)
	for _, provider := range missing {
		err = cmp.Or(err, p.attach(ctx, provider))
	}
	// An attach that got no answer may have worked, and its record says that the keys are new.
	if !errors.Is(err, openshell.ErrUnreachable) {
		status.Providers = slices.DeleteFunc(status.Providers, func(record v1alpha1.Attachment) bool { return !p.attached(record.RemoteName) })
	}
	return cmp.Or(err, unusable)
}

// detachUnwanted spares a provider whose successor, of one of the awaited types, cannot be attached yet.
func (p *pass) detachUnwanted(ctx context.Context, awaitedTypes []string) error {
	if p.sandbox.Spec.Suspend {
		return nil
	}
	records := p.sandbox.Status.Providers
	for _, remoteName := range slices.Clone(p.actual.Spec.Providers) {
		index := slices.IndexFunc(records, func(record v1alpha1.Attachment) bool { return record.RemoteName == remoteName })
		if index < 0 && !p.holdsExactly() || index >= 0 && slices.Contains(providerNames(p.sandbox), records[index].Name) {
			continue
		}
		if len(awaitedTypes) > 0 {
			outgoing, err := p.remote.GetProvider(ctx, remoteName)
			if err != nil {
				return err
			}
			if slices.Contains(awaitedTypes, outgoing.Type) {
				continue
			}
		}
		if index < 0 && !p.knowsEveryProvider() {
			continue
		}
		if err := p.remote.DetachProvider(ctx, p.actual.Name, remoteName); err != nil {
			return err
		}
		p.actual.Spec.Providers = slices.DeleteFunc(p.actual.Spec.Providers, func(name string) bool { return name == remoteName })
		if index < 0 {
			p.store.Warn(p.sandbox, v1alpha1.EventDriftReverted, fmt.Sprintf("Provider %q is not in spec.providerRefs, and is detached", remoteName))
		}
	}
	return nil
}

// knowsEveryProvider reports whether each reference has been matched with a name on the gateway. Until then, as
// after a restore, a provider that looks like a stranger may be one of them.
func (p *pass) knowsEveryProvider() bool {
	return !slices.ContainsFunc(p.sandbox.Spec.ProviderRefs, func(ref v1alpha1.LocalReference) bool { return p.attachment(ref.Name) == nil })
}

func (p *pass) attach(ctx context.Context, provider *v1alpha1.Provider) error {
	if !p.mayAdd() {
		return nil
	}
	known := p.attachment(provider.Name)
	byHand := known != nil && known.State != v1alpha1.KeysLoading
	p.expectKeys(provider)
	if err := p.saveSetup(ctx); err != nil {
		return err
	}
	if err := p.remote.AttachProvider(ctx, p.actual.Name, provider.Status.RemoteName); err != nil {
		return fmt.Errorf("attaching Provider %q: %w", provider.Name, err)
	}
	p.actual.Spec.Providers = append(p.actual.Spec.Providers, provider.Status.RemoteName)
	if byHand {
		p.store.Warn(p.sandbox, v1alpha1.EventDriftReverted, fmt.Sprintf("Provider %q was detached by hand, and is attached again", provider.Name))
	}
	return nil
}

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

// usableProvider returns a Provider, with an error unless it may be attached now. It asks the gateway and not only
// the status, because one provider without a profile revokes the keys of all the others.
func (p *pass) usableProvider(ctx context.Context, name string) (*v1alpha1.Provider, error) {
	provider, err := p.provider(ctx, name)
	if err != nil {
		return nil, err
	}
	notReady := func(why string) (*v1alpha1.Provider, error) {
		p.recheck()
		return provider, loop.Waiting(v1alpha1.ReasonProviderNotReady, "waiting for Provider %q: %s", name, why)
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
		return provider, err
	}
	profile, err := p.remote.GetProfile(ctx, stored.Type)
	if errors.Is(err, openshell.ErrNotFound) {
		return notReady("the gateway no longer has its profile")
	} else if err != nil {
		return provider, err
	}
	if err := policy.CheckKeys(profile, stored.Keys); err != nil {
		return notReady(err.Error())
	}
	return provider, nil
}

func (p *pass) attached(remoteName string) bool {
	return slices.Contains(p.actual.Spec.Providers, remoteName)
}

func providerNames(sandbox *v1alpha1.Sandbox) (names []string) {
	for _, ref := range sandbox.Spec.ProviderRefs {
		names = append(names, ref.Name)
	}
	return names
}
