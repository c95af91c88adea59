package openshell

import (
	"context"
	"time"
)

// Inference manages the workspace's one route behind inference.local. Every call to 0.1.x is ErrInvalid.
type Inference interface {
	// InferenceRoute is ErrNotFound if there is none.
	InferenceRoute(ctx context.Context) (Route, error)
	// SetInferenceRoute does not try the model server, which may not be up yet.
	SetInferenceRoute(ctx context.Context, route Route) error
	DeleteInferenceRoute(ctx context.Context) error
}

// Route leads to a model. It has no labels.
type Route struct {
	Provider, Model string
	// Timeout is in whole seconds. Zero is the gateway's default.
	Timeout time.Duration
}
