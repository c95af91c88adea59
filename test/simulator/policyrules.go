package simulator

import (
	"net"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// checkPolicy refuses what a gateway does. 0.0.x takes a misspelt enforcement or access, and fails open.
func (g *gateway) checkPolicy(policy *v01pb.SandboxPolicy) error {
	process := policy.GetProcess()
	if err := firstError(
		checkLimit("policy size", proto.Size(policy), maxTotalSize),
		checkPaths(policy.GetFilesystem()),
		checkIdentity("run_as_user", process.GetRunAsUser()),
		checkIdentity("run_as_group", process.GetRunAsGroup()),
	); err != nil {
		return err
	}
	for name, rule := range policy.GetNetworkPolicies() {
		if strings.HasPrefix(name, "_provider_") {
			return invalid("network_policies key '%s' uses the reserved '_provider_' prefix", name)
		}
		for _, endpoint := range rule.GetEndpoints() {
			if fault := g.endpointFault(endpoint); fault != "" {
				return invalid("policy contains unsafe content: network policy '%s': %s", name, fault)
			}
		}
	}
	return nil
}

func checkPaths(filesystem *commonpb.FilesystemPolicy) error {
	paths := slices.Concat(filesystem.GetReadOnly(), filesystem.GetReadWrite())
	for _, path := range paths {
		switch {
		case !strings.HasPrefix(path, "/") || slices.Contains(strings.Split(path, "/"), "..") || len(path) > 4096:
			return invalid("policy contains unsafe content: path must be absolute, short and free of '..': %.100s", path)
		case strings.Trim(path, "/") == "" && slices.Contains(filesystem.GetReadWrite(), path):
			return invalid("policy contains unsafe content: read-write path is overly broad: %s", path)
		}
	}
	return checkLimit("filesystem paths", len(paths), 256)
}

func checkIdentity(field, identity string) error {
	numeric := strings.Trim(identity, "0123456789") == "" && strings.Trim(identity, "0") != ""
	if identity != "" && identity != "sandbox" && !numeric {
		return invalid("policy contains unsafe content: %s must be 'sandbox' or a non-zero number, got '%s'", field, identity)
	}
	return nil
}

// endpointFault is empty for an endpoint that the gateway takes.
func (g *gateway) endpointFault(endpoint *v01pb.NetworkEndpoint) string {
	host, ports := endpoint.GetHost(), portsOf(endpoint)
	switch {
	case host == "" && (len(endpoint.GetAllowedIps()) == 0 || endpoint.GetProtocol() == "tcp"):
		return "endpoint has no host"
	case endpoint.GetProtocol() == "tcp" && net.ParseIP(host) != nil:
		return "a tcp endpoint needs a DNS name"
	case strings.HasPrefix(host, "*") && strings.Count(host, ".") < 2:
		return "wildcard host '" + host + "' is too broad"
	case checkPort("port", ports...) != nil:
		return "endpoint '" + host + "' needs a port in 1..=65535"
	case !g.release.legacy && endpoint.GetTls() > v01pb.NetworkTlsMode_NETWORK_TLS_MODE_SKIP:
		return "tls must be left out or 'skip'"
	default:
		return protocolFault(endpoint)
	}
}

func portsOf(endpoint *v01pb.NetworkEndpoint) []uint32 {
	if len(endpoint.GetPorts()) > 0 {
		return endpoint.GetPorts()
	}
	return []uint32{endpoint.GetPort()}
}

func protocolFault(endpoint *v01pb.NetworkEndpoint) string {
	// On 0.0.x a misspelt access is kept as text, and counts as set.
	hasAccess := spelling(endpoint.ProtoReflect(), endpoint.ProtoReflect().Descriptor().Fields().ByName("access")) != ""
	protocol, hasRules, hasDenials := endpoint.GetProtocol(), len(endpoint.GetRules()) > 0, len(endpoint.GetDenyRules()) > 0
	inspected := protocol != "" && protocol != "tcp"
	allowsKnownMethods := protocol == "mcp" && endpoint.GetMcp().GetAllowAllKnownMcpMethods()
	switch {
	case inspected && !slices.Contains([]string{"rest", "websocket", "graphql", "sql", "json-rpc", "mcp"}, protocol):
		return "unknown protocol '" + protocol + "'"
	case hasAccess && hasRules:
		return "rules and access are mutually exclusive"
	case hasAccess && slices.Contains([]string{"tcp", "json-rpc", "mcp"}, protocol), hasRules && protocol == "tcp":
		return "protocol " + protocol + " does not take that way to allow requests"
	case inspected && !hasAccess && !hasRules && !allowsKnownMethods:
		return "protocol " + protocol + " needs rules or access"
	case hasDenials && !inspected:
		return "deny_rules need a protocol that is inspected"
	default:
		return ""
	}
}

// loadFault is why a sandbox cannot load a policy that the gateway took, or else empty.
func loadFault(policy *v01pb.SandboxPolicy) string {
	for name, rule := range policy.GetNetworkPolicies() {
		for _, endpoint := range rule.GetEndpoints() {
			allowsBadly := slices.ContainsFunc(endpoint.GetRules(), func(rule *commonpb.L7Rule) bool { return ambiguous(rule.GetAllow()) })
			if allowsBadly || slices.ContainsFunc(endpoint.GetDenyRules(), ambiguous) {
				return "L7 policy validation failed:\n" + name + ": matcher cannot specify both 'glob' and 'any'"
			}
			if slices.ContainsFunc(endpoint.GetRules(), matchesArguments) {
				return "L7 policy validation failed:\n" + name + ": MCP tool argument matching is not supported yet"
			}
		}
	}
	return ""
}

func matchesArguments(rule *commonpb.L7Rule) bool {
	params := rule.GetAllow().GetParams()
	return len(params) > 1 || len(params) == 1 && params["name"] == nil
}

func ambiguous(match *commonpb.L7Match) bool {
	for _, matchers := range []map[string]*commonpb.L7QueryMatcher{match.GetQuery(), match.GetParams()} {
		for _, matcher := range matchers {
			if matcher.GetGlob() != "" && len(matcher.GetAny()) > 0 {
				return true
			}
		}
	}
	return false
}

// checkStaticSections compares with the policy in the spec, which no update changes.
func checkStaticSections(original, update *v01pb.SandboxPolicy) error {
	before, after := original.GetFilesystem(), update.GetFilesystem()
	switch {
	case original == nil:
		return nil
	case !proto.Equal(original.GetLandlock(), update.GetLandlock()):
		return invalid("landlock policy cannot be changed on a live sandbox (applied at startup)")
	case !proto.Equal(original.GetProcess(), update.GetProcess()):
		return invalid("process policy cannot be changed on a live sandbox (applied at startup)")
	case before == nil:
		return nil
	case after == nil:
		return invalid("filesystem policy cannot be removed on a live sandbox")
	case before.GetIncludeWorkdir() != after.GetIncludeWorkdir():
		return invalid("filesystem include_workdir cannot be changed on a live sandbox")
	}
	for _, path := range without(before.GetReadOnly(), after.GetReadOnly()) {
		return invalid("filesystem read_only path '%s' cannot be removed on a live sandbox", path)
	}
	for _, path := range without(before.GetReadWrite(), after.GetReadWrite()) {
		return invalid("filesystem read_write path '%s' cannot be removed on a live sandbox", path)
	}
	return nil
}

func without(items, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(unwanted, item) })
}
