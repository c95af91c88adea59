//go:build contract

package contract_test

import (
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/test/simulator"
	"github.com/openshell-operator/openshell-operator/test/testcerts"
)

var _ = DescribeTable("OpenShell's client takes a sandbox through its life on the simulator", func(ctx SpecContext, r release) {
	ca := testcerts.NewCA()
	server, user := ca.Server(), ca.Client()
	certs := GinkgoT().TempDir()
	for name, pem := range map[string][]byte{"ca.crt": ca.Cert, "tls.crt": user.Cert, "tls.key": user.Key} {
		Expect(os.WriteFile(filepath.Join(certs, name), pem, 0o600)).To(Succeed())
	}
	gateway, err := simulator.Start(simulator.Options{Version: r.version, TLS: &simulator.TLS{Cert: server.Cert, Key: server.Key, ClientCA: ca.Cert}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(gateway.Close)

	Expect(r.python(ctx, "lifecycle.py", gateway.Address(), certs)).To(MatchJSON(`{
		"version": "` + r.version + `",
		"ready": "SANDBOX_PHASE_READY",
		"duplicate": "ALREADY_EXISTS",
		"listed": [["dev", true, {"team": "agents"}]],
		"exec": ["hello world\n", "input", 3],
		"stopped": "SANDBOX_PHASE_STOPPED",
		"exec while stopped": "FAILED_PRECONDITION",
		"started": "SANDBOX_PHASE_READY",
		"deleted": "NOT_FOUND"
	}`))
	Expect(gateway.Sandboxes()).To(BeEmpty())
},
	Entry(legacy.version, legacy, NodeTimeout(3*time.Minute)),
	Entry(current.version, current, NodeTimeout(3*time.Minute)),
)
