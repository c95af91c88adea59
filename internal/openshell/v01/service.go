package v01

import (
	"context"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

func (c *calls) ExposeService(ctx context.Context, sandbox, name string, port uint16) (openshell.Service, error) {
	reply, err := c.rpc.ExposeService(ctx, &v01pb.ExposeServiceRequest{
		WorkspaceScope: c.scope, Sandbox: sandbox, Name: name, TargetPort: uint32(port), Domain: true,
	})
	return *service(reply), err
}

func (c *calls) ListServices(ctx context.Context, sandbox string) ([]openshell.Service, error) {
	return pages(func(token string) ([]openshell.Service, string, error) {
		reply, err := c.rpc.ListServices(ctx, &v01pb.ListServicesRequest{WorkspaceScope: c.scope, Sandbox: sandbox, PageSize: dialect.PageSize, PageToken: token})
		return dialect.Each(reply.GetServices(), service), reply.GetNextPageToken(), err
	})
}

func (c *calls) DeleteService(ctx context.Context, sandbox, name string) error {
	reply, err := c.rpc.DeleteService(ctx, &v01pb.DeleteServiceRequest{WorkspaceScope: c.scope, Sandbox: sandbox, Name: name, AllowMissing: true})
	return deleted(reply.GetOutcome(), err)
}

func service(message *v01pb.ServiceEndpointResponse) *openshell.Service {
	endpoint := message.GetEndpoint()
	return &openshell.Service{
		Sandbox: openshell.Ref{Name: endpoint.GetSandbox(), ID: endpoint.GetSandboxId()},
		Name:    endpoint.GetName(), Port: uint16(endpoint.GetTargetPort()), URL: message.GetUrl(),
	}
}
