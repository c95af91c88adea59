package openshell

import "context"

// Services exposes a sandbox's ports through the gateway. A watch shows none of this.
type Services interface {
	// ExposeService creates the service, or changes its port.
	ExposeService(ctx context.Context, sandbox, name string, port uint16) (Service, error)
	// ListServices reads every page of one sandbox's services, or of the whole workspace's if sandbox is empty.
	ListServices(ctx context.Context, sandbox string) ([]Service, error)
	DeleteService(ctx context.Context, sandbox, name string) error
}

// Service is an exposed port.
type Service struct {
	Sandbox Ref
	Name    string
	Port    uint16
	// URL is empty on a gateway that does not route services.
	URL string
}

// ServicesBySandbox groups services by their sandbox's id, and then by name.
func ServicesBySandbox(services []Service) map[string]map[string]Service {
	grouped := map[string]map[string]Service{}
	for _, service := range services {
		if grouped[service.Sandbox.ID] == nil {
			grouped[service.Sandbox.ID] = map[string]Service{}
		}
		grouped[service.Sandbox.ID][service.Name] = service
	}
	return grouped
}
