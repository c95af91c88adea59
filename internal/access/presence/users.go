package presence

import (
	"cmp"
	"context"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/session"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=list;watch,namespace=openshell-operator-system

const bySandboxID = "sandboxID"

// Index prepares a cache for Users.
func Index(ctx context.Context, indexer client.FieldIndexer) error {
	return indexer.IndexField(ctx, &coordinationv1.Lease{}, bySandboxID, func(lease client.Object) []string {
		return []string{lease.GetAnnotations()[sandboxIDAnnotation]}
	})
}

// Sandboxes wakes the Sandbox that a Lease is for.
func Sandboxes() handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, lease client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: sandboxOf(lease)}}
	})
}

// News leaves out the renewal of a Lease that had not expired.
func News() predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return Expiry(e.ObjectNew.(*coordinationv1.Lease)).Sub(Expiry(e.ObjectOld.(*coordinationv1.Lease))) >= Duration
	}}
}

// Users returns who is in a sandbox, by name, and when to ask again. The gateway's count outranks a Lease, so the sessions
// of a server that has died do not linger once the sandbox is empty.
func Users(ctx context.Context, cache client.Reader, sandbox *v1alpha1.Sandbox, count session.Count, now time.Time) (users []v1alpha1.User, again time.Time) {
	var leases coordinationv1.LeaseList
	if err := cache.List(ctx, &leases, client.MatchingFields{bySandboxID: sandbox.Status.ID}, client.UnsafeDisableDeepCopy); err != nil {
		return sandbox.Status.Users, now.Add(time.Second)
	}
	for i := range leases.Items {
		lease := &leases.Items[i]
		holdsDrain, expiry := lease.Annotations[kindAnnotation] != string(Forward), Expiry(lease)
		if !now.Before(expiry) || holdsDrain && count.Zero() || sandboxOf(lease) != client.ObjectKeyFromObject(sandbox) {
			continue
		}
		if again.IsZero() || expiry.Before(again) {
			again = expiry
		}
		since := metav1.NewTime(ptr.Deref(lease.Spec.AcquireTime, metav1.MicroTime{}).Time).Rfc3339Copy()
		users = add(users, v1alpha1.User{Name: trail.Printable(ptr.Deref(lease.Spec.HolderIdentity, "")), Since: since}, holdsDrain)
	}
	return users, again
}

func add(users []v1alpha1.User, user v1alpha1.User, isSession bool) []v1alpha1.User {
	at, found := slices.BinarySearchFunc(users, user, func(a, b v1alpha1.User) int { return cmp.Compare(a.Name, b.Name) })
	if !found {
		users = slices.Insert(users, at, user)
	} else if user.Since.Before(&users[at].Since) {
		users[at].Since = user.Since
	}
	if isSession {
		users[at].Sessions++
	}
	return users
}
