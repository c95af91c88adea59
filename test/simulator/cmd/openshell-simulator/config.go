package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/openshell-operator/openshell-operator/test/simulator"
)

// config is the part of gateway.toml that the simulator acts on.
type config struct {
	Version int          `toml:"version"`
	Gateway gatewayTable `toml:"gateway"`
	Drivers struct {
		Kubernetes struct {
			SupervisorImage   string `toml:"supervisor_image"`
			AllowDriverConfig bool   `toml:"allow_driver_config"`
		} `toml:"kubernetes"`
	} `toml:"drivers"`

	// tree is the whole file.
	tree map[string]any
}

type gatewayTable struct {
	BindAddress        string     `toml:"bind_address"`
	HealthBindAddress  string     `toml:"health_bind_address"`
	MetricsBindAddress string     `toml:"metrics_bind_address"`
	SupervisorImage    string     `toml:"supervisor_image"`
	DisableTLS         bool       `toml:"disable_tls"`
	TLS                tlsTable   `toml:"tls"`
	OIDC               *oidcTable `toml:"oidc"`
	Auth               struct {
		AllowUnauthenticatedUsers bool `toml:"allow_unauthenticated_users"`
	} `toml:"auth"`
	MTLSAuth struct {
		Enabled *bool `toml:"enabled"`
	} `toml:"mtls_auth"`
	JWT struct {
		SigningKeyPath string `toml:"signing_key_path"`
		PublicKeyPath  string `toml:"public_key_path"`
		KIDPath        string `toml:"kid_path"`
	} `toml:"gateway_jwt"`
	CredentialStorage struct {
		KeyVariable string `toml:"key_encryption_key_env"`
	} `toml:"credential_storage"`
}

func readConfig(path string) (*config, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file struct {
		Root config `toml:"openshell"`
	}
	if err := cmp.Or(toml.Unmarshal(text, &file), toml.Unmarshal(text, &file.Root.tree)); err != nil {
		return nil, err
	}
	if file.Root.Version != 1 && file.Root.Version != 2 {
		return nil, errors.New("openshell.version must be 1 or 2")
	}
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 && !file.Root.legacy() {
		return nil, errors.New("0.1.x refuses a config file that is a symlink; mount it with a subPath")
	}
	return &file.Root, nil
}

func (c *config) legacy() bool { return c.Version == 1 }

var releaseTag = regexp.MustCompile(`:v?(0\.\d+\.\d+)$`)

// release is the supervisor image's tag, which a real gateway shares. Failing that it is one that reads the schema.
func (c *config) release() string {
	if tag := releaseTag.FindStringSubmatch(cmp.Or(c.Gateway.SupervisorImage, c.Drivers.Kubernetes.SupervisorImage)); tag != nil && c.suits(tag[1]) {
		return tag[1]
	}
	return simulator.Versions[c.Version-1]
}

func (c *config) suits(release string) bool { return strings.HasPrefix(release, "0.0.") == c.legacy() }

// apply refuses what would stop a real gateway.
func (c *config) apply(ctx context.Context, options *simulator.Options) (err error) {
	options.Version, options.Address = cmp.Or(options.Version, c.release()), cmp.Or(c.Gateway.BindAddress, options.Address)
	if !c.suits(options.Version) {
		return fmt.Errorf("OpenShell %s cannot read schema %d", options.Version, c.Version)
	}
	if err := errors.Join(c.checkKeys(options.Version), c.Gateway.checkSecrets()); err != nil {
		return err
	}
	options.AllowDriverConfig = c.Drivers.Kubernetes.AllowDriverConfig
	if !c.Gateway.DisableTLS {
		if options.TLS, err = c.Gateway.TLS.read(); err != nil {
			return err
		}
	}
	options.CheckToken, err = c.login(ctx)
	return err
}

// checkSecrets shows a missing or unreadable mount, though the simulator signs and encrypts nothing.
func (g gatewayTable) checkSecrets() error {
	for _, path := range []string{g.JWT.SigningKeyPath, g.JWT.PublicKeyPath, g.JWT.KIDPath} {
		if _, err := os.ReadFile(path); path != "" && err != nil {
			return fmt.Errorf("gateway_jwt: %w", err)
		}
	}
	if variable := g.CredentialStorage.KeyVariable; variable != "" && os.Getenv(variable) == "" {
		return fmt.Errorf("credential_storage: the variable %s is not set", variable)
	}
	return nil
}
