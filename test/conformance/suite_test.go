// Package conformance_test states what this project relies on a gateway to do. It runs on the simulator, in both
// dialects, unless these name a real gateway with the Kubernetes driver:
//
//	CONFORMANCE_ENDPOINT  https://host:port or http://host:port
//	CONFORMANCE_CERTS     a directory with ca.crt and, for mTLS, tls.crt and tls.key
//	CONFORMANCE_IMAGE     a sandbox image with bash, coreutils and perl; the gateway's default if unset
//
// It works in the workspace "conformance", which it creates and leaves empty. Where the simulator and a real
// gateway differ, the real one is right.
package conformance_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	"github.com/openshell-operator/openshell-operator/test/testcerts"
)

const workspace = "conformance"

var (
	realEndpoint = os.Getenv("CONFORMANCE_ENDPOINT")
	ctx          = context.Background()
)

func TestConformance(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(20 * time.Millisecond)
	if realEndpoint != "" {
		SetDefaultEventuallyTimeout(3 * time.Minute)
		SetDefaultEventuallyPollingInterval(500 * time.Millisecond)
	}
	RunSpecs(t, "Conformance")
}

// gateway is the one under test.
type gateway struct {
	openshell.Client
	config dial.Config
	// simulator is nil for a real gateway.
	simulator *simulator.Simulator
}

// onEachGateway declares specs that run in order, because a real sandbox is too slow to make for each one.
//
//nolint:unparam // The result lets it be called at the top level, as Describe is.
func onEachGateway(subject string, specs func(*gateway)) bool {
	targets := simulator.Versions
	if realEndpoint != "" {
		targets = []string{"a real gateway"}
	}
	return Describe(subject, func() {
		for _, target := range targets {
			Context("on "+target, Ordered, ContinueOnFailure, func() {
				g := &gateway{}
				BeforeAll(func() {
					if realEndpoint == "" {
						g.simulate(target)
					} else {
						g.config = dial.Config{Endpoint: realEndpoint, TLS: readCerts(os.Getenv("CONFORMANCE_CERTS"))}
					}
					g.Client = g.dial(workspace)
					if _, err := g.CreateWorkspace(ctx); !errors.Is(err, openshell.ErrAlreadyExists) {
						Expect(err).NotTo(HaveOccurred())
					}
				})
				specs(g)
			})
		}
	})
}

// simulate has everything take a moment, so that no spec passes only because the simulator is instant.
func (g *gateway) simulate(version string) {
	const moment = 50 * time.Millisecond
	ca := testcerts.NewCA()
	server, user := ca.Server(), ca.Client()
	g.simulator = must(simulator.Start(simulator.Options{
		Version: version, RunCommands: true, TLS: &simulator.TLS{Cert: server.Cert, Key: server.Key, ClientCA: ca.Cert},
		StartDelay: moment, StopDelay: moment, DeleteDelay: moment, LogDelay: moment, LoadDelay: moment,
	}))
	DeferCleanup(g.simulator.Close)
	g.config = dial.Config{Endpoint: g.simulator.Endpoint(), TLS: trusting(ca.Cert)}
	g.config.TLS.Certificates = []tls.Certificate{must(tls.X509KeyPair(user.Cert, user.Key))}
}

func (g *gateway) dial(workspace string) openshell.Client {
	GinkgoHelper()
	config := g.config
	config.Workspace = workspace
	client := must(dial.Dial(ctx, config))
	DeferCleanup(client.Close)
	return client
}

func (g *gateway) dialect() openshell.Dialect { return g.Version().Dialect() }

func (g *gateway) needs(feature openshell.Feature) {
	if err := g.Version().Require(feature); err != nil {
		Skip(err.Error())
	}
}

func (g *gateway) onlyOn00() {
	if g.dialect() != openshell.Dialect00 {
		Skip("this is known of 0.0.x only")
	}
}

func readCerts(dir string) *tls.Config {
	if dir == "" {
		return nil
	}
	config := trusting(must(os.ReadFile(filepath.Join(dir, "ca.crt"))))
	if pair, err := tls.LoadX509KeyPair(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key")); !errors.Is(err, os.ErrNotExist) {
		config.Certificates = []tls.Certificate{must(pair, err)}
	}
	return config
}

func trusting(ca []byte) *tls.Config {
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	Expect(config.RootCAs.AppendCertsFromPEM(ca)).To(BeTrue(), "ca.crt holds no certificate")
	return config
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func errorOf[T any](_ T, err error) error { return err }
