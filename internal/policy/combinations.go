package policy

import (
	"slices"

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
	allowsAll := e.MCP != nil && e.MCP.AllowAllKnownMethods != nil && *e.MCP.AllowAllKnownMethods
	switch {
	case e.Access == "" && len(e.Rules) == 0 && !allowsAll:
		present.fail("protocol", "needs access or rules, to say what is allowed")
	case e.TLS == "skip":
		present.warn("tls", "skip leaves encrypted requests uninspected, so no rule applies to them")
	case e.Enforcement == "" && (e.Access != "full" || len(e.DenyRules) > 0):
		n.warn("only logs the requests that break its rules; add enforcement: enforce to block them")
	}
}
