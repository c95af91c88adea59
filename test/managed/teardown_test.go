package managed

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

// namespaceTimeout allows for the namespace controller, which works in rounds.
const namespaceTimeout = 2 * time.Minute

var _ = Describe("Deleting a managed Gateway", func() {
	var (
		gateway *v1alpha1.Gateway
		n       *node
	)
	home := func() *corev1.Namespace { return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.Namespace}} }
	awaitRelease := func() {
		GinkgoHelper()
		Eventually(exists, namespaceTimeout).WithArguments(gateway).Should(BeFalse(), func() string {
			return fmt.Sprint(gateway.Status)
		})
	}
	expectNothingLeft := func() {
		GinkgoHelper()
		awaitRelease()
		for _, object := range []client.Object{n.runtimeNamespace(), n.binding(), n.claim(), secret("main-openshell-client", nil)} {
			Expect(exists(object)).To(BeFalse(), "%T", object)
		}
	}
	expectRuntimeKept := func() {
		GinkgoHelper()
		Consistently(w.Live(n.runtimeNamespace())).Should(HaveField("DeletionTimestamp", BeNil()))
		read(n.binding())
	}

	Context("that runs", func() {
		var sandbox *v1alpha1.Sandbox
		BeforeEach(func() {
			gateway, n = readyGateway(specFor("0.0.116"))
			sandbox = w.ReadySandbox("dev", gateway)
		})

		DescribeTable("drains its sandboxes first, and leaves nothing",
			func(remove func()) {
				shell := w.Shell(n.sim, sandbox)
				remove()
				Eventually(shell.Output, namespaceTimeout).Should(ContainSubstring("is being deleted"))
				expectRuntimeKept()
				testbed.ExpectWorking(shell)

				shell.Type("exit")
				expectNothingLeft()
				Expect(n.sim.Sandboxes()).To(BeEmpty())
			},
			Entry("in the background", func() { w.Delete(gateway) }),
			Entry("in the foreground", func() { w.Delete(gateway, client.PropagationPolicy(metav1.DeletePropagationForeground)) }),
			Entry("with its namespace", func() { w.Delete(home()) }),
		)

		DescribeTable("keeps all that runs, for a Gateway of the same name to pick up",
			func(remove func()) {
				shell, pod, id, identity := w.Shell(n.sim, sandbox), must(n.podUID()), sandbox.Status.ID, gateway.Status.Identity
				remove()
				awaitRelease()
				expectRuntimeKept()
				testbed.ExpectWorking(shell)

				gateway, sandbox = newGateway(specFor("0.0.116")), w.NewSandbox("dev", gateway)
				w.Create(gateway)
				Expect(client.IgnoreAlreadyExists(w.Client.Create(w.Ctx, sandbox))).To(Succeed())
				Eventually(w.Live(gateway)).Should(And(testbed.BeReady(), HaveField("Status.Identity", identity)))
				Eventually(w.Live(sandbox)).Should(And(testbed.BeReady(), HaveField("Status.ID", id)))
				Expect(n.podUID()).To(Equal(pod))
			},
			Entry("with Retain", func() {
				Expect(patch(gateway, "deletionPolicy: Retain")).To(Succeed())
				w.Delete(gateway)
			}),
			Entry("when it is orphaned", func() { w.Delete(gateway, client.PropagationPolicy(metav1.DeletePropagationOrphan)) }),
			Entry("when it is abandoned", func() {
				w.Annotate(gateway, v1alpha1.AbandonAnnotation, string(gateway.UID))
				w.Delete(gateway)
			}),
		)

		It("is not turned into an orphaning by a user of the namespace", func() {
			w.Create(&rbacv1.RoleBinding{
				ObjectMeta: w.Meta("edit"), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "admin"}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "user"}},
			})
			config, _, err := w.AddUser("user")
			user := must(client.New(must(config, err), client.Options{}))
			Eventually(func() error { return user.Create(w.Ctx, &corev1.ConfigMap{ObjectMeta: w.Meta("theirs")}) }).Should(Succeed())
			shell := w.Shell(n.sim, sandbox)
			w.Delete(gateway, client.PropagationPolicy(metav1.DeletePropagationForeground))
			w.AwaitDeadline(sandbox)

			sentinel := w.Meta(ownership.SentinelName(client.ObjectKeyFromObject(gateway)))
			w.AwaitGone(&corev1.ConfigMap{ObjectMeta: sentinel}, &corev1.PodTemplate{ObjectMeta: sentinel})
			Expect(user.Create(w.Ctx, &corev1.ConfigMap{ObjectMeta: sentinel, Data: map[string]string{"gatewayUID": string(gateway.UID)}})).To(Succeed())
			Expect(user.Create(w.Ctx, &corev1.PodTemplate{ObjectMeta: sentinel})).To(MatchError(apierrors.IsForbidden, "is forbidden"))
			shell.Type("exit")
			expectNothingLeft()
		})

		It("is purged though it was deleted with --cascade=orphan", func() {
			w.Annotate(gateway, v1alpha1.PurgeAnnotation, string(gateway.UID))
			w.Delete(gateway, client.PropagationPolicy(metav1.DeletePropagationOrphan))
			expectNothingLeft()
		})

		It("does not let the other generation pick its runtime up, or delete it", func() {
			pod := must(n.podUID())
			Expect(patch(gateway, "deletionPolicy: Retain")).To(Succeed())
			w.Delete(gateway)
			awaitRelease()

			gateway = newGateway(specFor("0.1.7"))
			w.Create(gateway)
			Eventually(w.Live(gateway)).Should(testbed.BeStalled(v1alpha1.ReasonRuntimeMismatch, "0.0.x", "0.1.x"))
			w.Delete(gateway)
			awaitRelease()
			expectRuntimeKept()
			Expect(n.podUID()).To(Equal(pod))
		})

		It("finishes when its runtime namespace was deleted first", func() {
			w.Delete(n.runtimeNamespace())
			w.Delete(gateway, client.PropagationPolicy(metav1.DeletePropagationForeground))
			expectNothingLeft()
			w.AwaitGone(sandbox)
		})

		It("finishes with purge when the gateway is broken", func() {
			Expect(patch(gateway, "managed: {images: {gateway: '"+crashingImage+"'}}")).To(Succeed())
			Eventually(w.Live(gateway)).Should(testbed.BeStalled(v1alpha1.ReasonGatewayCrashing))
			w.Delete(gateway)
			Eventually(w.Live(gateway)).Should(testbed.BeStalled(v1alpha1.ReasonGatewayCrashing, "deletion waits", v1alpha1.PurgeAnnotation))

			w.Annotate(gateway, v1alpha1.PurgeAnnotation, string(gateway.UID))
			expectNothingLeft()
		})

		Context("and has a sandbox that was made by hand, in another workspace,", func() {
			BeforeEach(func() {
				Expect(n.sim.CreateWorkspace("other")).To(Succeed())
				must(n.sim.CreateSandbox(openshell.NewSandbox{Name: "other/by-hand"}))
			})
			hold := func() {
				GinkgoHelper()
				w.Delete(gateway)
				Eventually(w.Live(gateway)).Should(testbed.BeStalled(v1alpha1.ReasonSandboxesRemain, "other/by-hand", "Retain", v1alpha1.PurgeAnnotation+"="+string(gateway.UID)))
			}

			It("holds until that sandbox is deleted, and while the list fails", func() {
				hold()
				n.sim.Down()
				Expect(n.sim.DeleteSandbox("other/by-hand")).To(Succeed())
				Eventually(w.Live(gateway)).Should(testbed.BeStalled(v1alpha1.ReasonSandboxesRemain, "cannot be listed"))
				expectRuntimeKept()
				Expect(n.sim.Up()).To(Succeed())
				expectNothingLeft()
			})

			It("holds until it is purged by its own UID", func() {
				w.Annotate(gateway, v1alpha1.PurgeAnnotation, "true")
				hold()
				expectRuntimeKept()
				w.Annotate(gateway, v1alpha1.PurgeAnnotation, string(gateway.UID))
				expectNothingLeft()
			})

			It("holds until it is told to Retain", func() {
				hold()
				Expect(patch(gateway, "deletionPolicy: Retain")).To(Succeed())
				awaitRelease()
				expectRuntimeKept()
			})

			It("keeps the runtime and lets go, in a namespace that is being deleted", func() {
				w.Delete(home())
				awaitRelease()
				expectRuntimeKept()
				Expect(n.sim.Sandboxes()).To(ConsistOf(HaveField("Name", "by-hand")))
			})
		})
	})

	It("that never started needs no annotation", func() {
		gateway, n = startGateway("managed: {version: 0.1.7, images: {gateway: '" + absentImage + "'}}")
		sandbox := w.NewSandbox("dev", gateway)
		w.Create(sandbox)
		Eventually(w.Live(sandbox)).Should(testbed.BeStalled(v1alpha1.ReasonImagePullFailed))
		w.Delete(gateway)
		expectNothingLeft()
		w.AwaitGone(sandbox)
	})
})
