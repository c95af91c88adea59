package gateway

import (
	"context"
	"errors"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// connect finds the way to the gateway, or what blocks it, and tells the Gateway's children.
func (p *pass) connect(ctx context.Context) error {
	err := connection.Explain(p.dial(ctx))
	if loop.Raced(err) {
		return err
	}
	if obstacle, ok := errors.AsType[*loop.Obstacle](err); ok {
		p.link.Obstacle, err = p.unreachable(obstacle), nil
	} else if err != nil && p.link.Client == nil {
		p.link.Obstacle = loop.Waiting(v1alpha1.ReasonGatewayUnreachable, "%v", err)
	}
	p.Pool.Publish(p.gateway, p.link)
	return err
}

func (p *pass) dial(ctx context.Context) error {
	target, err := p.target(ctx)
	if err != nil {
		return err
	}
	gateway, err := p.Pool.Connect(ctx, p.key, target)
	if err != nil {
		return err
	}
	id, err := p.workspaceID(ctx, gateway)
	if target.OIDC != nil && errors.Is(err, openshell.ErrUnauthenticated) {
		// A token can be revoked long before it ends, and the next dial gets a new one.
		gateway.Close()
	}
	if err != nil {
		return err
	}
	if err := p.acceptIdentity(ctx, connection.Identity{ID: id, Endpoint: target.Endpoint}); err != nil {
		return err
	}
	p.link.Client = gateway

	// The cluster's id lives beside the copy, and reading it makes their namespace if need be.
	if _, err := p.Cluster.ID(ctx); err != nil {
		return err
	}
	if p.runtime != nil && target.OIDC == nil {
		// The certificate is in the runtime namespace, which outlives the teardown.
		target.Credentials = nil
	}
	return p.keeper.Keep(ctx, p.gateway, target)
}

func (p *pass) workspaceID(ctx context.Context, gateway openshell.Client) (string, error) {
	id, err := gateway.WorkspaceID(ctx)
	if !errors.Is(err, openshell.ErrNotFound) {
		return id, err
	}
	if p.gateway.Spec.Suspend {
		return "", loop.Waiting(v1alpha1.ReasonSuspended, "workspace %q does not exist, and spec.suspend keeps it from being created", p.gateway.Spec.Workspace)
	}
	if id, err = gateway.CreateWorkspace(ctx); errors.Is(err, openshell.ErrAlreadyExists) {
		return gateway.WorkspaceID(ctx)
	}
	return id, err
}

// acceptIdentity saves who answered before any child is let through to it.
func (p *pass) acceptIdentity(ctx context.Context, seen connection.Identity) error {
	change := connection.Compare(p.gateway, seen)
	if change == connection.Replaced {
		return loop.Stalled(v1alpha1.ReasonGatewayReplaced,
			"%s is not the gateway that was at %s, which may still run this Gateway's sandboxes. Put the endpoint back, or leave them behind with: kubectl -n %s annotate --overwrite osgw %s %s=%s",
			seen.Endpoint, connection.KnownIdentity(p.gateway).Endpoint, p.key.Namespace, p.key.Name, v1alpha1.AcceptIdentityAnnotation, seen.ID)
	}
	if err := p.store.EditMetadata(ctx, p.gateway, func() { seen.Annotate(p.gateway) }); err != nil {
		return err
	}
	if change == connection.Rebuilt {
		p.store.Warn(p.gateway, v1alpha1.EventGatewayRebuilt, "The gateway was destroyed and rebuilt; each Sandbox now follows its missingPolicy")
	}
	p.gateway.Status.Identity, p.gateway.Status.Endpoint = seen.ID, seen.Endpoint
	return nil
}
