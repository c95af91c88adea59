package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

// storeKeys gives the gateway the Secret's keys, unless it has them: every write makes each sandbox reload its keys.
func (r *Reconciler) storeKeys(ctx context.Context, s *scope, seen observation) (observation, error) {
	spec, record, actual := &s.Resource.Spec, &s.Resource.Status.StoredKeys, seen.actual
	if seen.Exists() && actual.Type != spec.Type {
		return seen, loop.Stalled(v1alpha1.ReasonConflict, "provider %q on the gateway has type %q, which cannot change. %s", actual.Name, actual.Type, conflictFix)
	}
	keys, profile, err := r.checkedKeys(ctx, s)
	if err != nil {
		return seen, err
	}
	known := seen.Exists() && actual.ID == record.ID
	rotated := known && fingerprint(record.ID, keys) != record.Fingerprint
	byHand := known && int64(actual.ResourceVersion) != record.Revision && !renewsKeys(profile)
	switch {
	case known && !rotated && !byHand:
	case spec.Suspend:
		return seen, loop.Waiting(v1alpha1.ReasonSuspended, "spec.suspend keeps the Secret's keys from the gateway")
	case !seen.Exists():
		actual, err = create(ctx, s, keys)
	default:
		actual, err = update(ctx, s, actual, keys, rotated, byHand)
	}
	if err != nil {
		return seen, err
	}
	if actual != seen.actual {
		*record = v1alpha1.StoredKeys{
			ID: actual.ID, Keys: keys.Keys(), ConfigKeys: record.ConfigKeys, Fingerprint: fingerprint(actual.ID, keys),
			UpdateTime: new(metav1.NewTime(s.Now).Rfc3339Copy()), Revision: int64(actual.ResourceVersion),
		}
	}
	actual, err = storeConfig(ctx, s, actual)
	return observation{answered: true, actual: actual, current: true}, err
}

func create(ctx context.Context, s *scope, keys openshell.Credentials) (*openshell.Provider, error) {
	if err := s.MayCreate(); err != nil {
		return nil, err
	}
	act := trail.Act{Action: "create the provider", Why: "The Provider is new"}
	if s.Resource.Status.ID != "" {
		act.Reason, act.Warning, act.Why = v1alpha1.EventRecreated, true, "The gateway no longer had the provider, so it was created again from the Secret"
		// Status has to stop showing the old provider first. That tells a new leader that a create may be in flight.
		if meta.IsStatusConditionTrue(s.Stored.Status.Conditions, v1alpha1.ConditionReady) {
			return nil, loop.Polling(time.Millisecond, v1alpha1.ReasonProviderNotReady, "the gateway no longer has the provider, so it is created again")
		}
	}
	claim := s.Claim()
	created, err := s.Client.CreateProvider(ctx, openshell.NewProvider{
		Name: ownership.ProviderName(s.Resource), Type: s.Resource.Spec.Type, Labels: claim.Labels(), Annotations: claim.Annotations(), Credentials: keys,
		Config: configChanges(s.Resource, nil),
	})
	s.Trail.Record(ctx, act, err)
	s.PendingCreate.Record(err, s.Clock.Now())
	return created, err
}

func update(ctx context.Context, s *scope, actual *openshell.Provider, keys openshell.Credentials, rotated, byHand bool) (*openshell.Provider, error) {
	act := trail.Update("update the provider's keys", fmt.Sprintf("The gateway now has %s from Secret %q", strings.Join(keys.Keys(), ", "), s.Resource.Spec.CredentialsSecretRef.Name), false)
	if rotated {
		act.Reason = v1alpha1.EventKeysRotated
	} else if byHand {
		act = trail.Revert(act.Action, "The provider was changed by hand, and the Secret's keys are put back")
	}
	dropped := slices.DeleteFunc(slices.Clone(actual.Keys), func(key string) bool { return keys[key] != "" })
	updated, err := s.Client.UpdateProvider(ctx, actual.Name, keys, dropped)
	s.Trail.Record(ctx, act, err)
	return updated, err
}
