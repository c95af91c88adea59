package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/workload"
)

const managedLoginField = "spec.managed.oidc.credentialsSecretRef"

// target says where the gateway is and how to log in.
func (p *pass) target(ctx context.Context) (connection.Target, error) {
	if p.runtime != nil {
		return p.managedTarget(ctx)
	}
	external := p.gateway.Spec.External
	target := connection.Target{Endpoint: external.Endpoint, Workspace: string(p.gateway.Spec.Workspace), OIDC: external.OIDC}
	p.gateway.Status.ClientSecretName = ""
	if external.CredentialsSecretRef == nil {
		return target, nil
	}
	p.gateway.Status.ClientSecretName = external.CredentialsSecretRef.Name
	var err error
	target.Credentials, err = p.credentials(ctx, target, *external.CredentialsSecretRef, "spec.external.credentialsSecretRef")
	return target, err
}

func (p *pass) managedTarget(ctx context.Context) (connection.Target, error) {
	r := p.runtime
	target := connection.Target{Endpoint: workload.Endpoint(p.key), Workspace: string(p.gateway.Spec.Workspace)}
	if p.gateway.DeletionTimestamp != nil && p.nothingToDrain() {
		return target, loop.Waiting(v1alpha1.ReasonNoRuntime, "no gateway runs that could be drained")
	}
	if !r.serving() {
		// What kept the runtime from being provisioned is the likelier cause.
		return target, cmp.Or(p.report.Obstacle(), p.diagnose())
	}
	certificate, err := r.secretData(ctx, workload.ClientSecretName)
	if err != nil {
		return target, err
	}
	if certificate == nil {
		return target, cmp.Or(p.report.Obstacle(), loop.Waiting(v1alpha1.ReasonSecretNotFound, "Secret %s does not exist", r.key(workload.ClientSecretName)))
	}

	target.Credentials = map[string][]byte{}
	if oidc := p.runningOIDC(); oidc != nil {
		target.OIDC = oidc.Login()
		login, err := p.credentials(ctx, target, oidc.CredentialsSecretRef, managedLoginField)
		if err != nil {
			return target, err
		}
		for _, key := range []string{connection.ClientIDKey, connection.ClientSecretKey, connection.IssuerCAKey} {
			if value, has := login[key]; has {
				target.Credentials[key] = value
			}
		}
	}
	maps.Copy(target.Credentials, certificate)
	return target, nil
}

// runningOIDC is the login that the gateway takes now. After an edit, that is the old one until it has restarted.
func (p *pass) runningOIDC() *v1alpha1.ManagedOIDC {
	want := p.gateway.Spec.Managed.OIDC
	var have *v1alpha1.ManagedOIDC
	if err := json.Unmarshal([]byte(p.runtime.pod.Annotations[workload.LoginAnnotation]), &have); err != nil {
		return want
	}
	if have != nil && want != nil && have.Issuer == want.Issuer && have.Login().Audience == want.Login().Audience {
		return want
	}
	return have
}

// credentials reads a Secret. If that is gone it falls back on the copy, and marks the link as blocked.
func (p *pass) credentials(ctx context.Context, target connection.Target, ref v1alpha1.LocalReference, field string) (map[string][]byte, error) {
	data, err := p.secret(ctx, ref, field)
	if missing, ok := errors.AsType[*loop.Obstacle](err); ok {
		p.link.Obstacle = missing
		if data, err = p.keeper.Kept(ctx, p.gateway, target); err == nil && data == nil {
			err = missing
		}
	} else if err == nil && len(data) == 0 {
		err = fmt.Errorf("%w: Secret %q is empty", connection.ErrInvalidSecret, ref.Name)
	}
	return data, err
}
