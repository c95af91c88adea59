package openshell

import (
	"context"
	"time"
)

// Profiles manages the workspace's provider profiles. Reads also see the built-in and the gateway-wide ones.
// A profile that the gateway faults is ErrInvalid, with its findings as the text.
type Profiles interface {
	GetProfile(ctx context.Context, id string) (*Profile, error)
	ListProfiles(ctx context.Context) ([]Profile, error)
	// ImportProfile adds a profile. An id that the workspace has already is ErrAlreadyExists.
	ImportProfile(ctx context.Context, profile *Profile) error
	// UpdateProfile replaces a profile, annotations included, if it is still at profile.ResourceVersion.
	UpdateProfile(ctx context.Context, profile *Profile) error
	DeleteProfile(ctx context.Context, id string) error
}

// ScopeWorkspace is the Scope of a profile that was imported into the workspace.
const ScopeWorkspace = "workspace"

// Profile describes a type of provider: its keys and where they may be sent.
// Category, Strategy and GrantType are in lower case with hyphens, such as source-control.
type Profile struct {
	ID               string              `json:"id,omitempty"`
	DisplayName      string              `json:"display_name,omitempty"`
	Description      string              `json:"description,omitempty"`
	Category         string              `json:"category,omitempty"`
	Credentials      []ProfileCredential `json:"credentials,omitempty"`
	Endpoints        []Endpoint          `json:"endpoints,omitempty"`
	Binaries         []Binary            `json:"binaries,omitempty"`
	InferenceCapable bool                `json:"inference_capable,omitempty"`
	Discovery        *Discovery          `json:"discovery,omitempty"`
	Files            []ProfileFile       `json:"files,omitempty"`
	Annotations      map[string]string   `json:"annotations,omitempty"`

	// The gateway sets these three.
	ResourceVersion uint64 `json:"resource_version,omitempty"`
	Source          string `json:"source,omitempty"`
	Scope           string `json:"scope,omitempty"`
}

// ProfileCredential declares one key. A provider holds it under any one of EnvVars.
type ProfileCredential struct {
	Name              string      `json:"name,omitempty"`
	Description       string      `json:"description,omitempty"`
	EnvVars           []string    `json:"env_vars,omitempty"`
	Required          bool        `json:"required,omitempty"`
	AuthStyle         string      `json:"auth_style,omitempty"`
	HeaderName        string      `json:"header_name,omitempty"`
	QueryParam        string      `json:"query_param,omitempty"`
	PathTemplate      string      `json:"path_template,omitempty"`
	Refresh           *Refresh    `json:"refresh,omitempty"`
	TokenGrant        *TokenGrant `json:"token_grant,omitempty"`
	TokenGrantOwners  []string    `json:"token_grant_owners,omitempty"`
	StablePlaceholder bool        `json:"stable_placeholder,omitempty"`
}

// Refresh says how the gateway renews a key.
type Refresh struct {
	Strategy          string            `json:"strategy,omitempty"`
	TokenURL          string            `json:"token_url,omitempty"`
	Scopes            []string          `json:"scopes,omitempty"`
	RefreshBefore     *time.Duration    `json:"refresh_before,omitempty"`
	MaxLifetime       *time.Duration    `json:"max_lifetime,omitempty"`
	Material          []RefreshMaterial `json:"material,omitempty"`
	AdditionalOutputs []RefreshOutput   `json:"additional_outputs,omitempty"`
}

// RefreshMaterial declares an input to a Refresh.
type RefreshMaterial struct {
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
	Secret      bool   `json:"secret,omitempty"`
}

// RefreshOutput names another key that the same Refresh renews.
type RefreshOutput struct {
	Output     string `json:"output,omitempty"`
	Credential string `json:"credential,omitempty"`
}

// TokenGrant says how a sandbox gets a token on demand, in place of a stored key.
type TokenGrant struct {
	TokenEndpoint       string             `json:"token_endpoint,omitempty"`
	Audience            string             `json:"audience,omitempty"`
	Scopes              []string           `json:"scopes,omitempty"`
	CacheTTL            *time.Duration     `json:"cache_ttl,omitempty"`
	AudienceOverrides   []AudienceOverride `json:"audience_overrides,omitempty"`
	JWTSVIDAudience     string             `json:"jwt_svid_audience,omitempty"`
	ClientAssertionType string             `json:"client_assertion_type,omitempty"`
	GrantType           string             `json:"grant_type,omitempty"`
	SubjectToken        *SubjectToken      `json:"subject_token,omitempty"`
	RequestedTokenType  string             `json:"requested_token_type,omitempty"`
}

// AudienceOverride asks for another token for one endpoint.
type AudienceOverride struct {
	Host     string   `json:"host,omitempty"`
	Port     uint32   `json:"port,omitempty"`
	Path     string   `json:"path,omitempty"`
	Audience string   `json:"audience,omitempty"`
	Scopes   []string `json:"scopes,omitempty"`
}

// SubjectToken is the token that a token exchange trades in.
type SubjectToken struct {
	Source           string `json:"source,omitempty"`
	Credential       string `json:"credential,omitempty"`
	SubjectTokenType string `json:"subject_token_type,omitempty"`
}

// Discovery names the keys that OpenShell's CLI looks for on a person's machine.
type Discovery struct {
	Credentials []string `json:"credentials,omitempty"`
}

// ProfileFile is a file that a provider puts in each sandbox.
type ProfileFile struct {
	Path    string `json:"path,omitempty"`
	Content string `json:"content,omitempty"`
	EnvVar  string `json:"env_var,omitempty"`
}
