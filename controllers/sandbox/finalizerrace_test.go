package sandbox_test

import (
	"context"
	"encoding/pem"
	"net/http/httptest"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

// beginDelete starts a delete, and holds it inside the API server just after that has looked for finalizers.
func beginDelete(sandbox *v1alpha1.Sandbox) (finish func()) {
	entered, proceed := make(chan struct{}, 10), make(chan struct{})
	finish = sync.OnceFunc(func() { close(proceed) })
	server := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(func(_ context.Context, request admission.Request) admission.Response {
		if *request.DryRun {
			return admission.Denied("the webhook is in place")
		}
		entered <- struct{}{}
		<-proceed
		return admission.Allowed("")
	})})
	DeferCleanup(server.Close)
	DeferCleanup(finish)

	hook := &admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: w.Namespace}, Webhooks: []admissionv1.ValidatingWebhook{{
		Name: "hold.example.com", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(admissionv1.SideEffectClassNone), TimeoutSeconds: new(int32(30)),
		ClientConfig:      admissionv1.WebhookClientConfig{URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})},
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: w.Namespace}},
		Rules: []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{admissionv1.Delete},
			Rule:       admissionv1.Rule{APIGroups: []string{v1alpha1.Group}, APIVersions: []string{"*"}, Resources: []string{"sandboxes"}},
		}},
	}}}
	w.Create(hook)
	DeferCleanup(func() { w.Delete(hook) })
	Eventually(func() error { return w.Client.Delete(w.Ctx, sandbox, client.DryRunAll) }).Should(MatchError(ContainSubstring("in place")))

	go func(sandbox *v1alpha1.Sandbox) {
		defer GinkgoRecover()
		w.Delete(sandbox)
	}(sandbox.DeepCopy())
	Eventually(entered).Should(Receive())
	return finish
}

var _ = onEachDialect("A delete that races the finalizer", func(string) {
	It("leaks nothing, though the API server ignores the finalizer", func() {
		w.Operator.Stop()
		sandbox := w.NewSandbox("dev", gateway)
		w.Create(sandbox)
		finish := beginDelete(sandbox)
		w.Operator.Start()
		Eventually(w.Live(sandbox)).Should(BeReady())

		finish()
		w.AwaitGone(sandbox)
		Eventually(sim.Sandboxes).Should(BeEmpty())
	})

	It("is not confused with a finalizer that a person removes", func() {
		sandbox := w.ReadySandbox("dev", gateway)
		shell := w.Shell(sim, sandbox)
		w.Delete(sandbox)
		record := w.AwaitDeadline(sandbox)
		w.Edit(sandbox, func() { sandbox.Finalizers = nil })
		Eventually(func() int { return sim.Watches(sandbox.Status.RemoteName) }).Should(BeZero())
		w.Clock.StepTo(record.Deadline.Time)
		ExpectWorking(shell)
	})
})
