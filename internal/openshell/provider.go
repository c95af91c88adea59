package openshell

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Providers manages sets of keys, and which sandboxes have them.
type Providers interface {
	CreateProvider(ctx context.Context, request NewProvider) (*Provider, error)
	GetProvider(ctx context.Context, name string) (*Provider, error)
	// UpdateProvider sets some keys, removes some and keeps the rest. Each call makes the attached sandboxes
	// reload their keys, even if none differs.
	UpdateProvider(ctx context.Context, name string, set Credentials, remove []string) (*Provider, error)
	// ConfigureProvider is UpdateProvider for settings. An empty value removes one.
	ConfigureProvider(ctx context.Context, name string, changes map[string]string) (*Provider, error)
	// ProviderLoaded reports whether a sandbox has a provider's present keys. 0.0.x cannot be asked, and writes a log line instead.
	ProviderLoaded(ctx context.Context, sandbox, provider string) (bool, error)
	// DeleteProvider is ErrPrecondition while any sandbox has the provider, even a stopped one.
	DeleteProvider(ctx context.Context, name string) error
	// AttachProvider and DetachProvider may be repeated. The result shows in SandboxSpec.Providers, but not on a watch.
	AttachProvider(ctx context.Context, sandbox, provider string) error
	DetachProvider(ctx context.Context, sandbox, provider string) error
}

// NewProvider is a request to create a provider. Its labels and annotations can never be changed.
type NewProvider struct {
	Name string
	// Type is the id of a Profile. A 0.0.x gateway does not check it.
	Type                string
	Labels, Annotations map[string]string
	Credentials         Credentials
	Config              map[string]string
}

// Provider is a provider as the gateway reports it, which is without the keys' values.
type Provider struct {
	Name, ID, Type      string
	Labels, Annotations map[string]string
	// Keys are the sorted names of its credentials.
	Keys   []string
	Config map[string]string
	// ResourceVersion rises with each update.
	ResourceVersion uint64
}

// Credentials maps variable names to secret values. It prints and marshals as its names alone.
type Credentials map[string]string

// Keys returns the names, sorted.
func (c Credentials) Keys() []string { return slices.Sorted(maps.Keys(c)) }

// Format implements fmt.Formatter.
func (c Credentials) Format(out fmt.State, _ rune) { _, _ = fmt.Fprint(out, c.Keys()) }

// MarshalText implements encoding.TextMarshaler.
func (c Credentials) MarshalText() ([]byte, error) { return fmt.Append(nil, c.Keys()), nil }

// Clean returns the credentials as the Client sends them: without the line end that an editor or `echo` leaves,
// which the gateway would store and then fail on. A value that cannot be sent is ErrInvalid.
func (c Credentials) Clean() (Credentials, error) {
	clean := make(Credentials, len(c))
	for _, key := range c.Keys() {
		clean[key] = strings.TrimRight(c[key], "\r\n")
		switch {
		case clean[key] == "":
			return nil, fmt.Errorf("%w: key %q is empty; give it a value or remove it", ErrInvalid, key)
		case !utf8.ValidString(clean[key]):
			return nil, fmt.Errorf("%w: key %q is not text; save it as UTF-8", ErrInvalid, key)
		}
	}
	return clean, nil
}

var providersRefreshed = regexp.MustCompile(`\ACONFIG:LOADED \[INFO\] Provider environment refreshed \[revision:(\d+)[ \]]`)

// ProviderRevision reads the line with which a 0.0.x sandbox reports new keys. It has the current ones once
// the revision equals SandboxConfig.ProviderRevision. A sandbox writes no such line for the keys that it starts with.
func (l LogLine) ProviderRevision() (uint64, bool) {
	match := providersRefreshed.FindStringSubmatch(l.Message)
	if match == nil || l.Source != SourceSandbox {
		return 0, false
	}
	revision, err := strconv.ParseUint(match[1], 10, 64)
	return revision, err == nil
}
