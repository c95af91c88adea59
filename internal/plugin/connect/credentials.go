package connect

import (
	"context"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
)

// Target reads the address and the Secret that a Gateway's status names, and the person's own token if they gave one.
func (r Router) Target(ctx context.Context, gateway *v1alpha1.Gateway) (connection.Target, error) {
	target := connection.Target{Endpoint: gateway.Status.Endpoint, Workspace: string(gateway.Spec.Workspace)}
	_, err := Endpoint(gateway)
	if name := gateway.Status.ClientSecretName; err == nil && name != "" {
		target.Credentials, err = r.secret(ctx, gateway, name)
	}
	if err != nil || r.TokenFile == "" {
		return target, err
	}
	token, err := os.ReadFile(r.TokenFile)
	if err != nil {
		return target, fmt.Errorf("reading --gateway-token-file: %w", err)
	}
	setCredential(&target, connection.TokenKey, token)
	return target, nil
}

// OIDC returns the issuer that a Gateway's users log in with, or nil.
func OIDC(gateway *v1alpha1.Gateway) *v1alpha1.OIDC {
	if managed := gateway.Spec.Managed; managed != nil {
		return managed.OIDC.Login()
	}
	return gateway.Spec.External.OIDC
}

// addLogin lets a person who brought no token, but may read the operator's OIDC client, log in as that.
func (r Router) addLogin(ctx context.Context, gateway *v1alpha1.Gateway, target *connection.Target) error {
	if r.TokenFile != "" {
		return nil
	}
	if target.OIDC = OIDC(gateway); target.OIDC == nil || gateway.Spec.Managed == nil {
		return nil
	}
	login, err := r.secret(ctx, gateway, gateway.Spec.Managed.OIDC.CredentialsSecretRef.Name)
	if err != nil {
		return fmt.Errorf("gateway %q uses OIDC, so pass your token with --gateway-token-file: %w", gateway.Name, err)
	}
	for _, key := range []string{connection.ClientIDKey, connection.ClientSecretKey, connection.IssuerCAKey} {
		if value, has := login[key]; has {
			setCredential(target, key, value)
		}
	}
	return nil
}

func (r Router) secret(ctx context.Context, gateway *v1alpha1.Gateway, name string) (map[string][]byte, error) {
	var secret corev1.Secret
	err := r.Cluster.Read(ctx, types.NamespacedName{Namespace: gateway.Namespace, Name: name}, &secret)
	return secret.Data, err
}

func setCredential(target *connection.Target, key string, value []byte) {
	if target.Credentials == nil {
		target.Credentials = map[string][]byte{}
	}
	target.Credentials[key] = value
}
