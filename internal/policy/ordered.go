package policy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// marshalInOrder writes YAML by JSON tags. Unlike sigs.k8s.io/yaml it keeps the order of the fields, so that
// a file opens with its version and an endpoint with its host.
func marshalInOrder(file policyFile) ([]byte, error) {
	encoded, err := json.Marshal(file)
	if err != nil {
		return nil, err
	}
	tokens := json.NewDecoder(bytes.NewReader(encoded))
	tokens.UseNumber()
	root, err := nextNode(tokens)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		return nil, err
	}
	err = encoder.Close()
	return out.Bytes(), err
}

func nextNode(tokens *json.Decoder) (*yaml.Node, error) {
	token, err := tokens.Token()
	if err != nil {
		return nil, err
	}
	switch value := token.(type) {
	case json.Delim:
		return collection(tokens, value)
	case string:
		n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
		// The encoder would leave << bare, and does not keep the edges of every multi-line text.
		if value == "<<" || strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsPrint(r) }) {
			n.Style = yaml.DoubleQuotedStyle
		}
		return n, nil
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}, nil
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}, nil
	}
}

func collection(tokens *json.Decoder, opening json.Delim) (*yaml.Node, error) {
	n := &yaml.Node{Kind: yaml.MappingNode}
	if opening == '[' {
		n.Kind = yaml.SequenceNode
	}
	for tokens.More() {
		child, err := nextNode(tokens)
		if err != nil {
			return nil, err
		}
		n.Content = append(n.Content, child)
	}
	_, err := tokens.Token()
	return n, err
}
