// Package presence records who is in which sandbox. The access API holds a Lease for each session, which expires if
// that server dies, and the Sandbox controller sums the Leases up in status.users.
package presence

import (
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

// Duration is how long a Lease lasts without a renewal.
const Duration = 90 * time.Second

const (
	sandboxIDAnnotation = v1alpha1.Group + "/sandbox-id"
	kindAnnotation      = v1alpha1.Group + "/kind"
)

// Kind is what a session is for.
type Kind string

// The kinds. All but Forward hold a drain.
const (
	Shell   Kind = "shell"
	Exec    Kind = "exec"
	SSH     Kind = "ssh"
	Attach  Kind = "attach"
	Output  Kind = "log"
	Forward Kind = "port-forward"
)

// Labels mark the Leases of sessions.
func Labels() map[string]string {
	labels := ownership.ManagedBy()
	labels["app.kubernetes.io/component"] = "session"
	return labels
}

// NewLease returns the Lease of a session, to be created in the operator's namespace.
func NewLease(key types.NamespacedName, sandbox *v1alpha1.Sandbox, user string, kind Kind, start time.Time) *coordinationv1.Lease {
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: Labels(), Annotations: map[string]string{
			ownership.ResourceAnnotation: sandbox.Namespace + "/" + sandbox.Name, sandboxIDAnnotation: sandbox.Status.ID, kindAnnotation: string(kind),
		}},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity: &user, LeaseDurationSeconds: new(int32(Duration / time.Second)),
			AcquireTime: new(metav1.NewMicroTime(start)), RenewTime: new(metav1.NewMicroTime(start)),
		},
	}
}

// Expiry is when a Lease ends unless it is renewed.
func Expiry(lease *coordinationv1.Lease) time.Time {
	return ptr.Deref(lease.Spec.RenewTime, metav1.MicroTime{}).Add(time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second)
}

func sandboxOf(lease metav1.Object) types.NamespacedName {
	namespace, name, _ := strings.Cut(lease.GetAnnotations()[ownership.ResourceAnnotation], "/")
	return types.NamespacedName{Namespace: namespace, Name: name}
}
