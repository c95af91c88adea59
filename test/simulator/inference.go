package simulator

import (
	"context"
	"slices"

	"google.golang.org/grpc"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
)

// inferenceService is 0.0.x's second service. It keeps the route, and serves no model.
func (s *server) inferenceService() *grpc.ServiceDesc {
	service := v00pb.Inference_ServiceDesc
	service.ServiceName, service.Methods = wire.InferenceServiceName, slices.Clone(service.Methods)
	methods := v00pb.File_v00pb_inference_proto.Services().Get(0).Methods()
	for i, desc := range service.Methods {
		service.Methods[i].Handler = method{server: s, name: desc.MethodName, request: methods.Get(i).Input()}.unary(desc.Handler)
	}
	return &service
}

type inference struct {
	v00pb.UnimplementedInferenceServer
	*gateway
}

func (g inference) SetInferenceRoute(_ context.Context, request *v00pb.SetInferenceRouteRequest) (*v00pb.SetInferenceRouteResponse, error) {
	g.lock()
	defer g.unlock()
	workspace, err := g.workspace(in(request.GetWorkspace()))
	switch provider := g.providers[key(workspace, request.GetProviderName())]; {
	case err != nil:
		return nil, err
	case provider == nil:
		return nil, precondition("provider '%s' not found in workspace '%s'", request.GetProviderName(), workspace)
	case !slices.Contains([]string{"openai", "anthropic", "nvidia", "deepinfra", "google-vertex-ai", "aws-bedrock"}, provider.GetType()):
		return nil, invalid("provider '%s' has unsupported type '%s' for cluster inference", request.GetProviderName(), provider.GetType())
	}
	g.routes[workspace] = &v00pb.GetInferenceRouteResponse{ProviderName: request.GetProviderName(), ModelId: request.GetModelId(), TimeoutSecs: request.GetTimeoutSecs()}
	return &v00pb.SetInferenceRouteResponse{}, nil
}

func (g inference) GetInferenceRoute(_ context.Context, request *v00pb.InferenceRouteRequest) (*v00pb.GetInferenceRouteResponse, error) {
	g.lock()
	defer g.unlock()
	workspace, err := g.workspace(in(request.GetWorkspace()))
	if err == nil && g.routes[workspace] == nil {
		err = notFound("inference route 'inference.local' is not configured")
	}
	return g.routes[workspace], err
}

func (g inference) DeleteInferenceRoute(_ context.Context, request *v00pb.InferenceRouteRequest) (*v00pb.DeleteInferenceRouteResponse, error) {
	g.lock()
	defer g.unlock()
	workspace, err := g.workspace(in(request.GetWorkspace()))
	delete(g.routes, workspace)
	return &v00pb.DeleteInferenceRouteResponse{}, err
}

// AgentRequests logs an outbound request that the sandbox's policy has allowed.
func (s *Simulator) AgentRequests(name string) error {
	return s.change(name, func(sb *sandbox) {
		s.gateway.sandboxLine(sb, "NET:OPEN [INFO] ALLOWED /usr/bin/curl(42) -> api.example.com:443 [policy:model engine:opa]")
	})
}
