package main_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/test/simulator"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

func cliPath(parts ...string) string {
	return filepath.Join(append([]string{home, ".config", "openshell"}, parts...)...)
}

func entryPath(file string) string { return cliPath("gateways", w.Namespace+".main", file) }

func entryMetadata() (metadata map[string]any) {
	Expect(json.Unmarshal(must(os.ReadFile(entryPath("metadata.json"))), &metadata)).To(Succeed())
	return metadata
}

func writeFile(path, content string) {
	Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
}

// handshake connects as the CLI would, from nothing but the entry.
func handshake() error {
	config := &tls.Config{RootCAs: x509.NewCertPool(), NextProtos: []string{"h2"}}
	config.RootCAs.AppendCertsFromPEM(must(os.ReadFile(entryPath("mtls/ca.crt"))))
	config.Certificates = []tls.Certificate{must(tls.LoadX509KeyPair(entryPath("mtls/tls.crt"), entryPath("mtls/tls.key")))}
	conn, err := tls.Dial("tcp", strings.TrimPrefix(entryMetadata()["gateway_endpoint"].(string), "https://"), config)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Read(make([]byte, 1))
	return err
}

var _ = onOneDialect("setup", func() {
	It("writes a private entry that works, and leaves the active gateway alone", func() {
		writeFile(cliPath("active_gateway"), "mine")
		Expect(run("setup", "main")).To(ContainSubstring("openshell -g %s.main sandbox list", w.Namespace))
		Expect(entryMetadata()).To(And(HaveKeyWithValue("name", w.Namespace+".main"), HaveKeyWithValue("auth_mode", "mtls"), HaveKeyWithValue("is_remote", false)))
		Expect(handshake()).To(Succeed())
		Expect(os.ReadFile(cliPath("active_gateway"))).To(BeEquivalentTo("mine"))
		Expect(filepath.WalkDir(cliPath(), func(path string, entry fs.DirEntry, err error) error {
			Expect(must(entry.Info()).Mode().Perm()&0o077).To(BeZero(), path)
			return err
		})).To(Succeed())
	})

	It("refreshes its own entry", func() {
		run("setup", "main")
		rotateCertificates()
		Expect(handshake()).NotTo(Succeed())
		run("setup", "main")
		Expect(handshake()).To(Succeed())
		Expect(cliPath("active_gateway")).NotTo(BeAnExistingFile())
	})

	It("never overwrites or hides another's entry", func() {
		writeFile(cliPath("gateways", "theirs", "metadata.json"), `{"name":"theirs"}`)
		writeFile(cliPath("gateways", "begun", "mtls", "tls.key"), "key")
		writeFile(filepath.Join(home, "system", "gateways", "installed", "metadata.json"), "{}")
		w.ReadyGateway("other", simulator.Versions[1])
		run("setup", "other", "--name", "sibling")

		for _, name := range []string{"theirs", "begun", "installed", "sibling"} {
			Expect(refusal("setup", "main", "--name", name)).To(ContainSubstring("already has another entry %q", name))
		}
		Expect(refusal("setup", "main", "--name", "../active_gateway")).To(ContainSubstring("cannot name an entry"))
		Expect(os.ReadFile(cliPath("gateways", "theirs", "metadata.json"))).To(BeEquivalentTo(`{"name":"theirs"}`))
		Expect(os.ReadFile(cliPath("gateways", "begun", "mtls", "tls.key"))).To(BeEquivalentTo("key"))
		Expect(os.ReadFile(cliPath("gateways", "sibling", "metadata.json"))).To(ContainSubstring(`"auth_mode": "plaintext"`))
	})

	It("hands a token over, and no other key of the Secret", func() {
		sim.SetToken("bearer")
		w.Edit(secret, func() { secret.Data["token"], secret.Data["clientSecret"] = []byte("bearer\n"), []byte("hidden") })
		Eventually(w.Live(gateway)).Should(testbed.BeReady())
		run("setup", "main")
		Expect(entryMetadata()).To(HaveKeyWithValue("auth_mode", "oidc"))
		Expect(os.ReadFile(entryPath("oidc_token.json"))).To(MatchJSON(`{"access_token":"bearer","issuer":"","client_id":""}`))
		Expect(filepath.Glob(entryPath("*/*"))).To(HaveLen(3))
	})

	It("writes nothing for an endpoint at which another gateway answers", func() {
		server := ca.Server()
		impostor := w.Simulator(simulator.Options{TLS: &simulator.TLS{Cert: server.Cert, Key: server.Key}})
		Expect(refusal("setup", "main", "--endpoint", impostor.Endpoint())).To(ContainSubstring("not the one that the operator knows"))
		Expect(os.ReadDir(home)).To(BeEmpty())
	})

	It("gives a gateway inside the cluster the loopback port that forward serves", func() {
		moveInsideCluster()
		Expect(run("setup", "main", "--route=port-forward")).To(ContainSubstring("kubectl openshell forward gateway/main -n " + w.Namespace))
		Expect(entryMetadata()).To(HaveKeyWithValue("gateway_endpoint", "https://"+listening(start("forward", "gateway/main"))))
		Expect(handshake()).To(Succeed())
		Expect(sim.Restart()).To(Succeed())
		Expect(handshake()).To(Succeed())
	})
})
