package conformance_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
	"github.com/openshell-operator/openshell-operator/test/testcerts"
)

var _ = onEachGateway("A connection", func(g *gateway) {
	DescribeTable("is refused", func(spoil func(*tls.Config), kind error) {
		config := g.config
		if config.TLS == nil || len(config.TLS.Certificates) == 0 {
			Skip("this gateway was not given a client certificate")
		}
		config.TLS = config.TLS.Clone()
		spoil(config.TLS)
		Expect(errorOf(dial.Dial(ctx, config))).To(MatchError(kind))
	},
		Entry("by a client that trusts another CA", func(c *tls.Config) { c.RootCAs = x509.NewCertPool() }, openshell.ErrUntrusted),
		Entry("with no client certificate", func(c *tls.Config) { c.Certificates = nil }, openshell.ErrUnauthenticated),
		Entry("with a client certificate from another CA", func(c *tls.Config) {
			pair := testcerts.NewCA().Client()
			c.Certificates = []tls.Certificate{must(tls.X509KeyPair(pair.Cert, pair.Key))}
		}, openshell.ErrUnauthenticated),
	)

	It("takes calls beside more watches than it could hold itself, and after they all end at once", func() {
		sandbox := g.ready(g.request())
		watching, cancel := context.WithCancel(ctx)
		defer cancel()
		for range 210 {
			must(g.WatchSandbox(watching, sandbox.Ref, openshell.WatchOptions{}))
		}
		Expect(g.GetSandbox(ctx, sandbox.Name)).To(HaveField("Ref", sandbox.Ref))
		watch := g.record(sandbox)
		cancel()
		g.sh(sandbox, "true")
		Eventually(watch.relays).WithArguments(openshell.SessionEnded).Should(HaveLen(1))
	})
})
