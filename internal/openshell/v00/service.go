package v00

import (
	"context"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
)

func (c *calls) ExposeService(ctx context.Context, sandbox, name string, port uint16) (openshell.Service, error) {
	reply, err := c.rpc.ExposeService(ctx, &v00pb.ExposeServiceRequest{
		Workspace: c.workspace, Sandbox: sandbox, Service: name, TargetPort: uint32(port), Domain: true,
	})
	return *service(reply), err
}

func (c *calls) ListServices(ctx context.Context, sandbox string) ([]openshell.Service, error) {
	return pages(func(offset uint32) ([]openshell.Service, error) {
		reply, err := c.rpc.ListServices(ctx, &v00pb.ListServicesRequest{Workspace: c.workspace, Sandbox: sandbox, Limit: dialect.PageSize, Offset: offset})
		return dialect.Each(reply.GetServices(), service), err
	})
}

func (c *calls) DeleteService(ctx context.Context, sandbox, name string) error {
	reply, err := c.rpc.DeleteService(ctx, &v00pb.DeleteServiceRequest{Workspace: c.workspace, Sandbox: sandbox, Service: name})
	return deleted(reply.GetDeleted(), err)
}

func service(message *v00pb.ServiceEndpointResponse) *openshell.Service {
	endpoint := message.GetEndpoint()
	return &openshell.Service{
		Sandbox: openshell.Ref{Name: endpoint.GetSandboxName(), ID: endpoint.GetSandboxId()},
		Name:    endpoint.GetServiceName(), Port: uint16(endpoint.GetTargetPort()), URL: message.GetUrl(),
	}
}
