// Package policy reads OpenShell's policy and provider-profile files, and works out what to send to a gateway.
// It is stricter than a gateway, which lets a misspelt value fail open. Nothing here does any I/O.
package policy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxSize bounds a file, both as written and with its aliases expanded. A gateway takes no more.
const MaxSize = 256 << 10

const (
	maxDepth    = 64
	maxWarnings = 20
)

// Problem is an error or a warning about a file.
type Problem struct {
	// Line counts from 1. It is zero, and Path is empty, for the file as a whole.
	Line int
	// Path is like network_policies.github.endpoints[0].port.
	Path    string
	Message string
}

func (p *Problem) Error() string {
	text := p.Message
	if p.Path != "" {
		text = p.Path + ": " + text
	}
	if p.Line > 0 {
		text = fmt.Sprintf("line %d: %s", p.Line, text)
	}
	return text
}

// document is one reading of a file. It keeps the first error, so that readers need not check for one.
type document struct {
	// profile selects the few ways in which a profile spells its endpoints differently.
	profile  bool
	room     int
	err      *Problem
	warnings []*Problem
}

func parse[T any](file []byte, doc *document, read func(*node) T) (*T, []*Problem, error) {
	root, problem := load(file)
	if problem != nil {
		return nil, nil, cmp.Or(firstSlip(file), problem)
	}
	doc.room = MaxSize
	if problem := doc.measure(root, 0); problem != nil {
		return nil, nil, problem
	}
	value := read(&node{doc: doc, yaml: root, line: root.Line})
	// A file that parses may have these inside a text, so they explain only an error that does not come before them.
	if doc.err != nil {
		if slip := firstSlip(file); slip != nil && slip.Line <= doc.err.Line {
			return nil, nil, slip
		}
		return nil, nil, doc.err
	}
	return &value, doc.warnings, nil
}

var syntaxError = regexp.MustCompile(`(?s)\Ayaml: (?:line (\d+): )?(.*)`)

func load(file []byte) (*yaml.Node, *Problem) {
	if len(file) > MaxSize {
		return nil, &Problem{Message: fmt.Sprintf("the file has %d bytes; keep it within 256 KiB", len(file))}
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(file)); ; {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, &Problem{Message: "the file is empty"}
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			problem := &Problem{Message: err.Error()}
			if match := syntaxError.FindStringSubmatch(problem.Message); match != nil {
				problem.Line, _ = strconv.Atoi(match[1])
				problem.Message = fmt.Sprintf("not valid YAML: %.200s", match[2])
			}
			return nil, problem
		case next.Content[0].ShortTag() == "!!null":
		case root != nil:
			return nil, &Problem{Line: next.Line, Message: "a second YAML document starts here; keep one in each file"}
		default:
			root = next.Content[0]
		}
	}
}

const tooLarge = "the file expands past 256 KiB; repeat less through aliases and nesting"

// measure stops at the limit, so an alias bomb costs no more than a file of the largest size.
func (d *document) measure(n *yaml.Node, depth int) *Problem {
	if depth > maxDepth {
		return &Problem{Line: n.Line, Message: fmt.Sprintf("nested more than %d deep, or an alias refers to itself", maxDepth)}
	}
	if n.Alias != nil {
		return d.measure(n.Alias, depth+1)
	}
	if d.room -= len(n.Value) + 1; d.room < 0 {
		return &Problem{Message: tooLarge}
	}
	for _, child := range n.Content {
		if problem := d.measure(child, depth+1); problem != nil {
			return problem
		}
	}
	return nil
}

// node is a value and its place in the file.
type node struct {
	doc    *document
	yaml   *yaml.Node
	line   int
	parent *node
	// A node has a key in a mapping, or an index in a list.
	key   string
	index int
}

func (n *node) child(value *yaml.Node, line int, key string, index int) *node {
	if value.Alias != nil {
		value = value.Alias
	}
	return &node{doc: n.doc, yaml: value, line: line, parent: n, key: key, index: index}
}

var plainKey = regexp.MustCompile(`\A[\w-]{1,60}\z`)

func (n *node) path() string {
	switch {
	case n.parent == nil:
		return ""
	case n.parent.yaml.Kind == yaml.SequenceNode:
		return fmt.Sprintf("%s[%d]", n.parent.path(), n.index)
	default:
		return strings.TrimPrefix(n.parent.path()+"."+pathKey(n.key), ".")
	}
}

func pathKey(key string) string {
	if plainKey.MatchString(key) {
		return key
	}
	return quote(key)
}

// quote makes a user's text safe to show, and short.
func quote(text string) string { return fmt.Sprintf("%.60q", text) }

func (n *node) fail(message string) {
	if n.doc.err == nil {
		n.doc.err = &Problem{Line: n.line, Path: n.path(), Message: message}
	}
}

func (n *node) warn(message string) {
	if len(n.doc.warnings) < maxWarnings {
		n.doc.warnings = append(n.doc.warnings, &Problem{Line: n.line, Path: n.path(), Message: message})
	}
}
