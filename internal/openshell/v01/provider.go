package v01

import (
	"context"
	"fmt"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

func (c *calls) CreateProvider(ctx context.Context, request openshell.NewProvider) (*openshell.Provider, error) {
	return provider(c.rpc.CreateProvider(ctx, &v01pb.CreateProviderRequest{WorkspaceScope: c.scope, Provider: &v01pb.Provider{
		Metadata: &v01pb.ObjectMeta{Name: request.Name, Labels: request.Labels, Annotations: request.Annotations},
		Type:     request.Type, Credentials: request.Credentials, Config: request.Config, ProfileWorkspace: c.workspace,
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

func (c *calls) ConfigureProvider(ctx context.Context, name string, changes map[string]string) (*openshell.Provider, error) {
	return provider(c.rpc.UpdateProvider(ctx, &v01pb.UpdateProviderRequest{WorkspaceScope: c.scope, Provider: &v01pb.Provider{Metadata: &v01pb.ObjectMeta{Name: name}, Config: changes}}))
}

func (c *calls) ProviderLoaded(ctx context.Context, sandbox, provider string) (bool, error) {
	reply, err := c.rpc.GetSandboxProviderStatus(ctx, &v01pb.GetSandboxProviderStatusRequest{WorkspaceScope: c.scope, Sandbox: sandbox, Provider: provider})
	state := reply.GetStatus().GetState()
	if state == v01pb.ProviderReadinessState_PROVIDER_READINESS_STATE_FAILED {
		err = fmt.Errorf("%w: the sandbox could not load the keys of provider %q; see its log", openshell.ErrPrecondition, provider)
	}
	return state == v01pb.ProviderReadinessState_PROVIDER_READINESS_STATE_READY, err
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
