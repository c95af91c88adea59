package provider

import (
	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
)

// memory is what one pass over a Provider leaves for the next. It holds no key.
type memory struct {
	// stored is the record of the last write to the gateway, so that a refused status write does not repeat it.
	stored *v1alpha1.StoredKeys
	doubt  connection.Doubt
}
