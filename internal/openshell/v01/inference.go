package v01

import (
	"context"
	"fmt"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

var errNoInference = fmt.Errorf("%w: OpenShell 0.1.x has no inference.local", openshell.ErrInvalid)

func (*calls) InferenceRoute(context.Context) (openshell.Route, error) {
	return openshell.Route{}, errNoInference
}

func (*calls) SetInferenceRoute(context.Context, openshell.Route) error { return errNoInference }
func (*calls) DeleteInferenceRoute(context.Context) error               { return errNoInference }
