package main_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = onOneDialect("a gateway with OIDC", func() {
	var oidc v1alpha1.OIDC
	var client map[string]string
	BeforeEach(func() {
		issuer := httptest.NewTLSServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
			response.Header().Set("Content-Type", "application/json")
			if request.Method == http.MethodGet {
				fmt.Fprintf(response, `{"issuer": "https://%s", "token_endpoint": "https://%[1]s/token"}`, request.Host)
			} else if request.FormValue("client_secret") == "hunter2" {
				fmt.Fprint(response, `{"access_token": "granted", "token_type": "Bearer"}`)
			} else {
				response.WriteHeader(http.StatusUnauthorized)
			}
		}))
		DeferCleanup(issuer.Close)
		oidc = v1alpha1.OIDC{Issuer: issuer.URL, Audience: "openshell"}
		authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})
		client = map[string]string{"clientID": "operator", "clientSecret": "hunter2", "oidc-ca.crt": string(authority)}
		sim.SetToken("granted")
	})

	It("is entered with the Secret's client, which setup does not hand to the CLI", func() {
		w.Edit(secret, func() { secret.StringData = client })
		w.Edit(gateway, func() { gateway.Spec.External.OIDC = &oidc })
		Eventually(w.Live(gateway)).Should(testbed.BeReady())
		Expect(run("exec", "dev", "--", "echo", "in")).To(Equal("in\n"))

		Expect(run("setup", "main")).To(ContainSubstring("openshell gateway login"))
		Expect(entryMetadata()).To(And(HaveKeyWithValue("auth_mode", "oidc"), HaveKeyWithValue("oidc_issuer", oidc.Issuer)))
		Expect(entryPath("oidc_token.json")).NotTo(BeAnExistingFile())
		for _, file := range append(must(filepath.Glob(entryPath("mtls/*"))), entryPath("metadata.json")) {
			Expect(os.ReadFile(file)).NotTo(ContainSubstring("hunter2"))
		}
	})

	It("takes a managed gateway's client from its second Secret, or asks for a token", func() {
		// No pod runs on this control plane, so the simulator and the status that it earned stand in.
		w.Operator.Stop()
		must(w.Live(gateway)())
		managed := &v1alpha1.Gateway{ObjectMeta: w.Meta("managed"), Spec: v1alpha1.GatewaySpec{Managed: &v1alpha1.ManagedGateway{
			Version: "0.1.7", OIDC: &v1alpha1.ManagedOIDC{OIDC: oidc, CredentialsSecretRef: v1alpha1.LocalReference{Name: "client"}},
		}}}
		w.Create(managed, &corev1.Secret{ObjectMeta: w.Meta("client"), StringData: client})
		managed.Status = gateway.Status
		Expect(w.Client.Status().Update(w.Ctx, managed)).To(Succeed())
		Expect(start("doctor").Wait().Out.Contents()).To(MatchRegexp(`ok +gateway %s/managed: OpenShell`, w.Namespace))

		become(mayView, mayReadLogin)
		Expect(refusal("import", "managed")).To(ContainSubstring("pass your token with --gateway-token-file"))
	})
})
