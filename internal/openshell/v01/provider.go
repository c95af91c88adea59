package v01

import (
	"context"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

func (c *calls) CreateProvider(ctx context.Context, request openshell.NewProvider) (*openshell.Provider, error) {
	return provider(c.rpc.CreateProvider(ctx, &v01pb.CreateProviderRequest{WorkspaceScope: c.scope, Provider: &v01pb.Provider{
		Metadata: &v01pb.ObjectMeta{Name: request.Name, Labels: request.Labels, Annotations: request.Annotations},
		Type:     request.Type, Credentials: request.Credentials, ProfileWorkspace: c.workspace,
	}}))
}

func (c *calls) GetProvider(ctx context.Context, name string) (*openshell.Provider, error) {
	return provider(c.rpc.GetProvider(ctx, &v01pb.GetProviderRequest{WorkspaceScope: c.scope, Name: name}))
}

func (c *calls) UpdateProvider(ctx context.Context, name string, set openshell.Credentials, remove []string) (*openshell.Provider, error) {
	return provider(c.rpc.UpdateProvider(ctx, &v01pb.UpdateProviderRequest{WorkspaceScope: c.scope, Provider: &v01pb.Provider{
		Metadata: &v01pb.ObjectMeta{Name: name}, Credentials: dialect.CredentialChanges(set, remove),
	}}))
}

func (c *calls) DeleteProvider(ctx context.Context, name string) error {
	reply, err := c.rpc.DeleteProvider(ctx, &v01pb.DeleteProviderRequest{WorkspaceScope: c.scope, Name: name, AllowMissing: true})
	return deleted(reply.GetOutcome(), err)
}

func (c *calls) AttachProvider(ctx context.Context, sandbox, provider string) error {
	_, err := c.rpc.AttachSandboxProvider(ctx, &v01pb.AttachSandboxProviderRequest{WorkspaceScope: c.scope, Sandbox: sandbox, Provider: provider})
	return err
}

func (c *calls) DetachProvider(ctx context.Context, sandbox, provider string) error {
	_, err := c.rpc.DetachSandboxProvider(ctx, &v01pb.DetachSandboxProviderRequest{WorkspaceScope: c.scope, Sandbox: sandbox, Provider: provider})
	return err
}

func provider(reply *v01pb.ProviderResponse, err error) (*openshell.Provider, error) {
	if err != nil {
		return nil, err
	}
	return dialect.Provider(reply.GetProvider()), nil
}
