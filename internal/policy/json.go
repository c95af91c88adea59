package policy

import (
	"encoding/json"
	"math"

	"go.yaml.in/yaml/v3"
)

// maxExact is the largest whole number that survives the wire, which has only floats here.
const maxExact = 1 << 53

// jsonObject reads a middleware's config, whose shape only the middleware knows.
func jsonObject(n *node) json.RawMessage {
	object := mapOf(jsonValue)(n)
	if object == nil {
		return []byte("{}")
	}
	return marshal(n, object)
}

func jsonValue(n *node) json.RawMessage {
	switch tag := n.yaml.ShortTag(); {
	case n.yaml.Kind == yaml.MappingNode:
		return jsonObject(n)
	case n.yaml.Kind == yaml.SequenceNode:
		return marshal(n, append([]json.RawMessage{}, listOf(jsonValue)(n)...))
	case n.null():
		return []byte("null")
	case tag == "!!bool":
		return marshal(n, boolean(n))
	case tag == "!!int":
		return marshal(n, number[int64](-maxExact, maxExact)(n))
	case tag == "!!float":
		var value float64
		if err := n.yaml.Decode(&value); err != nil || math.IsNaN(value) || math.Abs(value) > maxExact {
			n.fail("is not a number that a gateway can hold; put it in quotes")
		}
		if value == 0 {
			// Written back, a negative zero would be read as a plain one, and so as drift.
			return []byte("0")
		}
		return marshal(n, value)
	default:
		return marshal(n, text(n))
	}
}

func marshal[T any](n *node, value T) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		n.fail("cannot be written as JSON")
	}
	return encoded
}
