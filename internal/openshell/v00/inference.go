package v00

import (
	"context"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
)

func (c *calls) InferenceRoute(ctx context.Context) (openshell.Route, error) {
	reply, err := c.inference.GetInferenceRoute(ctx, &v00pb.InferenceRouteRequest{Workspace: c.workspace})
	return openshell.Route{Provider: reply.GetProviderName(), Model: reply.GetModelId(), Timeout: time.Duration(reply.GetTimeoutSecs()) * time.Second}, err
}

func (c *calls) SetInferenceRoute(ctx context.Context, route openshell.Route) error {
	_, err := c.inference.SetInferenceRoute(ctx, &v00pb.SetInferenceRouteRequest{
		Workspace: c.workspace, ProviderName: route.Provider, ModelId: route.Model, TimeoutSecs: uint64(route.Timeout / time.Second), NoVerify: true,
	})
	return err
}

func (c *calls) DeleteInferenceRoute(ctx context.Context) error {
	_, err := c.inference.DeleteInferenceRoute(ctx, &v00pb.InferenceRouteRequest{Workspace: c.workspace})
	return err
}
