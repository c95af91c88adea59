package dialect

import (
	"encoding/json"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// driverConfig is the part of a template's driver_config that we use.
type driverConfig struct {
	Kubernetes struct {
		Pod openshell.Placement `json:"pod"`
	} `json:"kubernetes"`
}

// encodePlacement returns nil for no placement, since 0.1.x by default refuses any driver_config.
func encodePlacement(placement openshell.Placement) (*structpb.Struct, error) {
	if placement.Empty() {
		return nil, nil
	}
	var config driverConfig
	config.Kubernetes.Pod = placement
	text, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}
	encoded := &structpb.Struct{}
	return encoded, encoded.UnmarshalJSON(text)
}

// DecodePlacement leaves out what does not have the shape of a placement, since any client can have written it.
func DecodePlacement(encoded *structpb.Struct) openshell.Placement {
	var config driverConfig
	if encoded != nil {
		text, _ := encoded.MarshalJSON()
		_ = json.Unmarshal(text, &config)
	}
	return config.Kubernetes.Pod
}
