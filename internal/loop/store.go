// Package loop holds what the reconcilers have in common: careful reads and writes of their own kind, conditions,
// wake-ups, and the means to keep a slow gateway from holding a worker.
package loop

import (
	"context"
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// Resource is one of our kinds.
type Resource interface {
	client.Object
	Progress() *v1alpha1.Progress
}

// errStale means that the cache has not caught up with the API server.
var errStale = errors.New("the cache is behind")

// Store reads and writes the resources of one kind. Every write is guarded by the resource version.
type Store struct {
	client  client.Client
	events  events.EventRecorder
	mu      sync.Mutex
	written map[types.NamespacedName]string
	slipped slipped
}

// NewStore returns a Store on a caching client.
func NewStore(c client.Client, recorder events.EventRecorder) *Store {
	return &Store{client: c, events: recorder, written: map[types.NamespacedName]string{}}
}

// Get reads from the cache, but never a copy older than our own last write, which would make us act twice.
// controller-runtime's own option for this does not work when the cache is limited to several namespaces.
func (s *Store) Get(ctx context.Context, key types.NamespacedName, object Resource) error {
	err := s.client.Get(ctx, key, object)
	if err == nil {
		// A new resource of the same name takes over what the old one left.
		s.slipped.drop(key, object.GetUID())
	} else if s.slipped.get(key, object) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		delete(s.written, key)
		return err
	}
	if order, err := resourceversion.CompareResourceVersion(object.GetResourceVersion(), s.written[key]); err == nil && order < 0 {
		return errStale
	}
	return nil
}

// NotOurWrites drops the events that our own writes cause.
func (s *Store) NotOurWrites() predicate.Predicate {
	return predicate.Funcs{
		UpdateFunc: func(e event.UpdateEvent) bool {
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.written[client.ObjectKeyFromObject(e.ObjectNew)] != e.ObjectNew.GetResourceVersion()
		},
		DeleteFunc: func(e event.DeleteEvent) bool {
			s.slipped.notice(e)
			return true
		},
	}
}

// EditMetadata applies an edit to finalizers, owners or annotations, and saves it if it changed anything.
// The status in memory stays as it is.
func (s *Store) EditMetadata(ctx context.Context, object Resource, edit func()) error {
	before := clone(object)
	edit()
	if equality.Semantic.DeepEqual(before, object) || s.slipped.holds(object) {
		return nil
	}
	saved := clone(object)
	if err := s.client.Patch(ctx, saved, lockedPatch(before)); apierrors.IsNotFound(err) {
		return errStale
	} else if err != nil {
		return fmt.Errorf("saving metadata: %w", err)
	}
	s.remember(object, saved)
	return nil
}

// Release removes our finalizer.
func (s *Store) Release(ctx context.Context, object Resource) error {
	if s.slipped.holds(object) {
		s.slipped.drop(client.ObjectKeyFromObject(object), "")
		return nil
	}
	return s.EditMetadata(ctx, object, func() { controllerutil.RemoveFinalizer(object, v1alpha1.Finalizer) })
}

// SaveStatus writes the status if it differs from that of before. A resource that has just stalled gets an Event.
func (s *Store) SaveStatus(ctx context.Context, before, object Resource) error {
	// Metadata is saved apart, so only the status can differ from here on.
	before.SetResourceVersion(object.GetResourceVersion())
	before.SetFinalizers(object.GetFinalizers())
	before.SetOwnerReferences(object.GetOwnerReferences())
	before.SetAnnotations(object.GetAnnotations())
	if equality.Semantic.DeepEqual(before, object) || s.slipped.holds(object) {
		return nil
	}
	saved := clone(object)
	if err := s.client.Status().Patch(ctx, saved, lockedPatch(before)); err != nil {
		return fmt.Errorf("saving status: %w", err)
	}
	s.remember(object, saved)

	was := meta.FindStatusCondition(before.Progress().Conditions, v1alpha1.ConditionStalled)
	is := meta.FindStatusCondition(object.Progress().Conditions, v1alpha1.ConditionStalled)
	if is != nil && (was == nil || was.Reason != is.Reason) {
		s.Warn(object, is.Reason, is.Message)
	}
	return nil
}

// Tell records a Normal Event.
func (s *Store) Tell(object Resource, reason, message string) {
	s.events.Eventf(object, nil, corev1.EventTypeNormal, reason, "Reconcile", "%s", Printable(message))
}

// Warn records a Warning Event.
func (s *Store) Warn(object Resource, reason, message string) {
	s.events.Eventf(object, nil, corev1.EventTypeWarning, reason, "Reconcile", "%s", Printable(message))
}

func (s *Store) remember(object, saved Resource) {
	object.SetResourceVersion(saved.GetResourceVersion())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written[client.ObjectKeyFromObject(object)] = saved.GetResourceVersion()
}

func lockedPatch(before client.Object) client.Patch {
	return client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
}

func clone(object Resource) Resource { return object.DeepCopyObject().(Resource) }
