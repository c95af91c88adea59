// Package providers attaches a Sandbox's Providers, and tracks which of its processes have their keys. It owns status.providers.
package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

// Client is what this package needs of a gateway.
type Client interface {
	GetProvider(ctx context.Context, name string) (*openshell.Provider, error)
	GetProfile(ctx context.Context, id string) (*openshell.Profile, error)
	AttachProvider(ctx context.Context, sandbox, provider string) error
	DetachProvider(ctx context.Context, sandbox, provider string) error
	ProviderLoaded(ctx context.Context, sandbox, provider string) (bool, error)
	Version() openshell.Version
	SandboxConfig(ctx context.Context, ref openshell.Ref) (openshell.SandboxConfig, error)
}

// Syncer works on the providers of one sandbox, for one pass.
type Syncer struct {
	Resolver
	Trail  trail.Trail
	Actual *openshell.Sandbox
	Now    time.Time
	// MayAdd is set if a provider may be attached, and Exact if one that was attached by hand is taken away.
	MayAdd, Exact bool
	// Save writes status.providers ahead of an attach.
	Save func(context.Context, Attachments) error
}

// State is what a Syncer starts from, and what it leaves.
type State struct {
	Status Attachments
	// Attached are the remote names that the sandbox has.
	Attached []string
	// Refused is set if the gateway refused the last change. Status is then spared a record of each further attempt.
	Refused bool
}

// wanted sorts a Sandbox's providerRefs.
type wanted struct {
	// kept are the remote names of those that are attached.
	kept []string
	// missing can be attached now.
	missing []*v1alpha1.Provider
	// awaitedTypes are the types of those that cannot, and err is the first reason.
	awaitedTypes []string
	err          error
}

// Sync attaches and detaches. Only a change to providerRefs detaches: a Provider in trouble stays attached.
func (s Syncer) Sync(ctx context.Context, state State) (State, error) {
	state.Status, state.Attached = slices.Clone(state.Status), slices.Sorted(slices.Values(state.Attached))
	want := s.resolve(ctx, &state)
	// Two providers cannot give one variable, so the old one goes first.
	err := s.detachUnwanted(ctx, &state, want)
	for _, provider := range want.missing {
		err = cmp.Or(err, s.attach(ctx, &state, provider))
	}
	state.Refused = errors.Is(err, openshell.ErrPrecondition) || errors.Is(err, openshell.ErrInvalid)
	// An attach that got no answer may have worked, and its record says that the keys are new.
	if !errors.Is(err, openshell.ErrUnreachable) {
		state.Status = slices.DeleteFunc(state.Status, func(record v1alpha1.Attachment) bool { return !slices.Contains(state.Attached, record.RemoteName) })
	}
	slices.Sort(state.Attached)
	return state, cmp.Or(err, want.err)
}

func (s Syncer) resolve(ctx context.Context, state *State) (want wanted) {
	for _, ref := range s.Sandbox.Spec.ProviderRefs {
		provider, err := s.get(ctx, ref.Name)
		switch record := state.Status.find(ref.Name); {
		case err != nil:
			want.err = cmp.Or(want.err, err)
			if record != nil {
				want.kept = append(want.kept, record.RemoteName)
			}
		case slices.Contains(state.Attached, ownership.ProviderName(provider)):
			want.kept = append(want.kept, ownership.ProviderName(provider))
			s.trackKeys(state, provider)
		default:
			if err := s.checkUsable(ctx, provider); err != nil {
				want.err, want.awaitedTypes = cmp.Or(want.err, err), append(want.awaitedTypes, provider.Spec.Type)
			} else {
				want.missing = append(want.missing, provider)
			}
		}
	}
	return want
}

func (s Syncer) detachUnwanted(ctx context.Context, state *State, want wanted) error {
	for _, remoteName := range slices.Clone(state.Attached) {
		ours := slices.ContainsFunc(state.Status, func(record v1alpha1.Attachment) bool { return record.RemoteName == remoteName })
		// While a Provider is absent, as it can be during a restore, what looks like a stranger may be that one.
		if s.Sandbox.Spec.Suspend || slices.Contains(want.kept, remoteName) || !ours && (!s.Exact || want.err != nil) {
			continue
		}
		if awaits, err := s.awaitsSuccessor(ctx, remoteName, want); err != nil {
			return err
		} else if awaits {
			continue
		}
		act := trail.Update(fmt.Sprintf("detach provider %q", remoteName), fmt.Sprintf("Provider %q is not in spec.providerRefs, and is detached", remoteName), !ours)
		if err := s.Trail.Do(ctx, act, func() error { return s.Client.DetachProvider(ctx, s.Actual.Name, remoteName) }); err != nil {
			return fmt.Errorf("detaching provider %q: %w", remoteName, err)
		}
		state.Attached = slices.DeleteFunc(state.Attached, func(name string) bool { return name == remoteName })
	}
	return nil
}

// awaitsSuccessor reports whether a provider is being swapped for one of its type that cannot be attached yet.
func (s Syncer) awaitsSuccessor(ctx context.Context, remoteName string, want wanted) (bool, error) {
	if len(want.awaitedTypes) == 0 {
		return false, nil
	}
	outgoing, err := s.Client.GetProvider(ctx, remoteName)
	return err == nil && slices.Contains(want.awaitedTypes, outgoing.Type), err
}

func (s Syncer) attach(ctx context.Context, state *State, provider *v1alpha1.Provider) error {
	if !s.MayAdd {
		return nil
	}
	action := fmt.Sprintf("attach Provider %q", provider.Name)
	act := trail.Update(action, fmt.Sprintf("Provider %q is in spec.providerRefs, and is attached", provider.Name), false)
	if known := state.Status.find(provider.Name); known != nil && known.RemoteName == provider.Status.RemoteName && known.State != v1alpha1.KeysLoading {
		act = trail.Revert(action, fmt.Sprintf("Provider %q was detached by hand, and is attached again", provider.Name))
	}
	s.recordKeys(state, provider, s.Actual.Started())
	if !state.Refused {
		if err := s.Save(ctx, slices.Clone(state.Status)); err != nil {
			return err
		}
	}
	if err := s.Trail.Do(ctx, act, func() error { return s.Client.AttachProvider(ctx, s.Actual.Name, provider.Status.RemoteName) }); err != nil {
		return fmt.Errorf("attaching Provider %q: %w", provider.Name, err)
	}
	state.Attached = append(state.Attached, provider.Status.RemoteName)
	return nil
}
