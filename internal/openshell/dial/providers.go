package dial

import (
	"context"
	"errors"
	"strings"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

func (c *client) CreateProvider(ctx context.Context, request openshell.NewProvider) (_ *openshell.Provider, err error) {
	if request.Credentials, err = request.Credentials.Clean(); err != nil {
		return nil, err
	}
	provider, err := c.calls.CreateProvider(ctx, request)
	return provider, redact(c.confirm(ctx, err), request.Credentials)
}

func (c *client) UpdateProvider(ctx context.Context, name string, set openshell.Credentials, remove []string) (*openshell.Provider, error) {
	set, err := set.Clean()
	if err != nil {
		return nil, err
	}
	provider, err := c.calls.UpdateProvider(ctx, name, set, remove)
	return provider, redact(c.confirm(ctx, err), set)
}

func (c *client) ConfigureProvider(ctx context.Context, name string, changes map[string]string) (*openshell.Provider, error) {
	provider, err := c.calls.ConfigureProvider(ctx, name, changes)
	return provider, c.confirm(ctx, err)
}

func (c *client) ProviderLoaded(ctx context.Context, sandbox, provider string) (bool, error) {
	loaded, err := c.calls.ProviderLoaded(ctx, sandbox, provider)
	return loaded, c.confirm(ctx, err)
}

func (c *client) GetProvider(ctx context.Context, name string) (*openshell.Provider, error) {
	provider, err := c.calls.GetProvider(ctx, name)
	return provider, c.confirm(ctx, err)
}

func (c *client) DeleteProvider(ctx context.Context, name string) error {
	return c.confirm(ctx, c.calls.DeleteProvider(ctx, name))
}

func (c *client) AttachProvider(ctx context.Context, sandbox, provider string) error {
	return c.confirm(ctx, c.calls.AttachProvider(ctx, sandbox, provider))
}

func (c *client) DetachProvider(ctx context.Context, sandbox, provider string) error {
	return c.confirm(ctx, c.calls.DetachProvider(ctx, sandbox, provider))
}

// redact guards against a gateway, or an interceptor behind it, that quotes a key in its refusal.
func redact(err error, credentials openshell.Credentials) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, key := range credentials.Keys() {
		text = strings.ReplaceAll(text, credentials[key], "[redacted]")
	}
	return &redacted{text: text, err: err}
}

// redacted keeps an error's kind, but cannot be unwrapped to its text.
type redacted struct {
	text string
	err  error
}

func (r *redacted) Error() string        { return r.text }
func (r *redacted) Is(target error) bool { return errors.Is(r.err, target) }
func (r *redacted) As(target any) bool   { return errors.As(r.err, target) }
