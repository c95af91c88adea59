package gateway_test

import (
	"fmt"
	"maps"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
	"github.com/openshell-operator/openshell-operator/test/testcerts"
)

var _ = EachDialect("Connecting to an external gateway", func(version string) {
	const token = "s3cret-t0ken"
	var w *World
	var ca *testcerts.CA
	var sim *simulator.Simulator
	var gateway *v1alpha1.Gateway
	var secret *corev1.Secret

	credentials := func() map[string][]byte {
		pair := ca.Client()
		return map[string][]byte{"ca.crt": ca.Cert, "tls.crt": pair.Cert, "tls.key": pair.Key, "token": []byte(token + "\n")}
	}
	serverTLS := func(issuer *testcerts.CA) *simulator.TLS {
		pair := issuer.Server()
		return &simulator.TLS{Cert: pair.Cert, Key: pair.Key, ClientCA: ca.Cert}
	}
	notReady := func(reason string) OmegaMatcher {
		return HaveCondition(v1alpha1.ConditionReady, metav1.ConditionFalse, reason)
	}
	BeforeEach(func() {
		w, ca = cluster.NewWorld(), testcerts.NewCA()
		sim = w.Simulator(simulator.Options{Version: version, TLS: serverTLS(ca), Token: token})
		secret = &corev1.Secret{ObjectMeta: w.Meta("login"), Data: credentials()}
		gateway = w.NewGateway("main", sim)
		gateway.Spec.External.CredentialsSecretRef = &v1alpha1.LocalReference{Name: secret.Name}
	})

	It("logs in with a private CA, a client certificate and a token, in a workspace that it creates", func() {
		gateway.Spec.Workspace = "team"
		w.Create(secret, gateway)
		sandbox := w.ReadySandbox("dev", gateway)
		Expect(sim.Sandbox("team/" + sandbox.Status.RemoteName)).To(HaveField("ID", sandbox.Status.ID))
		Eventually(w.Live(gateway)).Should(And(BeReady(), HaveField("Status", And(
			HaveField("Version", version), HaveField("Dialect", version[:3]), HaveField("Endpoint", sim.Endpoint()), HaveField("ClientSecretName", "login")))))
	})

	It("takes a rotated Secret with no restart, and keeps counting", func() {
		w.Create(secret, gateway)
		sandbox := w.ReadySandbox("dev", gateway)
		shell := w.Shell(sim, sandbox)
		sim.SetToken("next")
		w.Edit(secret, func() { secret.Data["token"] = []byte("next") })

		w.ReadySandbox("second", gateway)
		ExpectWorking(shell)
		shell.Close()
		Eventually(w.Live(sandbox)).Should(And(BeReady(), HaveSessions(0)))
	})

	It("waits for a Secret that comes last", func() {
		sandbox := w.NewSandbox("dev", gateway)
		w.Create(sandbox, gateway)
		Eventually(w.Live(gateway)).Should(BeWaiting(v1alpha1.ReasonSecretNotFound, `"login"`))
		Eventually(w.Live(sandbox)).Should(BeWaiting(v1alpha1.ReasonSecretNotFound))
		w.Create(secret)
		Eventually(w.Live(sandbox)).Should(BeReady())
	})

	DescribeTable("gives a fault its own reason, deletes nothing, and clears when it is fixed", func(reason string, spoil func(data map[string][]byte)) {
		w.Create(secret, gateway)
		sandbox := w.ReadySandbox("dev", gateway)
		id := sandbox.Status.ID
		sim.ResetCalls()
		w.Edit(secret, func() { spoil(secret.Data) })
		Eventually(w.Live(gateway)).Should(And(notReady(reason), BeStalled(reason)))
		Eventually(w.Live(sandbox)).Should(And(HavePhase(v1alpha1.PhaseUnknown), BeStalled(reason)))
		Eventually(w.Events(gateway)).Should(ContainElement(HavePrefix(reason)))
		events, _ := w.Events(gateway)()
		Expect(fmt.Sprint(gateway.Status, sandbox.Status, events, w.Operator.Logs())).NotTo(Or(ContainSubstring(token), ContainSubstring("PRIVATE KEY")))

		Expect(sim.SetTLS(serverTLS(ca))).To(Succeed())
		w.Edit(secret, func() { secret.Data = credentials() })
		Eventually(w.Live(sandbox)).Should(And(BeReady(), HaveField("Status.ID", id)))
		Expect(sim.Mutations()).To(BeEmpty())
	},
		Entry("a wrong CA", v1alpha1.ReasonCertificateUntrusted, func(data map[string][]byte) { data["ca.crt"] = testcerts.NewCA().Cert }),
		Entry("our expired certificate", v1alpha1.ReasonCertificateExpired, func(data map[string][]byte) {
			pair := ca.Expired().Client()
			data["tls.crt"], data["tls.key"] = pair.Cert, pair.Key
		}),
		Entry("the gateway's expired certificate", v1alpha1.ReasonCertificateExpired, func(data map[string][]byte) {
			Expect(sim.SetTLS(serverTLS(ca.Expired()))).To(Succeed())
			data["touched"] = []byte("so that it dials again")
		}),
		Entry("a wrong token", v1alpha1.ReasonLoginRefused, func(data map[string][]byte) { data["token"] = []byte(token + "-old") }),
		Entry("no login at all", v1alpha1.ReasonLoginRefused, func(data map[string][]byte) {
			maps.DeleteFunc(data, func(key string, _ []byte) bool { return key != "ca.crt" })
		}),
		Entry("half a key pair", v1alpha1.ReasonSecretInvalid, func(data map[string][]byte) { delete(data, "tls.crt") }),
		Entry("a token of two lines", v1alpha1.ReasonSecretInvalid, func(data map[string][]byte) { data["token"] = []byte(token + "\nmore") }),
	)

	It("refuses a release that it does not speak, until that changes", func() {
		Expect(sim.Rebuild(map[string]string{"0.0": "0.0.98", "0.1": "0.2.0"}[version[:3]])).To(Succeed())
		w.Create(secret, gateway)
		Eventually(w.Live(gateway)).Should(BeStalled(v1alpha1.ReasonUnsupportedVersion, "0.0.99 to 0.0.116, or 0.1.x"))
		Expect(sim.Rebuild(version)).To(Succeed())
		Eventually(func() (any, error) { w.Clock.Step(time.Second); return w.Live(gateway)() }).Should(BeReady())
	})

	Describe("after an edit of the endpoint", func() {
		var sandbox *v1alpha1.Sandbox
		var other *simulator.Simulator
		BeforeEach(func() {
			other = w.Simulator(simulator.Options{Version: version, TLS: serverTLS(ca), Token: token})
			w.Create(secret, gateway)
			sandbox = w.ReadySandbox("dev", gateway)
			w.Edit(gateway, func() { gateway.Spec.External.Endpoint = other.Endpoint() })
			Eventually(w.Live(gateway)).Should(BeStalled(v1alpha1.ReasonGatewayReplaced, v1alpha1.AcceptIdentityAnnotation+"="+other.WorkspaceID("default")))
			Eventually(w.Live(sandbox)).Should(BeStalled(v1alpha1.ReasonGatewayReplaced))
		})

		It("touches neither gateway, even for a delete, until the edit is reverted", func() {
			w.Delete(sandbox)
			Eventually(w.Live(sandbox)).Should(BeStalled(v1alpha1.ReasonGatewayReplaced, v1alpha1.AbandonAnnotation))
			Expect(sim.Sandboxes()).To(HaveLen(1))
			w.Edit(gateway, func() { gateway.Spec.External.Endpoint = sim.Endpoint() })
			w.AwaitGone(sandbox)
			Expect(sim.Sandboxes()).To(BeEmpty())
			Expect(other.Mutations()).To(BeEmpty())
		})

		It("moves when that very identity is accepted, and uses the acceptance up", func() {
			w.Annotate(gateway, v1alpha1.AcceptIdentityAnnotation, "true")
			Consistently(other.Mutations).Should(BeEmpty())
			w.Annotate(gateway, v1alpha1.AcceptIdentityAnnotation, other.WorkspaceID("default"))
			Eventually(w.Live(sandbox)).Should(BeReady())
			Expect(other.Sandboxes()).To(ConsistOf(HaveField("ID", sandbox.Status.ID)))
			Expect(sim.Sandboxes()).To(HaveLen(1))
			Expect(w.Live(gateway)()).To(HaveField("Annotations", Not(HaveKey(v1alpha1.AcceptIdentityAnnotation))))
		})
	})
})
