package dial

import (
	"context"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

func (c *client) InferenceRoute(ctx context.Context) (openshell.Route, error) {
	route, err := c.calls.InferenceRoute(ctx)
	return route, c.confirm(ctx, err)
}

func (c *client) SetInferenceRoute(ctx context.Context, route openshell.Route) error {
	return c.confirm(ctx, c.calls.SetInferenceRoute(ctx, route))
}

func (c *client) DeleteInferenceRoute(ctx context.Context) error {
	return c.confirm(ctx, c.calls.DeleteInferenceRoute(ctx))
}
