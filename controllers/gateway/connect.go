package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/types"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/controllers/gateway/managed"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/refs"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

// connector finds the way to one gateway. What blocks that is in the State that it returns, and in the error only if
// it also calls for a log line and a retry.
type connector struct {
	gateway    *v1alpha1.Gateway
	connection *connection.Connection
	refs       *refs.Reader
	cluster    *ownership.Cluster
	backup     connection.CredentialBackup
	store      *loop.Store
	trail      trail.Trail
}

func (r *Reconciler) connector(s scope) connector {
	return connector{s.gateway, r.Pool.Connection(s.key), r.Refs, r.Cluster, r.backup, r.store, s.trail}
}

// login is a target with its credentials.
type login struct {
	connection.Target
	// secretGone is set if the credentials are the kept copy, which is for teardown only.
	secretGone error
}

func (c connector) connectExternal(ctx context.Context) (connection.State, error) {
	external := c.gateway.Spec.External
	target := login{Target: connection.Target{Endpoint: external.Endpoint, Workspace: string(c.gateway.Spec.Workspace), OIDC: external.OIDC}}
	c.gateway.Status.ClientSecretName = ""
	if ref := external.CredentialsSecretRef; ref != nil {
		c.gateway.Status.ClientSecretName = ref.Name
		var err error
		if target, err = c.withSecret(ctx, target.Target, *ref, "spec.external.credentialsSecretRef"); err != nil {
			return stateOf(nil, nil, err)
		}
	}
	remote, err := c.dial(ctx, target.Target)
	if err == nil {
		err = c.backUp(ctx, target.Target)
	}
	return stateOf(remote, target.secretGone, err)
}

func (c connector) connectManaged(ctx context.Context, runtime *managed.Runtime, provisionErr error) (connection.State, error) {
	certificate, err := runtime.Certificate(ctx, provisionErr)
	if err != nil {
		return stateOf(nil, nil, err)
	}
	target := login{Target: connection.Target{Endpoint: runtime.Endpoint(), Workspace: string(c.gateway.Spec.Workspace)}}
	if oidc := runtime.Login(); oidc != nil {
		target.OIDC = oidc.Login()
		if target, err = c.withSecret(ctx, target.Target, oidc.CredentialsSecretRef, managed.LoginField); err != nil {
			return stateOf(nil, nil, err)
		}
	}
	credentials := maps.Clone(certificate)
	for _, key := range []string{connection.ClientIDKey, connection.ClientSecretKey, connection.IssuerCAKey} {
		if value, has := target.Credentials[key]; has {
			credentials[key] = value
		}
	}
	target.Credentials = credentials

	remote, err := c.dial(ctx, target.Target)
	if err != nil {
		return stateOf(nil, nil, runtime.ExplainByPod(err))
	}
	return stateOf(remote, target.secretGone, c.backUp(ctx, target.Target))
}

func stateOf(remote openshell.Client, secretGone, err error) (connection.State, error) {
	switch err = connection.Explain(err); {
	case loop.IsBlocked(err):
		return connection.State{Client: remote, Err: err}, nil
	case remote == nil:
		return connection.State{Err: err}, err
	default:
		return connection.State{Client: remote, Err: secretGone}, err
	}
}

// withSecret reads a Secret, and falls back on the copy if that is gone.
func (c connector) withSecret(ctx context.Context, target connection.Target, ref v1alpha1.LocalReference, field string) (found login, err error) {
	found.Target = target
	found.Credentials, err = c.refs.NamedSecret(ctx, types.NamespacedName{Namespace: c.gateway.Namespace, Name: ref.Name}, field)
	switch {
	case loop.IsBlocked(err):
		found.secretGone = err
		if found.Credentials, err = c.backup.Load(ctx, c.gateway, target); found.Credentials == nil {
			err = cmp.Or(err, found.secretGone)
		}
	case err == nil && len(found.Credentials) == 0:
		err = fmt.Errorf("%w: Secret %q is empty", connection.ErrInvalidSecret, ref.Name)
	}
	return found, err
}

// dial returns a client only once the gateway's identity has been checked and saved.
func (c connector) dial(ctx context.Context, target connection.Target) (openshell.Client, error) {
	remote, err := c.connection.Dial(ctx, target)
	if err != nil {
		return nil, err
	}
	id, err := c.workspaceID(ctx, remote)
	if target.OIDC != nil && errors.Is(err, openshell.ErrUnauthenticated) {
		// A token can be revoked long before it ends, and the next dial gets a new one.
		remote.Close()
	}
	if err == nil {
		err = c.acceptIdentity(ctx, connection.Identity{ID: id, Endpoint: target.Endpoint})
	}
	if err != nil {
		return nil, err
	}
	return remote, nil
}

func (c connector) backUp(ctx context.Context, target connection.Target) error {
	// The cluster's id lives beside the copy, and reading it makes their namespace if need be.
	if _, err := c.cluster.ID(ctx); err != nil {
		return err
	}
	return c.backup.Save(ctx, c.gateway, target)
}

func (c connector) workspaceID(ctx context.Context, remote openshell.Client) (string, error) {
	id, err := remote.WorkspaceID(ctx)
	if !errors.Is(err, openshell.ErrNotFound) {
		return id, err
	}
	workspace := c.gateway.Spec.Workspace
	if c.gateway.Spec.Suspend {
		return "", loop.Waiting(v1alpha1.ReasonSuspended, "workspace %q does not exist, and spec.suspend keeps it from being created", workspace)
	}
	if id, err = remote.CreateWorkspace(ctx); errors.Is(err, openshell.ErrAlreadyExists) {
		return remote.WorkspaceID(ctx)
	}
	c.trail.Record(ctx, trail.Act{Action: "create the workspace", Why: fmt.Sprintf("The gateway has no workspace %q", workspace)}, err)
	return id, err
}

// acceptIdentity saves who answered before any child is let through to it.
func (c connector) acceptIdentity(ctx context.Context, seen connection.Identity) error {
	change := connection.Compare(c.gateway, seen)
	if change == connection.Replaced {
		return loop.Stalled(v1alpha1.ReasonGatewayReplaced,
			"%s is not the gateway that was at %s, which may still run this Gateway's sandboxes. Put the endpoint back, or leave them behind with: %s",
			seen.Endpoint, connection.KnownIdentity(c.gateway).Endpoint, ownership.AnnotateCommand("osgw", c.gateway, v1alpha1.AcceptIdentityAnnotation, seen.ID))
	}
	if err := c.store.EditMetadata(ctx, c.gateway, func() { seen.Annotate(c.gateway) }); err != nil {
		return err
	}
	if change == connection.Rebuilt {
		c.trail.Warning(ctx, v1alpha1.EventGatewayRebuilt, "The gateway was destroyed and rebuilt; each Sandbox now follows its missingPolicy")
	}
	c.gateway.Status.Identity, c.gateway.Status.Endpoint = seen.ID, seen.Endpoint
	return nil
}
