package managed

import (
	"encoding/pem"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	"github.com/openshell-operator/openshell-operator/test/testbed"
	"github.com/openshell-operator/openshell-operator/test/testcerts"
)

const clientSecret = "s3cr3t+/="

// issuer is an OIDC provider with one client.
type issuer struct {
	*httptest.Server
	// lifetime is that of new tokens, in seconds.
	lifetime atomic.Int32
	// Tokens are numbered, and those up to revoked are refused.
	issued, revoked atomic.Int32
	request         atomic.Pointer[string]
}

func newIssuer() *issuer {
	i, mux := &issuer{}, http.NewServeMux()
	i.lifetime.Store(3600)
	discovery := func(name, tokenEndpoint func() string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"issuer": %q, "token_endpoint": %q}`, name(), tokenEndpoint())
		}
	}
	at := func(path string) func() string { return func() string { return i.URL + path } }
	mux.Handle("/.well-known/openid-configuration", discovery(at(""), at("/token")))
	mux.Handle("/alias/.well-known/openid-configuration", discovery(at(""), at("/token")))
	mux.Handle("/plain/.well-known/openid-configuration", discovery(at("/plain"), func() string { return "http://" + i.Listener.Addr().String() }))
	mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.FormValue("client_id") != "operator" || r.FormValue("client_secret") != clientSecret {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error": "invalid_client", "error_description": "not %s"}`, r.FormValue("client_secret"))
			return
		}
		i.request.Store(new(strings.Join([]string{r.FormValue("grant_type"), r.FormValue("audience"), r.FormValue("scope")}, "|")))
		fmt.Fprintf(w, `{"access_token": "token-%d", "token_type": "Bearer", "expires_in": %d}`, i.issued.Add(1), i.lifetime.Load())
	})
	i.Server = httptest.NewUnstartedServer(mux)
	i.Config.ErrorLog = log.New(GinkgoWriter, "issuer: ", 0)
	i.StartTLS()
	DeferCleanup(i.Close)
	return i
}

func (i *issuer) check(token string) error {
	var number int32
	if _, err := fmt.Sscanf(token, "token-%d", &number); err != nil || number <= i.revoked.Load() || number > i.issued.Load() {
		return errors.New("not a live token")
	}
	return nil
}

func (i *issuer) login() map[string]string {
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.Certificate().Raw})
	return map[string]string{"clientID": "operator", "clientSecret": clientSecret + "\n", "oidc-ca.crt": string(ca)}
}

var _ = Describe("An external Gateway with OIDC", func() {
	var (
		provider *issuer
		sim      *simulator.Simulator
		login    map[string]string
	)
	BeforeEach(func() {
		provider = newIssuer()
		ca := testcerts.NewCA()
		server := ca.Server()
		sim = w.Simulator(simulator.Options{TLS: &simulator.TLS{Cert: server.Cert, Key: server.Key}, CheckToken: provider.check})
		login = provider.login()
		login["ca.crt"] = string(ca.Cert)
	})
	create := func(issuerPath string) *v1alpha1.Gateway {
		gateway := newGateway(fmt.Sprintf("external: {endpoint: %q, credentialsSecretRef: {name: login}, oidc: {issuer: %q, audience: api, scopes: [read, write]}}",
			sim.Endpoint(), provider.URL+issuerPath))
		w.Create(secret("login", login), gateway)
		return gateway
	}

	It("logs in with one token for as long as that lasts", func() {
		w.ReadySandbox("dev", create("/"))
		Expect(provider.request.Load()).To(HaveValue(Equal("client_credentials|api|read write")))
		Expect(provider.issued.Load()).To(BeEquivalentTo(1))
	})

	It("renews a token before it ends, on the same connection", func() {
		// A token with less than ten seconds left is due.
		provider.lifetime.Store(5)
		gateway := create("")
		Eventually(w.Live(gateway)).Should(testbed.BeReady())
		first := provider.issued.Load()
		w.ReadySandbox("dev", gateway)
		Expect(provider.issued.Load()).To(BeNumerically(">", first))
	})

	It("gets a new token when one is revoked", func() {
		gateway := create("")
		Eventually(w.Live(gateway)).Should(testbed.BeReady())
		provider.revoked.Store(provider.issued.Load())
		Eventually(func() int32 { w.Clock.Step(5 * time.Second); return provider.issued.Load() }).Should(BeNumerically(">", provider.revoked.Load()))
		w.ReadySandbox("dev", gateway)
	})

	It("waits for an issuer that is down", func() {
		provider.Close()
		Eventually(w.Live(create(""))).Should(testbed.BeWaiting(v1alpha1.ReasonGatewayUnreachable, "getting a token"))
	})

	DescribeTable("says what is wrong with a login, and never the secret",
		func(issuerPath string, spoil func(), reason, text string) {
			spoil()
			gateway := create(issuerPath)
			Eventually(w.Live(gateway)).Should(testbed.BeStalled(reason, text))
			Expect(fmt.Sprint(gateway.Status, must(w.Events(gateway)()), w.Operator.Logs())).NotTo(ContainSubstring("s3cr3t"))
			Expect(provider.issued.Load()).To(BeZero())
		},
		Entry("a wrong secret", "", func() { login["clientSecret"] = "s3cr3t-old" }, v1alpha1.ReasonLoginRefused, "invalid_client"),
		Entry("no client", "", func() { delete(login, "clientID") }, v1alpha1.ReasonSecretInvalid, "clientID"),
		Entry("an unknown CA", "", func() { delete(login, "oidc-ca.crt") }, v1alpha1.ReasonLoginRefused, "oidc-ca.crt"),
		Entry("a wrong path", "/absent", func() {}, v1alpha1.ReasonLoginRefused, "HTTP 404"),
		Entry("another issuer's document", "/alias", func() {}, v1alpha1.ReasonLoginRefused, "calls itself"),
		Entry("a token endpoint without TLS", "/plain", func() {}, v1alpha1.ReasonLoginRefused, "no https://"),
	)
})

var _ = Describe("A managed Gateway with OIDC", func() {
	var (
		provider *issuer
		gateway  *v1alpha1.Gateway
		n        *node
		sandbox  *v1alpha1.Sandbox
	)
	BeforeEach(func() {
		provider = newIssuer()
		gateway, n = readyGateway(specFor("0.1.7"))
		n.CheckToken.Store(new(provider.check))
		sandbox = w.ReadySandbox("dev", gateway)
		w.Create(secret("login", provider.login()))
	})
	change := func(oidc string) {
		GinkgoHelper()
		shell, pod := w.Shell(n.sim, sandbox), must(n.podUID())
		Expect(patch(gateway, "managed: {oidc: "+oidc+"}")).To(Succeed())
		Eventually(shell.Output).Should(ContainSubstring("about to restart"))
		shell.Type("exit")
		Eventually(n.podUID).ShouldNot(Equal(pod))
		Eventually(w.Live(gateway)).Should(testbed.BeReady())
		Eventually(w.Live(sandbox)).Should(And(testbed.BeReady(), testbed.HaveSessions(0)))
	}
	turnOn := func() { change(fmt.Sprintf("{issuer: %q, credentialsSecretRef: {name: login}}", provider.URL)) }

	It("is drained with the old login, when OIDC is turned on and when it is turned off", func() {
		turnOn()
		Expect(provider.request.Load()).To(HaveValue(Equal("client_credentials|openshell-cli|")))
		change("null")
	})

	It("is torn down though its Secret went first", func() {
		turnOn()
		w.Delete(secret("login", nil))
		w.Operator.Restart()
		w.Delete(gateway)
		Eventually(w.Live(n.runtimeNamespace())).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		Expect(n.sim.Sandboxes()).To(BeEmpty())
	})
})
