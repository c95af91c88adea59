package v00

import (
	"context"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
)

func (c *calls) CreateProvider(ctx context.Context, request openshell.NewProvider) (*openshell.Provider, error) {
	return provider(c.rpc.CreateProvider(ctx, &v00pb.CreateProviderRequest{Workspace: c.workspace, Provider: &v00pb.Provider{
		Metadata: &v00pb.ObjectMeta{Name: request.Name, Labels: request.Labels, Annotations: request.Annotations},
		Type:     request.Type, Credentials: request.Credentials, Config: request.Config, ProfileWorkspace: c.workspace,
	}}))
}

func (c *calls) GetProvider(ctx context.Context, name string) (*openshell.Provider, error) {
	return provider(c.rpc.GetProvider(ctx, &v00pb.GetProviderRequest{Workspace: c.workspace, Name: name}))
}

func (c *calls) UpdateProvider(ctx context.Context, name string, set openshell.Credentials, remove []string) (*openshell.Provider, error) {
	return provider(c.rpc.UpdateProvider(ctx, &v00pb.UpdateProviderRequest{Workspace: c.workspace, Provider: &v00pb.Provider{
		Metadata: &v00pb.ObjectMeta{Name: name}, Credentials: dialect.CredentialChanges(set, remove),
	}}))
}

func (c *calls) ConfigureProvider(ctx context.Context, name string, changes map[string]string) (*openshell.Provider, error) {
	return provider(c.rpc.UpdateProvider(ctx, &v00pb.UpdateProviderRequest{Workspace: c.workspace, Provider: &v00pb.Provider{Metadata: &v00pb.ObjectMeta{Name: name}, Config: changes}}))
}

func (*calls) ProviderLoaded(context.Context, string, string) (bool, error) { return false, nil }

func (c *calls) DeleteProvider(ctx context.Context, name string) error {
	reply, err := c.rpc.DeleteProvider(ctx, &v00pb.DeleteProviderRequest{Workspace: c.workspace, Name: name})
	return deleted(reply.GetDeleted(), err)
}

func (c *calls) AttachProvider(ctx context.Context, sandbox, provider string) error {
	_, err := c.rpc.AttachSandboxProvider(ctx, &v00pb.AttachSandboxProviderRequest{Workspace: c.workspace, SandboxName: sandbox, ProviderName: provider})
	return err
}

func (c *calls) DetachProvider(ctx context.Context, sandbox, provider string) error {
	_, err := c.rpc.DetachSandboxProvider(ctx, &v00pb.DetachSandboxProviderRequest{Workspace: c.workspace, SandboxName: sandbox, ProviderName: provider})
	return err
}

func provider(reply *v00pb.ProviderResponse, err error) (*openshell.Provider, error) {
	if err != nil {
		return nil, err
	}
	return dialect.Provider(reply.GetProvider()), nil
}
