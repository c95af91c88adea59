package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/workload"
)

// keys returns the gateway's keys, and makes them only if it never had any. Their fingerprint is on record twice,
// since the namespace can outlive the Gateway, and the Gateway the namespace.
func (p *pass) keys(ctx context.Context) (*workload.Keys, error) {
	r := p.runtime
	known := cmp.Or(r.namespace.Annotations[v1alpha1.KeysAnnotation], p.gateway.Annotations[v1alpha1.KeysAnnotation])
	mayChange := known == "" || p.gateway.Annotations[v1alpha1.ReplaceKeysAnnotation] == known

	secret, err := find[corev1.Secret](ctx, r, r.key(workload.KeysSecretName))
	if err != nil {
		return nil, err
	}
	var keys *workload.Keys
	switch {
	case secret != nil:
		if keys, err = workload.ParseKeys(secret.Data); err != nil {
			return nil, loop.Stalled(v1alpha1.ReasonKeysLost, "Secret %s cannot be used: %v; delete it and restore it from a backup", r.key(secret.Name), err)
		}
	case mayChange:
		if keys, err = workload.NewKeys(p.now); err != nil {
			return nil, err
		}
	}
	if keys == nil || keys.Fingerprint() != known && !mayChange {
		return nil, loop.Stalled(v1alpha1.ReasonKeysLost,
			"Secret %s no longer holds this gateway's keys. Restore it from a backup, or give up its stored credentials and running sandboxes with: kubectl -n %s annotate --overwrite osgw %s %s=%s",
			r.key(workload.KeysSecretName), p.key.Namespace, p.key.Name, v1alpha1.ReplaceKeysAnnotation, known)
	}

	// The Secret is immutable, so only one that is new, or was restored without our labels, needs a write.
	if secret == nil || r.Prove(secret) != nil {
		if err := r.apply(ctx, r.KeysSecret(keys)); err != nil {
			return nil, err
		}
	}
	if err := r.objects.Annotate(ctx, r.namespace, v1alpha1.KeysAnnotation, keys.Fingerprint()); err != nil {
		return nil, err
	}
	if known != "" && known != keys.Fingerprint() {
		p.store.Warn(p.gateway, v1alpha1.EventKeysReplaced, "The gateway has new keys; it cannot read the credentials that it had stored")
	}
	return keys, p.store.EditMetadata(ctx, p.gateway, func() {
		metav1.SetMetaDataAnnotation(&p.gateway.ObjectMeta, v1alpha1.KeysAnnotation, keys.Fingerprint())
		delete(p.gateway.Annotations, v1alpha1.ReplaceKeysAnnotation)
	})
}

// provisionCertificates also renews them. The gateway loads a new one without a restart.
func (p *pass) provisionCertificates(ctx context.Context, keys *workload.Keys) error {
	r := p.runtime
	haveServer, serverErr := r.secretData(ctx, workload.ServerSecretName)
	haveClient, clientErr := r.secretData(ctx, workload.ClientSecretName)
	if err := errors.Join(serverErr, clientErr); err != nil {
		return err
	}
	serverSecret, serverErr := r.ServerSecret(keys, haveServer, p.now)
	clientSecret, clientErr := r.ClientSecret(keys, haveClient, p.now)
	if err := errors.Join(serverErr, clientErr); err != nil {
		return err
	}
	if err := r.apply(ctx, serverSecret, clientSecret); err != nil {
		return err
	}
	return p.shareWithUsers(ctx, r.UserSecret(clientSecret.Data))
}

func (p *pass) shareWithUsers(ctx context.Context, want *corev1.Secret) error {
	p.gateway.Status.ClientSecretName = want.Name
	have, err := p.Refs.Secret(ctx, client.ObjectKeyFromObject(want))
	switch {
	case apierrors.IsNotFound(err):
		err = p.Client.Create(ctx, want)
	case err != nil:
	case p.runtime.Prove(have) != nil:
		p.gateway.Status.ClientSecretName = ""
		p.report.Block(loop.Stalled(v1alpha1.ReasonConflict, "Secret %q is not this Gateway's, which needs the name for its client certificate; rename it", want.Name))
	case !equality.Semantic.DeepEqual(have.Data, want.Data):
		repaired := have.DeepCopy()
		repaired.Data = want.Data
		err = p.Client.Update(ctx, repaired)
	}
	if err != nil && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		return fmt.Errorf("saving Secret %q: %w", want.Name, err)
	}
	return nil
}

// secretData returns nil for a Secret that does not exist.
func (r *runtime) secretData(ctx context.Context, name string) (map[string][]byte, error) {
	secret, err := find[corev1.Secret](ctx, r, r.key(name))
	if secret == nil {
		return nil, err
	}
	return secret.Data, nil
}
