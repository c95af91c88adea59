package provider

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
)

// typesWithoutProfile are those that 0.0.x knows by name alone. A sandbox gets no key of theirs until they have a profile.
var typesWithoutProfile = []string{"openai", "anthropic", "generic", "gitlab", "opencode", "outlook"}

// checkedKeys reads the Secret and holds it against the profile, which a 0.0.x gateway does not.
func (r *Reconciler) checkedKeys(ctx context.Context, s *scope) (openshell.Credentials, *openshell.Profile, error) {
	spec := &s.Resource.Spec
	name := spec.CredentialsSecretRef.Name
	data, err := r.Refs.NamedSecret(ctx, types.NamespacedName{Namespace: s.Resource.Namespace, Name: name}, "spec.credentialsSecretRef")
	if err != nil {
		return nil, nil, err
	}
	profile, err := s.Client.GetProfile(ctx, spec.Type)
	if errors.Is(err, openshell.ErrNotFound) && s.Client.Version().Dialect() == openshell.Dialect00 && slices.Contains(typesWithoutProfile, spec.Type) {
		profile = &openshell.Profile{ID: spec.Type}
	} else if errors.Is(err, openshell.ErrNotFound) {
		return nil, nil, loop.Waiting(v1alpha1.ReasonProfileNotFound,
			"the gateway has no profile %q; add its file to spec.providerProfiles of Gateway %q", spec.Type, s.Gateway.Name)
	} else if err != nil {
		return nil, nil, err
	}

	keys := openshell.Credentials{}
	for key, value := range data {
		keys[key] = string(value)
	}
	if keys, err = keys.Clean(); err == nil {
		err = policy.CheckKeys(profile, keys.Keys())
	}
	if err == nil && len(keys) == 0 {
		err = errors.New("it has no keys")
	}
	if err != nil {
		return nil, nil, loop.Stalled(v1alpha1.ReasonSecretInvalid, "Secret %q cannot be used: %v", name, err)
	}
	return keys, profile, checkConfig(spec, profile, keys)
}

// fingerprint tells a rotation from any other write to the Secret. People who may not read the Secret can read status,
// so it is salted with the provider's random id, and slow to guess at. A new recipe would rotate every key.
func fingerprint(id string, keys openshell.Credentials) string {
	var text []byte
	for _, key := range keys.Keys() {
		text = fmt.Appendf(text, "%s=%d:%s", key, len(keys[key]), keys[key])
	}
	sum, _ := pbkdf2.Key(sha256.New, string(text), []byte(v1alpha1.Group+"/"+id), 10_000, 16) // it refuses only other lengths
	return hex.EncodeToString(sum[:8])
}

// renewsKeys reports whether the gateway may write to the provider by itself.
func renewsKeys(profile *openshell.Profile) bool {
	return slices.ContainsFunc(profile.Credentials, func(credential openshell.ProfileCredential) bool { return credential.Refresh != nil })
}
