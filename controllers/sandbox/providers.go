package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

// providerPlan sorts a Sandbox's providerRefs.
type providerPlan struct {
	// kept are the remote names of those that are attached.
	kept []string
	// missing can be attached now.
	missing []*v1alpha1.Provider
	// awaitedTypes are the types of those that cannot, and obstacle is the first reason.
	awaitedTypes []string
	obstacle     error
}

// syncProviders attaches and detaches. Only a change to providerRefs detaches: a Provider in trouble stays attached.
func (p *pass) syncProviders(ctx context.Context) error {
	status := &p.sandbox.Status
	if len(p.sandbox.Spec.ProviderRefs) == 0 && len(status.Providers) == 0 {
		return nil
	}
	plan := p.planProviders(ctx)
	// Two providers cannot give one variable, so the old one goes first.
	err := p.detachUnwanted(ctx, plan)
	for _, provider := range plan.missing {
		err = cmp.Or(err, p.attach(ctx, provider))
	}
	p.memory.attachRefused = refused(err)
	// An attach that got no answer may have worked, and its record says that the keys are new.
	if !errors.Is(err, openshell.ErrUnreachable) {
		status.Providers = slices.DeleteFunc(status.Providers, func(record v1alpha1.Attachment) bool { return !p.attached(record.RemoteName) })
	}
	p.setup.seen.providers = new(slices.Sorted(slices.Values(p.actual.Spec.Providers)))
	return cmp.Or(err, plan.obstacle)
}

func (p *pass) planProviders(ctx context.Context) (plan providerPlan) {
	for _, ref := range p.sandbox.Spec.ProviderRefs {
		provider, err := p.provider(ctx, ref.Name)
		switch record := p.attachment(ref.Name); {
		case err != nil:
			plan.obstacle = cmp.Or(plan.obstacle, err)
			if record != nil {
				plan.kept = append(plan.kept, record.RemoteName)
			}
		case p.attached(ownership.ProviderName(provider)):
			plan.kept = append(plan.kept, ownership.ProviderName(provider))
			if provider.Status.ID != "" {
				p.trackKeys(provider)
			}
		default:
			if err := p.checkUsable(ctx, provider); err != nil {
				plan.obstacle, plan.awaitedTypes = cmp.Or(plan.obstacle, err), append(plan.awaitedTypes, provider.Spec.Type)
			} else {
				plan.missing = append(plan.missing, provider)
			}
		}
	}
	return plan
}

func (p *pass) detachUnwanted(ctx context.Context, plan providerPlan) error {
	for _, remoteName := range slices.Clone(p.actual.Spec.Providers) {
		ours := slices.ContainsFunc(p.sandbox.Status.Providers, func(record v1alpha1.Attachment) bool { return record.RemoteName == remoteName })
		// While a Provider is absent, as it can be during a restore, what looks like a stranger may be that one.
		if p.sandbox.Spec.Suspend || slices.Contains(plan.kept, remoteName) || !ours && (!p.holdsExactly() || plan.obstacle != nil) {
			continue
		}
		if awaits, err := p.awaitsSuccessor(ctx, remoteName, plan); err != nil {
			return err
		} else if awaits {
			continue
		}
		if err := p.remote.DetachProvider(ctx, p.actual.Name, remoteName); err != nil {
			return fmt.Errorf("detaching provider %q: %w", remoteName, err)
		}
		p.actual.Spec.Providers = slices.DeleteFunc(p.actual.Spec.Providers, func(name string) bool { return name == remoteName })
		if !ours {
			p.noteRevert(fmt.Sprintf("Provider %q is not in spec.providerRefs, and is detached", remoteName))
		}
	}
	return nil
}

// awaitsSuccessor reports whether a provider is being swapped for one of its type that cannot be attached yet.
func (p *pass) awaitsSuccessor(ctx context.Context, remoteName string, plan providerPlan) (bool, error) {
	if len(plan.awaitedTypes) == 0 {
		return false, nil
	}
	outgoing, err := p.remote.GetProvider(ctx, remoteName)
	return err == nil && slices.Contains(plan.awaitedTypes, outgoing.Type), err
}

func (p *pass) attach(ctx context.Context, provider *v1alpha1.Provider) error {
	if !p.mayAdd() {
		return nil
	}
	known := p.attachment(provider.Name)
	byHand := known != nil && known.RemoteName == provider.Status.RemoteName && known.State != v1alpha1.KeysLoading
	p.expectKeys(provider)
	if !p.memory.attachRefused {
		if err := p.saveSetup(ctx); err != nil {
			return err
		}
	}
	if err := p.remote.AttachProvider(ctx, p.actual.Name, provider.Status.RemoteName); err != nil {
		return fmt.Errorf("attaching Provider %q: %w", provider.Name, err)
	}
	p.actual.Spec.Providers = append(p.actual.Spec.Providers, provider.Status.RemoteName)
	if byHand {
		p.noteRevert(fmt.Sprintf("Provider %q was detached by hand, and is attached again", provider.Name))
	}
	return nil
}

func (p *pass) attached(remoteName string) bool {
	return slices.Contains(p.actual.Spec.Providers, remoteName)
}
