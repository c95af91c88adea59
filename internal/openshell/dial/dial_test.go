package dial_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/oauth2"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	"github.com/openshell-operator/openshell-operator/test/testcerts"
)

var dialErrors = []error{
	openshell.ErrUnreachable, openshell.ErrUntrusted, openshell.ErrCertificateExpired, openshell.ErrUnauthenticated,
	openshell.ErrUnsupportedVersion, openshell.ErrInvalid, openshell.ErrNotFound,
}

// sides are a gateway and a client that agree on mTLS, until a spec spoils one.
type sides struct {
	ca      *testcerts.CA
	gateway simulator.Options
	client  dial.Config
}

func newSides(version string) *sides {
	s := &sides{ca: testcerts.NewCA(), gateway: simulator.Options{Version: version}, client: dial.Config{TLS: &tls.Config{}}}
	s.serve(s.ca.Server())
	s.trust(s.ca)
	s.present(s.ca.Client())
	return s
}

func (s *sides) serve(pair testcerts.Pair) {
	s.gateway.TLS = &simulator.TLS{Cert: pair.Cert, Key: pair.Key, ClientCA: s.ca.Cert}
}

func (s *sides) trust(ca *testcerts.CA) {
	s.client.TLS.RootCAs = x509.NewCertPool()
	s.client.TLS.RootCAs.AppendCertsFromPEM(ca.Cert)
}

func (s *sides) present(pair testcerts.Pair) {
	s.client.TLS.Certificates = []tls.Certificate{must(tls.X509KeyPair(pair.Cert, pair.Key))}
}

func (s *sides) logIn(token string) {
	s.gateway.Token, s.client.Token = "right", oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})
}

var _ = inEachDialect("Dialling", func(version string) {
	DescribeTable("works with", func(arrange func(*sides)) {
		s := newSides(version)
		arrange(s)
		gateway := start(s.gateway)
		s.client.Endpoint = gateway.Endpoint()
		client := must(connect(s.client))
		Expect(client.Version().String()).To(Equal(version))
		Expect(client.WorkspaceID(ctx)).To(Equal(gateway.WorkspaceID("default")))
	},
		Entry("mTLS", func(*sides) {}),
		Entry("plain HTTP", func(s *sides) { s.gateway.TLS = nil }),
		Entry("a private CA alone", func(s *sides) { s.gateway.TLS.ClientCA, s.client.TLS.Certificates = nil, nil }),
		Entry("a token that was saved with a newline", func(s *sides) { s.logIn("right\n"); s.client.TLS.Certificates = nil }),
	)

	DescribeTable("fails with one kind of error, and the same text each time, for", func(spoil func(*sides), kind error) {
		s := newSides(version)
		spoil(s)
		s.client.Endpoint = start(s.gateway).Endpoint()
		err := errorOf(connect(s.client))
		for _, candidate := range dialErrors {
			Expect(errors.Is(err, candidate)).To(Equal(errors.Is(kind, candidate)), "is %q %q?", err, candidate)
		}
		Expect(err.Error()).NotTo(ContainSubstring("hidden"))
		Expect(errorOf(connect(s.client))).To(MatchError(err.Error()))
	},
		Entry("a wrong CA", func(s *sides) { s.trust(testcerts.NewCA()) }, openshell.ErrUntrusted),
		Entry("a certificate for another host", func(s *sides) { s.serve(s.ca.Server("other.example.com")) }, openshell.ErrUntrusted),
		Entry("an expired gateway certificate", func(s *sides) { s.serve(s.ca.Expired().Server()) }, openshell.ErrCertificateExpired),
		Entry("an expired client certificate", func(s *sides) { s.present(s.ca.Expired().Client()) }, openshell.ErrCertificateExpired),
		Entry("no client certificate", func(s *sides) { s.client.TLS.Certificates = nil }, openshell.ErrUnauthenticated),
		Entry("a client certificate from another CA", func(s *sides) { s.present(testcerts.NewCA().Client()) }, openshell.ErrUnauthenticated),
		Entry("no token", func(s *sides) { s.gateway.Token = "right" }, openshell.ErrUnauthenticated),
		Entry("a wrong token", func(s *sides) { s.logIn("hidden") }, openshell.ErrUnauthenticated),
		Entry("a token of two lines", func(s *sides) { s.logIn("hidden\nhidden") }, openshell.ErrUnauthenticated),
		Entry("a release that is too old", func(s *sides) { s.gateway.Version = "0.0.98" }, openshell.ErrUnsupportedVersion),
		Entry("a release that is too new", func(s *sides) { s.gateway.Version = "0.2.0" }, openshell.ErrUnsupportedVersion),
	)
})

var _ = Describe("Dialling", func() {
	It("names the fix for the wrong scheme", func() {
		secure, plain := start(newSides("").gateway), start(simulator.Options{})
		Expect(errorOf(connect(dial.Config{Endpoint: "http://" + secure.Address()}))).
			To(And(MatchError(openshell.ErrUnreachable), MatchError(ContainSubstring("use https://"))))
		Expect(errorOf(connect(dial.Config{Endpoint: "https://" + plain.Address()}))).
			To(And(MatchError(openshell.ErrUnreachable), MatchError(ContainSubstring("use http://"))))
	})

	It("finds a gateway that is down unreachable", func() {
		gateway := start(simulator.Options{})
		gateway.Down()
		Expect(errorOf(connect(dial.Config{Endpoint: gateway.Endpoint()}))).To(MatchError(openshell.ErrUnreachable))
	})

	It("refuses a bad endpoint without quoting it", func() {
		good := start(simulator.Options{}).Endpoint()
		for _, endpoint := range []string{"", strings.TrimPrefix(good, "http://"), good + "/hidden", strings.Replace(good, "//", "//user:hidden@", 1)} {
			Expect(errorOf(connect(dial.Config{Endpoint: endpoint}))).To(And(MatchError(openshell.ErrInvalid), Not(MatchError(ContainSubstring("hidden")))))
		}
	})
})
