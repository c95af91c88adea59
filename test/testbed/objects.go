package testbed

import (
	"time"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/test/controlplane"
)

// Meta names an object in the World's namespace.
func (w *World) Meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: w.Namespace, Name: name}
}

// Create creates objects.
func (w *World) Create(objects ...client.Object) {
	ginkgo.GinkgoHelper()
	for _, object := range objects {
		Expect(w.Client.Create(w.Ctx, object)).To(Succeed())
	}
}

// Delete asks for an object's deletion, and does not wait.
func (w *World) Delete(object client.Object, options ...client.DeleteOption) {
	ginkgo.GinkgoHelper()
	Expect(w.Client.Delete(w.Ctx, object, options...)).To(Succeed())
}

// Edit reads an object, changes it and saves it.
func (w *World) Edit(object client.Object, change func()) {
	ginkgo.GinkgoHelper()
	Expect(w.TryEdit(object, change)).To(Succeed())
}

// TryEdit is Edit for a change that may be refused.
func (w *World) TryEdit(object client.Object, change func()) error {
	patient := retry.DefaultRetry
	patient.Steps = 50
	return retry.RetryOnConflict(patient, func() error {
		if _, err := w.Live(object)(); err != nil {
			return err
		}
		change()
		return w.Client.Update(w.Ctx, object)
	})
}

// Annotate sets an annotation.
func (w *World) Annotate(object client.Object, key, value string) {
	ginkgo.GinkgoHelper()
	w.Edit(object, func() {
		meta := metav1.ObjectMeta{Annotations: object.GetAnnotations()}
		metav1.SetMetaDataAnnotation(&meta, key, value)
		object.SetAnnotations(meta.Annotations)
	})
}

// Live is for Eventually and Consistently. It refreshes the object in place. A long wait reads less and less often, since
// on a busy machine the reads would slow down what they wait for.
func (w *World) Live(object client.Object) func() (client.Object, error) {
	reads := 0
	return func() (client.Object, error) {
		time.Sleep(min(time.Duration(reads*reads)*5*time.Millisecond, 300*time.Millisecond))
		reads++
		return object, w.Client.Get(w.Ctx, client.ObjectKeyFromObject(object), object)
	}
}

// AwaitGone waits until objects no longer exist.
func (w *World) AwaitGone(objects ...client.Object) {
	ginkgo.GinkgoHelper()
	for _, object := range objects {
		Eventually(func() error {
			_, err := w.Live(object)()
			return err
		}).Should(MatchError(apierrors.IsNotFound, "is not found"), func() string { return "still there: " + describe(object) })
	}
}

// Events is for Eventually. It gives the object's Events as "Reason: note".
func (w *World) Events(object client.Object) func() ([]string, error) {
	return func() (notes []string, err error) {
		var events corev1.EventList
		err = w.Client.List(w.Ctx, &events, client.InNamespace(object.GetNamespace()), client.MatchingFields{"involvedObject.uid": string(object.GetUID())})
		for _, event := range events.Items {
			notes = append(notes, event.Reason+": "+event.Message)
		}
		return notes, err
	}
}

// ForgetCredentials deletes the operator's copy of a Gateway's credentials, if it has one. Every later operator would load it.
func (w *World) ForgetCredentials(gateway string) {
	ginkgo.GinkgoHelper()
	name := ownership.CredentialsCopyName(client.ObjectKey{Namespace: w.Namespace, Name: gateway})
	copied := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: controlplane.OperatorNamespace, Name: name}}
	Expect(client.IgnoreNotFound(w.Client.Delete(w.Ctx, copied))).To(Succeed())
}
