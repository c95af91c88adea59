package openshell

import (
	"context"
	"encoding/json"
	"strings"
)

// Policies reads and sets what a sandbox may do.
type Policies interface {
	// SetPolicy sends a whole policy and returns its revision, which is the latest one again if nothing differs.
	// The sandbox loads it some seconds later, or fails to.
	SetPolicy(ctx context.Context, sandbox string, policy *Policy) (uint32, error)
	// PolicyRevision reads one revision, or the latest for zero. A young sandbox has none, so here
	// ErrNotFound says nothing about the sandbox.
	PolicyRevision(ctx context.Context, sandbox string, revision uint32) (*PolicyRevision, error)
	SandboxConfig(ctx context.Context, ref Ref) (SandboxConfig, error)
}

// PolicyState says what the sandbox has made of a revision.
type PolicyState string

// The states of a revision. After PolicyFailed the sandbox may deny all egress.
const (
	PolicyPending    PolicyState = "pending"
	PolicyLoaded     PolicyState = "loaded"
	PolicyFailed     PolicyState = "failed"
	PolicySuperseded PolicyState = "superseded"
)

// PolicyRevision is one entry in a sandbox's policy history.
type PolicyRevision struct {
	Revision  uint32
	State     PolicyState
	LoadError string
	// Policy reads back exactly as it was sent.
	Policy *Policy
	// Active is the last revision that the sandbox loaded, or zero.
	Active uint32
}

// PolicyFailed recognises the line that is the only news of a failed load. It is a cue to read the revision.
func (l LogLine) PolicyFailed() bool {
	return l.Source == SourceSandbox && strings.HasPrefix(l.Message, "CONFIG:") && strings.Contains(l.Message, "Policy validation failed")
}

// SandboxConfig is what the gateway hands a sandbox now.
type SandboxConfig struct {
	// GlobalPolicy is set while a gateway-wide policy overrides the sandbox's own. Nothing else shows that.
	GlobalPolicy bool
	// ProviderRevision changes with each attach, detach and update of a provider. It is a digest, and has no order.
	ProviderRevision uint64
}

// Policy is a sandbox's policy. The JSON names, here and in Profile, are the fields' names on the wire.
// An absent section differs from an empty one.
type Policy struct {
	Version     uint32                 `json:"version,omitempty"`
	Filesystem  *Filesystem            `json:"filesystem,omitempty"`
	Landlock    *Landlock              `json:"landlock,omitempty"`
	Process     *Process               `json:"process,omitempty"`
	Rules       map[string]NetworkRule `json:"network_policies,omitempty"`
	Middlewares map[string]Middleware  `json:"network_middlewares,omitempty"`
}

// Filesystem lists the paths that a sandbox may use.
type Filesystem struct {
	IncludeWorkdir bool     `json:"include_workdir,omitempty"`
	ReadOnly       []string `json:"read_only,omitempty"`
	ReadWrite      []string `json:"read_write,omitempty"`
}

// Landlock says whether a sandbox may run on a kernel that cannot enforce Filesystem.
type Landlock struct {
	Compatibility string `json:"compatibility,omitempty"`
}

// Process is the identity of a sandbox's programs.
type Process struct {
	RunAsUser  string `json:"run_as_user,omitempty"`
	RunAsGroup string `json:"run_as_group,omitempty"`
}

// NetworkRule lets some programs reach some endpoints.
type NetworkRule struct {
	Name      string     `json:"name,omitempty"`
	Endpoints []Endpoint `json:"endpoints,omitempty"`
	Binaries  []Binary   `json:"binaries,omitempty"`
}

// Binary is a program's path, or a glob.
type Binary struct {
	Path string `json:"path,omitempty"`
}

// Endpoint is a destination and the requests that may go to it. Values are spelt as in a policy file.
type Endpoint struct {
	Host       string   `json:"host,omitempty"`
	Port       uint32   `json:"port,omitempty"`
	Ports      []uint32 `json:"ports,omitempty"`
	Path       string   `json:"path,omitempty"`
	AllowedIPs []string `json:"allowed_ips,omitempty"`

	Protocol          string      `json:"protocol,omitempty"`
	TLS               string      `json:"tls,omitempty"`
	Enforcement       string      `json:"enforcement,omitempty"`
	Access            string      `json:"access,omitempty"`
	Rules             []AllowRule `json:"rules,omitempty"`
	DenyRules         []Request   `json:"deny_rules,omitempty"`
	AllowEncodedSlash bool        `json:"allow_encoded_slash,omitempty"`

	PersistedQueries        string                      `json:"persisted_queries,omitempty"`
	GraphQLPersistedQueries map[string]GraphQLOperation `json:"graphql_persisted_queries,omitempty"`
	GraphQLMaxBodyBytes     uint32                      `json:"graphql_max_body_bytes,omitempty"`
	JSONRPCMaxBodyBytes     uint32                      `json:"json_rpc_max_body_bytes,omitempty"`
	MCP                     *MCP                        `json:"mcp,omitempty"`

	WebSocketCredentialRewrite   bool               `json:"websocket_credential_rewrite,omitempty"`
	RequestBodyCredentialRewrite bool               `json:"request_body_credential_rewrite,omitempty"`
	AllowUninspectedCredentials  bool               `json:"allow_uninspected_credentials,omitempty"`
	CredentialBinding            *CredentialBinding `json:"credential_binding,omitempty"`
	CredentialSigning            string             `json:"credential_signing,omitempty"`
	SigningService               string             `json:"signing_service,omitempty"`
	SigningRegion                string             `json:"signing_region,omitempty"`
}

// AllowRule lets matching requests through.
type AllowRule struct {
	Allow Request `json:"allow"`
}

// Request matches requests of any protocol.
type Request struct {
	Method        string             `json:"method,omitempty"`
	Path          string             `json:"path,omitempty"`
	Command       string             `json:"command,omitempty"`
	Query         map[string]Matcher `json:"query,omitempty"`
	OperationType string             `json:"operation_type,omitempty"`
	OperationName string             `json:"operation_name,omitempty"`
	Fields        []string           `json:"fields,omitempty"`
	Params        map[string]Matcher `json:"params,omitempty"`
}

// Matcher is one glob or a choice of several. A sandbox cannot load a policy that sets both.
type Matcher struct {
	Glob string   `json:"glob,omitempty"`
	Any  []string `json:"any,omitempty"`
}

// GraphQLOperation says what a persisted query does.
type GraphQLOperation struct {
	OperationType string   `json:"operation_type,omitempty"`
	OperationName string   `json:"operation_name,omitempty"`
	Fields        []string `json:"fields,omitempty"`
}

// MCP holds the options of a Model Context Protocol endpoint.
type MCP struct {
	StrictToolNames      *bool    `json:"strict_tool_names,omitempty"`
	AllowAllKnownMethods *bool    `json:"allow_all_known_mcp_methods,omitempty"`
	Versions             []string `json:"versions,omitempty"`
}

// CredentialBinding sends an attached provider's keys to an endpoint that its profile does not name.
type CredentialBinding struct {
	Provider string `json:"provider,omitempty"`
}

// Middleware inspects or changes the traffic to some hosts.
type Middleware struct {
	Name       string `json:"name,omitempty"`
	Middleware string `json:"middleware,omitempty"`
	// Config is a JSON object that only the middleware understands.
	Config    json.RawMessage `json:"config,omitempty"`
	OnError   string          `json:"on_error,omitempty"`
	Endpoints *HostSelector   `json:"endpoints,omitempty"`
	Order     int32           `json:"order,omitempty"`
}

// HostSelector picks hosts by glob.
type HostSelector struct {
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
}
