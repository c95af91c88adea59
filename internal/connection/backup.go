package connection

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/refs"
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=create;update;delete,namespace=openshell-operator-system

// keptForAnnotation ties a copy to one Gateway, endpoint and issuer, so that an edit cannot send it anywhere else.
const keptForAnnotation = v1alpha1.Group + "/kept-for"

// oidcAnnotation holds, as JSON, the login that a copy's client is for.
const oidcAnnotation = v1alpha1.Group + "/oidc"

// CredentialBackup keeps a copy of each Gateway's credentials beside the operator. A prune or a namespace's deletion may
// remove the Secret first, and the teardown still has to reach the gateway. The access API reads the copies too, and so
// needs no right to Secrets elsewhere.
type CredentialBackup struct {
	Client    client.Client
	Refs      *refs.Reader
	Namespace string
}

// Save stores credentials that have worked.
func (b CredentialBackup) Save(ctx context.Context, gateway *v1alpha1.Gateway, target Target) error {
	if target.Credentials == nil {
		return b.Forget(ctx, client.ObjectKeyFromObject(gateway))
	}
	oidc, err := json.Marshal(target.OIDC)
	if err != nil {
		return err
	}
	key := b.key(client.ObjectKeyFromObject(gateway))
	want := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name, Labels: ownership.ManagedBy(),
			Annotations: map[string]string{keptForAnnotation: keptFor(gateway, target), oidcAnnotation: string(oidc)},
		},
		Data: target.Credentials,
	}
	have, err := b.Refs.Secret(ctx, key)
	switch {
	case apierrors.IsNotFound(err):
		err = b.Client.Create(ctx, want)
	case err == nil && (!equality.Semantic.DeepDerivative(want.Annotations, have.Annotations) || !equality.Semantic.DeepEqual(have.Data, want.Data)):
		want.ResourceVersion = have.ResourceVersion
		err = b.Client.Update(ctx, want)
	}
	if err != nil {
		return fmt.Errorf("keeping the credentials for teardown: %w", err)
	}
	return nil
}

// Load returns the credentials that last worked for a target, or nil.
func (b CredentialBackup) Load(ctx context.Context, gateway *v1alpha1.Gateway, target Target) (map[string][]byte, error) {
	kept, err := b.Refs.Secret(ctx, b.key(client.ObjectKeyFromObject(gateway)))
	if err != nil || kept.Annotations[keptForAnnotation] != keptFor(gateway, target) {
		return nil, client.IgnoreNotFound(err)
	}
	return kept.Data, nil
}

// Target returns the target that the operator last reached for a Gateway.
func (b CredentialBackup) Target(ctx context.Context, gateway *v1alpha1.Gateway) (Target, error) {
	target := Target{Endpoint: gateway.Status.Endpoint, Workspace: string(gateway.Spec.Workspace)}
	if external := gateway.Spec.External; external != nil && external.CredentialsSecretRef == nil {
		return target, nil
	}
	kept, err := b.Refs.Secret(ctx, b.key(client.ObjectKeyFromObject(gateway)))
	if client.IgnoreNotFound(err) != nil {
		return target, fmt.Errorf("reading the credentials of Gateway %q: %w", gateway.Name, err)
	}
	if json.Unmarshal([]byte(kept.Annotations[oidcAnnotation]), &target.OIDC) != nil || kept.Annotations[keptForAnnotation] != keptFor(gateway, target) {
		return target, fmt.Errorf("%w: the operator has yet to log in to Gateway %q", openshell.ErrUnreachable, gateway.Name)
	}
	target.Credentials = kept.Data
	return target, nil
}

// Forget deletes a Gateway's copy.
func (b CredentialBackup) Forget(ctx context.Context, gateway types.NamespacedName) error {
	kept := refs.Metadata("Secret")
	err := b.Client.Get(ctx, b.key(gateway), kept)
	if err == nil {
		err = b.Client.Delete(ctx, kept)
	}
	return client.IgnoreNotFound(err)
}

func (b CredentialBackup) key(gateway types.NamespacedName) types.NamespacedName {
	return types.NamespacedName{Namespace: b.Namespace, Name: ownership.CredentialsCopyName(gateway)}
}

func keptFor(gateway *v1alpha1.Gateway, target Target) string {
	scope := fmt.Sprintf("%s/%s %s %s", gateway.Namespace, gateway.Name, gateway.UID, target.Endpoint)
	if target.OIDC != nil {
		scope += " " + target.OIDC.Issuer
	}
	return scope
}
