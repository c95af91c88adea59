package policy

import (
	"encoding/json"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// Format writes a policy as a file, from which Parse reads one with no Drift.
func Format(p *openshell.Policy) ([]byte, error) {
	file := policyFile{
		Version: 1, Filesystem: p.Filesystem, Landlock: p.Landlock, Process: p.Process,
		Rules: map[string]ruleFile{}, Middlewares: p.Middlewares,
	}
	for key, rule := range p.Rules {
		formatted := ruleFile{Name: rule.Name, Binaries: rule.Binaries}
		if rule.Name == key {
			formatted.Name = ""
		}
		for _, e := range canonicalEndpoints(rule.Endpoints) {
			formatted.Endpoints = append(formatted.Endpoints, formatEndpoint(e))
		}
		file.Rules[key] = formatted
	}
	return marshalInOrder(file)
}

// These hold what a file spells differently from the wire. A field overrides an embedded one of the same name.
type (
	policyFile struct {
		Version     uint32                          `json:"version"`
		Filesystem  *openshell.Filesystem           `json:"filesystem_policy,omitempty"`
		Landlock    *openshell.Landlock             `json:"landlock,omitempty"`
		Process     *openshell.Process              `json:"process,omitempty"`
		Rules       map[string]ruleFile             `json:"network_policies,omitempty"`
		Middlewares map[string]openshell.Middleware `json:"network_middlewares,omitempty"`
	}
	ruleFile struct {
		Name      string             `json:"name,omitempty"`
		Endpoints []endpointFile     `json:"endpoints,omitempty"`
		Binaries  []openshell.Binary `json:"binaries,omitempty"`
	}
	endpointFile struct {
		openshell.Endpoint
		Rules     []allowFile   `json:"rules,omitempty"`
		DenyRules []requestFile `json:"deny_rules,omitempty"`
		MCP       *optionsFile  `json:"mcp,omitempty"`
		JSONRPC   *optionsFile  `json:"json_rpc,omitempty"`
	}
	optionsFile struct {
		*openshell.MCP
		MaxBodyBytes uint32 `json:"max_body_bytes,omitempty"`
	}
	allowFile struct {
		Allow requestFile `json:"allow"`
	}
	requestFile struct {
		openshell.Request
		Query  map[string]matcherFile `json:"query,omitempty"`
		Params map[string]matcherFile `json:"params,omitempty"`
	}
	matcherFile openshell.Matcher
)

func (m matcherFile) MarshalJSON() ([]byte, error) {
	if len(m.Any) == 0 {
		return json.Marshal(m.Glob)
	}
	return json.Marshal(openshell.Matcher(m))
}

func formatEndpoint(e openshell.Endpoint) endpointFile {
	file := endpointFile{Endpoint: e}
	if len(e.Ports) == 1 {
		file.Ports = nil
	} else {
		file.Port = 0
	}
	file.JSONRPCMaxBodyBytes = 0
	switch options := (optionsFile{MCP: e.MCP, MaxBodyBytes: e.JSONRPCMaxBodyBytes}); {
	case options == optionsFile{}:
	case e.Protocol == "mcp":
		file.MCP = &options
	default:
		file.JSONRPC = &options
	}
	for _, rule := range e.Rules {
		file.Rules = append(file.Rules, allowFile{formatRequest(rule.Allow)})
	}
	for _, rule := range e.DenyRules {
		file.DenyRules = append(file.DenyRules, formatRequest(rule))
	}
	return file
}

func formatRequest(r openshell.Request) requestFile {
	file := requestFile{Request: r, Query: map[string]matcherFile{}, Params: map[string]matcherFile{}}
	for name, m := range r.Query {
		file.Query[name] = matcherFile(m)
	}
	for name, m := range r.Params {
		file.Params[name] = matcherFile(m)
	}
	return file
}
