package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/openshell-operator/openshell-operator/test/simulator"
)

type tlsTable struct {
	CertPath     string `toml:"cert_path"`
	KeyPath      string `toml:"key_path"`
	ClientCAPath string `toml:"client_ca_path"`
}

type oidcTable struct {
	Issuer   string `toml:"issuer"`
	Audience string `toml:"audience"`
}

func (t tlsTable) read() (*simulator.TLS, error) {
	var files simulator.TLS
	var failures [3]error
	files.Cert, failures[0] = os.ReadFile(t.CertPath)
	files.Key, failures[1] = os.ReadFile(t.KeyPath)
	if t.ClientCAPath != "" {
		files.ClientCA, failures[2] = os.ReadFile(t.ClientCAPath)
	}
	if err := errors.Join(failures[:]...); err != nil {
		return nil, fmt.Errorf("tls: %w", err)
	}
	return &files, nil
}

// follow picks up renewed certificates with no restart, as a gateway does.
func (t tlsTable) follow(ctx context.Context, sim *simulator.Simulator) {
	wait.UntilWithContext(ctx, func(context.Context) {
		files, err := t.read()
		if err == nil {
			err = sim.SetTLS(files)
		}
		if err != nil {
			slog.Warn("Keeping the old certificates", "error", err)
		}
	}, 2*time.Second)
}

// login returns the check for bearer tokens, or nil where a caller needs none.
func (c *config) login(ctx context.Context) (func(token string) error, error) {
	gateway, mtls := c.Gateway, c.Gateway.MTLSAuth.Enabled
	takesCertificates := !c.legacy() && !gateway.DisableTLS && gateway.TLS.ClientCAPath != "" && (mtls == nil || *mtls)
	switch {
	case c.legacy() && mtls != nil && *mtls:
		return nil, errors.New("0.0.x does not support mtls_auth on Kubernetes")
	case gateway.OIDC != nil:
		return gateway.OIDC.check(ctx)
	case takesCertificates || gateway.Auth.AllowUnauthenticatedUsers:
		return nil, nil
	default:
		return func(string) error { return errors.New("no way to log in is configured") }, nil
	}
}

// check verifies a token's signature, issuer, audience and expiry. It looks at no role or scope.
func (t *oidcTable) check(ctx context.Context) (func(token string) error, error) {
	provider, err := oidc.NewProvider(ctx, t.Issuer)
	if err != nil {
		return nil, fmt.Errorf("oidc: %w", err)
	}
	verifier := provider.Verifier(&oidc.Config{ClientID: t.Audience})
	return func(token string) error {
		_, err := verifier.Verify(ctx, token)
		return err
	}, nil
}
