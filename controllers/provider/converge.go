package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

func (p *pass) converge(ctx context.Context) (err error) {
	if p.gateway, err = ownership.GatewayOf(ctx, p.Client, p.provider); err != nil {
		return err
	}
	var linkErr error
	if p.remote, linkErr = p.Pool.For(p.provider.GatewayName(), p.gateway, connection.ForWork); errors.Is(linkErr, connection.ErrUndecided) {
		return linkErr
	}
	registration := ownership.Registration{Child: p.provider, Gateway: p.gateway, Connected: linkErr == nil, RecordedID: p.provider.Status.ID}
	if err := registration.Save(ctx, p.store, p.Live); err != nil {
		return err
	}
	if linkErr != nil {
		return linkErr
	}
	if err := p.observe(ctx); err != nil {
		return err
	}
	return p.storeKeys(ctx)
}

// observe reads the real provider. If another has its name, the result is a Conflict.
func (p *pass) observe(ctx context.Context) error {
	cluster, err := p.Cluster.ID(ctx)
	if err != nil {
		return err
	}
	p.claim = ownership.Claim{Cluster: cluster, Resource: p.provider, RecordedID: p.provider.Status.ID}

	found, err := p.remote.GetProvider(ctx, ownership.ProviderName(p.provider))
	p.observed, p.actual = err == nil || errors.Is(err, openshell.ErrNotFound), nil
	if !p.observed {
		return err
	} else if err != nil {
		return nil
	}
	if why := p.claim.Prove(ownership.Remote{ID: found.ID, Labels: found.Labels, Annotations: found.Annotations}); why != nil {
		return loop.Stalled(v1alpha1.ReasonConflict,
			"provider %q on the gateway is left alone, because %v. Delete it, or create this Provider with another remoteName", found.Name, why)
	}
	p.actual = found
	return nil
}

// storeKeys gives the gateway the Secret's keys, unless it has them: every write makes each sandbox reload its keys.
func (p *pass) storeKeys(ctx context.Context) error {
	if p.actual != nil && p.actual.Type != p.provider.Spec.Type {
		return loop.Stalled(v1alpha1.ReasonConflict, "provider %q on the gateway has type %q, which cannot change. Delete it, or create this Provider with another remoteName", p.actual.Name, p.actual.Type)
	}
	keys, profile, err := p.checkedKeys(ctx)
	if err != nil {
		return err
	}
	record := p.provider.Status.StoredKeys
	known := p.actual != nil && p.actual.ID == record.ID
	rotated := known && fingerprint(record.ID, keys) != record.Fingerprint
	byHand := known && int64(p.actual.ResourceVersion) != record.Revision && !renewsKeys(profile)
	switch {
	case known && !rotated && !byHand:
		p.current = true
		return nil
	case p.provider.Spec.Suspend:
		return loop.Waiting(v1alpha1.ReasonSuspended, "spec.suspend keeps the Secret's keys from the gateway")
	case p.actual == nil:
		return p.create(ctx, keys)
	}

	dropped := slices.DeleteFunc(slices.Clone(p.actual.Keys), func(key string) bool { return keys[key] != "" })
	updated, err := p.remote.UpdateProvider(ctx, p.actual.Name, keys, dropped)
	if err != nil {
		return err
	}
	p.own(updated, keys)
	if rotated {
		p.store.Tell(p.provider, v1alpha1.EventKeysRotated, fmt.Sprintf("The gateway now has %s from Secret %q", strings.Join(keys.Keys(), ", "), p.provider.Spec.CredentialsSecretRef.Name))
	} else if byHand {
		p.store.Warn(p.provider, v1alpha1.EventDriftReverted, "The provider was changed by hand, and the Secret's keys are put back")
	}
	return nil
}

func (p *pass) create(ctx context.Context, keys openshell.Credentials) error {
	if p.gateway.DeletionTimestamp != nil {
		return loop.Waiting(v1alpha1.ReasonGatewayTerminating, "Gateway %q is being deleted, so nothing is created on it", p.gateway.Name)
	}
	created, err := p.remote.CreateProvider(ctx, openshell.NewProvider{
		Name: ownership.ProviderName(p.provider), Type: p.provider.Spec.Type,
		Labels: p.claim.Labels(), Annotations: p.claim.Annotations(), Credentials: keys,
	})
	if err != nil {
		p.memory.doubt.Note(err, p.Clock.Now())
		return err
	}
	if p.provider.Status.ID != "" {
		p.store.Warn(p.provider, v1alpha1.EventRecreated, "The gateway no longer had the provider, so it was created again from the Secret")
	}
	p.own(created, keys)
	return nil
}

// own records that the gateway has just taken these keys.
func (p *pass) own(actual *openshell.Provider, keys openshell.Credentials) {
	p.actual, p.current = actual, true
	p.provider.Status.StoredKeys = v1alpha1.StoredKeys{
		ID: actual.ID, Keys: keys.Keys(), Fingerprint: fingerprint(actual.ID, keys),
		UpdateTime: new(metav1.NewTime(p.now).Rfc3339Copy()), Revision: int64(actual.ResourceVersion),
	}
	p.memory.stored = p.provider.Status.StoredKeys.DeepCopy()
}
