package provider

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

// checkConfig refuses a credential that the schema could not tell by its name.
func checkConfig(spec *v1alpha1.ProviderSpec, profile *openshell.Profile, keys openshell.Credentials) error {
	secret := keys.Keys()
	for _, credential := range profile.Credentials {
		secret = append(secret, credential.EnvVars...)
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Config)) {
		if slices.Contains(secret, name) {
			return loop.Stalled(v1alpha1.ReasonRejected, "spec.config has %s, which is a credential of type %q; keep it in Secret %q alone", name, spec.Type, spec.CredentialsSecretRef.Name)
		}
	}
	return nil
}

// configChanges is what a provider with the given settings lacks. An empty value removes one that the spec no longer has.
func configChanges(provider *v1alpha1.Provider, have map[string]string) map[string]string {
	changes := map[string]string{}
	for _, name := range slices.Concat(provider.Status.ConfigKeys, slices.Collect(maps.Keys(provider.Spec.Config))) {
		if want := string(provider.Spec.Config[name]); want != have[name] {
			changes[name] = want
		}
	}
	return changes
}

// storeConfig gives the gateway spec.config, and leaves alone the settings that the spec has never had.
func storeConfig(ctx context.Context, s *scope, actual *openshell.Provider) (*openshell.Provider, error) {
	record := &s.Resource.Status.StoredKeys
	if changes := configChanges(s.Resource, actual.Config); len(changes) > 0 {
		if s.Resource.Spec.Suspend {
			return actual, loop.Waiting(v1alpha1.ReasonSuspended, "spec.suspend keeps spec.config from the gateway")
		}
		names := strings.Join(slices.Sorted(maps.Keys(changes)), ", ")
		updated, err := s.Client.ConfigureProvider(ctx, actual.Name, changes)
		if s.Trail.Record(ctx, trail.Update("update the provider's settings", fmt.Sprintf("The gateway's %s differed from spec.config", names), false), err); err != nil {
			return actual, err
		}
		actual, record.Revision = updated, int64(updated.ResourceVersion)
	}
	record.ConfigKeys = slices.Sorted(maps.Keys(s.Resource.Spec.Config))
	return actual, nil
}
