package dial

import (
	"context"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

func (c *client) ExposeService(ctx context.Context, sandbox, name string, port uint16) (openshell.Service, error) {
	service, err := c.calls.ExposeService(ctx, sandbox, name, port)
	return service, c.confirm(ctx, err)
}

func (c *client) ListServices(ctx context.Context, sandbox string) ([]openshell.Service, error) {
	services, err := c.calls.ListServices(ctx, sandbox)
	return services, c.confirm(ctx, err)
}

func (c *client) DeleteService(ctx context.Context, sandbox, name string) error {
	return c.confirm(ctx, c.calls.DeleteService(ctx, sandbox, name))
}
