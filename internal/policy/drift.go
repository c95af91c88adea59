package policy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// A 0.1.x gateway writes this into an endpoint that names no version of MCP.
const defaultMCPVersion = "2025-11-25"

// Drift names, in a fixed order, each way in which a sandbox's latest revision differs from the policy that it should
// have, as ForCreate or ForUpdate gives it. The paths that a sandbox adds for itself are not among them.
func Drift(wanted, actual *openshell.Policy) []string {
	wanted, actual = cmp.Or(wanted, &openshell.Policy{}), cmp.Or(actual, &openshell.Policy{})
	var drift []string
	if !sameFilesystem(wanted.Filesystem, actual.Filesystem) {
		drift = append(drift, "filesystem_policy differs")
	}
	if compatibility(wanted) != compatibility(actual) {
		drift = append(drift, "landlock differs")
	}
	if runAs(wanted) != runAs(actual) {
		drift = append(drift, "process differs")
	}
	return slices.Concat(drift,
		driftByKey("network_policies.", wanted.Rules, actual.Rules, canonicalRule),
		driftByKey("network_middlewares.", wanted.Middlewares, actual.Middlewares, canonicalMiddleware))
}

func driftByKey[T any](section string, wanted, actual map[string]T, canonical func(key string, item T) T) (drift []string) {
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if item, ok := actual[key]; !ok {
			drift = append(drift, section+pathKey(key)+" is missing")
		} else if !sameJSON(canonical(key, wanted[key]), canonical(key, item)) {
			drift = append(drift, section+pathKey(key)+" differs")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(actual)) {
		if _, ok := wanted[key]; !ok {
			drift = append(drift, section+pathKey(key)+" is extra")
		}
	}
	return drift
}

// SameProfile reports whether two profiles say the same, apart from annotations and what the gateway sets.
func SameProfile(a, b *openshell.Profile) bool {
	return sameJSON(canonicalProfile(*a), canonicalProfile(*b))
}

// sameJSON reads an empty list or map as an absent one, as the wire does.
func sameJSON[T any](a, b T) bool {
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

// The canonical forms let something that another client sent equal the file that says the same.

func canonicalRule(key string, rule openshell.NetworkRule) openshell.NetworkRule {
	rule.Name = cmp.Or(rule.Name, key)
	rule.Endpoints = canonicalEndpoints(rule.Endpoints)
	return rule
}

func canonicalMiddleware(key string, m openshell.Middleware) openshell.Middleware {
	m.Name = cmp.Or(m.Name, key)
	if string(m.Config) == "{}" {
		m.Config = nil
	}
	return m
}

func canonicalEndpoints(endpoints []openshell.Endpoint) (canonical []openshell.Endpoint) {
	for _, e := range endpoints {
		e.TLS = automaticTLS(e.TLS)
		if e.MCP != nil {
			options := *e.MCP
			if options.Versions = slices.Sorted(slices.Values(options.Versions)); slices.Equal(options.Versions, []string{defaultMCPVersion}) {
				options.Versions = nil
			}
			e.MCP = nonEmptyMCP(options)
		}
		canonical = append(canonical, withBothPortForms(e))
	}
	return canonical
}

func canonicalProfile(p openshell.Profile) openshell.Profile {
	p.Annotations, p.ResourceVersion, p.Source, p.Scope = nil, 0, "", ""
	p.Endpoints = canonicalEndpoints(p.Endpoints)
	p.Credentials = slices.Clone(p.Credentials)
	for i, credential := range p.Credentials {
		if credential.TokenGrant != nil {
			grant := *credential.TokenGrant
			grant.GrantType = cmp.Or(grant.GrantType, "client-credentials")
			p.Credentials[i].TokenGrant = &grant
		}
	}
	return p
}
