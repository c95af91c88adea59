package policy

import (
	"slices"
	"strings"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// restrictions are the keys of an endpoint that act only on traffic which the sandbox's proxy reads.
var restrictions = []string{
	"access", "rules", "deny_rules", "enforcement", "path",
	"persisted_queries", "graphql_persisted_queries", "graphql_max_body_bytes", "json_rpc", "json_rpc_max_body_bytes",
}

func checkDestination(n *node, e openshell.Endpoint, present found) {
	switch {
	case e.Host == "" && (len(e.AllowedIPs) == 0 || e.Protocol == "tcp"):
		n.fail("host is missing")
	case e.Port == 0 && len(e.Ports) == 0:
		n.fail("port is missing")
	case e.CredentialSigning != "" && e.SigningService == "":
		n.fail("signing_service is missing, and credential_signing needs it")
	case e.Port != 0 && len(e.Ports) > 0 && !slices.Contains(e.Ports, e.Port):
		present.warn("port", "has no effect beside ports; add it to that list")
	}
}

func checkInspection(n *node, e openshell.Endpoint, present found) {
	if e.Protocol != "mcp" {
		present.fail("mcp", "needs protocol: mcp")
	}
	if len(e.Rules) > 0 {
		present.fail("access", "cannot be combined with rules; keep one of them")
	}
	switch e.Protocol {
	case "":
		present.fail("deny_rules", "has no effect without protocol, and a gateway refuses it; add one, such as protocol: rest")
		for _, key := range restrictions {
			present.warn(key, "has no effect without protocol, so every request is allowed; add one, such as protocol: rest")
		}
		return
	case "tcp":
		for _, key := range restrictions {
			present.fail(key, "cannot be combined with protocol: tcp, which is not inspected")
		}
		return
	case "mcp", "json-rpc":
		present.fail("access", "cannot be combined with protocol: "+e.Protocol+"; write rules")
	}
	switch {
	case e.Protocol == "sql" && e.Enforcement == "enforce":
		present.fail("enforcement", "must be audit, as OpenShell cannot enforce protocol: sql")
	case e.Access == "" && len(e.Rules) == 0 && !allowsKnownMethods(e):
		present.fail("protocol", "needs access or rules, to say what is allowed")
	case e.TLS == "skip":
		present.warn("tls", "skip leaves encrypted requests uninspected, so no rule applies to them")
	case e.Enforcement == "" && e.Protocol != "sql" && (e.Access != "full" || len(e.DenyRules) > 0):
		n.warn("only logs the requests that break its rules; add enforcement: enforce to block them")
	}
}

func allowsKnownMethods(e openshell.Endpoint) bool {
	return e.MCP != nil && e.MCP.AllowAllKnownMethods != nil && *e.MCP.AllowAllKnownMethods
}

// checkRequest refuses rules that a sandbox could not load, because a failed load cuts all of its egress.
func checkRequest(n *node, e openshell.Endpoint, r openshell.Request, present found) {
	if len(present) == 0 {
		n.fail("is empty; say which requests it matches")
	}
	switch e.Protocol {
	case "mcp", "json-rpc":
		checkCall(n, e, r, present)
	case "graphql":
		if r.OperationType == "" {
			n.fail("operation_type is missing")
		}
	case "rest":
		for _, key := range []string{"operation_type", "operation_name", "fields", "command"} {
			present.warn(key, "has no effect with protocol: rest")
		}
	}
	if e.Protocol != "mcp" {
		present.fail("tool", "needs protocol: mcp")
		present.fail("params", "needs protocol: mcp")
	}
}

func checkCall(n *node, e openshell.Endpoint, r openshell.Request, present found) {
	for _, key := range []string{"path", "query"} {
		present.fail(key, "cannot be combined with protocol: "+e.Protocol+"; match the method")
	}
	_, namesTool := r.Params["name"]
	glob := strings.ContainsAny(r.Method, "*?[]{}")
	switch {
	case r.Method == "" && !allowsKnownMethods(e):
		n.fail("method is missing")
	case e.Protocol == "json-rpc" && glob && r.Method != "*":
		present.fail("method", "must be * or a whole name")
	case e.Protocol == "mcp" && glob && !strings.HasPrefix(r.Method, "tools/"):
		present.fail("method", "must be a whole name, or a glob that begins with tools/")
	case e.Protocol == "mcp" && namesTool && r.Method != "" && r.Method != "tools/call":
		present.fail("method", "must be tools/call in a rule that names a tool")
	case len(r.Params) > 1 || len(r.Params) == 1 && !namesTool:
		// Only a warning, as a later release may match arguments.
		present.warn("params", "a 0.0.x sandbox can match only name, and fails to load a policy with more")
	}
}
