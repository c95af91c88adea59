package providers

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// Attachments is status.providers.
type Attachments []v1alpha1.Attachment

// Outdated returns the quoted names of the Providers whose present keys some running process lacks.
func (a Attachments) Outdated() (names []string) {
	for _, record := range a {
		if record.State != v1alpha1.KeysCurrent {
			names = append(names, fmt.Sprintf("%q", record.Name))
		}
	}
	return names
}

// AllCurrent returns the records as they are once every process has ended.
func (a Attachments) AllCurrent(now time.Time) Attachments {
	a = slices.Clone(a)
	for i := range a {
		setState(&a[i], v1alpha1.KeysCurrent, now)
	}
	return a
}

func (a Attachments) find(name string) *v1alpha1.Attachment {
	if index := slices.IndexFunc(a, func(record v1alpha1.Attachment) bool { return record.Name == name }); index >= 0 {
		return &a[index]
	}
	return nil
}

// Loading reports whether the sandbox has yet to show that it has the keys of any Provider.
func (a Attachments) Loading() bool {
	return slices.ContainsFunc(a, func(record v1alpha1.Attachment) bool { return record.State == v1alpha1.KeysLoading })
}

// ConfirmKeys finds the keys that the sandbox has loaded since. logged is the revision in its log, which only 0.0.x writes.
func (s Syncer) ConfirmKeys(ctx context.Context, records Attachments, logged uint64) (Attachments, error) {
	records = slices.Clone(records)
	for i := range records {
		if records[i].State != v1alpha1.KeysLoading {
			continue
		}
		if loaded, err := s.hasLoaded(ctx, records[i].RemoteName, logged); err != nil {
			return records, err
		} else if loaded {
			setState(&records[i], v1alpha1.KeysLoaded, s.Now)
		}
	}
	return records, nil
}

func (s Syncer) hasLoaded(ctx context.Context, provider string, logged uint64) (bool, error) {
	if s.Client.Version().Dialect() == openshell.Dialect01 {
		loaded, err := s.Client.ProviderLoaded(ctx, s.Actual.Name, provider)
		return loaded, openshell.IgnoreNotFound(err)
	}
	if logged == 0 {
		return false, nil
	}
	config, err := s.Client.SandboxConfig(ctx, s.Actual.Ref)
	return config.ProviderRevision == logged, err
}

// trackKeys follows a Provider that is attached. An attach is recorded before it is made, so a provider with no record
// is one that the sandbox was created or adopted with.
func (s Syncer) trackKeys(state *State, provider *v1alpha1.Provider) {
	if record := state.Status.find(provider.Name); provider.Status.ID != "" && (record == nil || record.Fingerprint != provider.Status.Fingerprint) {
		s.recordKeys(state, provider, record != nil && s.Actual.Started())
	}
}

// recordKeys notes a Provider's present keys, and whether running processes have yet to get them.
func (s Syncer) recordKeys(state *State, provider *v1alpha1.Provider, loading bool) {
	next := v1alpha1.Attachment{Name: provider.Name, RemoteName: provider.Status.RemoteName, Fingerprint: provider.Status.Fingerprint, State: v1alpha1.KeysLoading}
	if !loading {
		setState(&next, v1alpha1.KeysCurrent, s.Now)
	}
	if record := state.Status.find(provider.Name); record != nil {
		*record = next
	} else {
		state.Status = append(state.Status, next)
	}
}

func setState(record *v1alpha1.Attachment, state v1alpha1.KeyState, now time.Time) {
	if record.State = state; record.LoadTime == nil {
		record.LoadTime = new(metav1.NewTime(now).Rfc3339Copy())
	}
}
