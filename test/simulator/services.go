package simulator

import (
	"context"
	"fmt"
	"net"
	"strings"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// serviceResponse gives the URL that a real gateway would. Nothing answers there.
func (g *gateway) serviceResponse(service *v01pb.ServiceEndpoint) *v01pb.ServiceEndpointResponse {
	response := &v01pb.ServiceEndpointResponse{Endpoint: service}
	if !g.options.WithoutServiceRouting {
		_, port, _ := net.SplitHostPort(g.options.Address)
		meta := service.GetMetadata()
		response.Url = fmt.Sprintf("%s://%s--%s.openshell.localhost:%s/", g.options.scheme(), meta.GetWorkspace(), meta.GetName(), port)
	}
	return response
}

func (g *gateway) expose(sb *sandbox, name string, port uint32) (*v01pb.ServiceEndpoint, error) {
	if err := checkPort("target_port", port); err != nil {
		return nil, err
	}
	if err := checkName("service", name); name != "" && err != nil {
		return nil, err
	}
	meta := g.newMeta(sb.workspace(), strings.TrimSuffix(sb.name()+"--"+name, "--"))
	if old := sb.services[name].GetMetadata(); old != nil {
		meta.Id, meta.CreatedTime, meta.ResourceVersion = old.GetId(), old.GetCreatedTime(), old.GetResourceVersion()+1
	}
	if sb.services == nil {
		sb.services = map[string]*v01pb.ServiceEndpoint{}
	}
	sb.services[name] = &v01pb.ServiceEndpoint{Metadata: meta, SandboxId: sb.id(), Sandbox: sb.name(), Name: name, TargetPort: port, Domain: true}
	return sb.services[name], nil
}

func (g *gateway) ExposeService(_ context.Context, request *v01pb.ExposeServiceRequest) (*v01pb.ServiceEndpointResponse, error) {
	g.lock()
	defer g.unlock()
	sb, err := g.byName(request.GetWorkspaceScope(), request.GetSandbox())
	if err != nil {
		return nil, err
	}
	service, err := g.expose(sb, request.GetName(), request.GetTargetPort())
	if err != nil {
		return nil, err
	}
	return g.serviceResponse(service), nil
}

func (g *gateway) ListServices(_ context.Context, request *v01pb.ListServicesRequest) (*v01pb.ListServicesResponse, error) {
	g.lock()
	defer g.unlock()
	covers, err := g.listed(request.GetWorkspaceScope())
	if err != nil {
		return nil, err
	}
	var found []*v01pb.ServiceEndpoint
	for _, sb := range g.sandboxes {
		for _, service := range sb.services {
			if covers(sb) && (request.GetSandbox() == "" || request.GetSandbox() == sb.name()) {
				found = append(found, service)
			}
		}
	}
	query := key(request.GetWorkspaceScope().GetWorkspace(), request.GetSandbox())
	found, next, err := page(g.release, request, query, found, func(service *v01pb.ServiceEndpoint) string {
		return key(service.GetMetadata().GetWorkspace(), service.GetMetadata().GetName())
	})
	response := &v01pb.ListServicesResponse{NextPageToken: next}
	for _, service := range found {
		response.Services = append(response.Services, g.serviceResponse(service))
	}
	return response, err
}

func (g *gateway) DeleteService(_ context.Context, request *v01pb.DeleteServiceRequest) (*v01pb.DeleteServiceResponse, error) {
	g.lock()
	defer g.unlock()
	workspace, err := g.workspace(request.GetWorkspaceScope())
	if err := firstError(err, checkName("sandbox", request.GetSandbox())); err != nil {
		return nil, err
	}
	sb := g.sandboxes[key(workspace, request.GetSandbox())]
	if sb == nil || sb.services[request.GetName()] == nil {
		outcome, err := absent(request.GetAllowMissing() || g.release.legacy, "service")
		return &v01pb.DeleteServiceResponse{Outcome: outcome}, err
	}
	delete(sb.services, request.GetName())
	return &v01pb.DeleteServiceResponse{Outcome: v01pb.DeletionOutcome_DELETION_OUTCOME_COMPLETED}, nil
}
