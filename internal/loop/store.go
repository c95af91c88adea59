// Package loop holds what the reconcilers have in common: careful reads and writes of their own kind, conditions,
// wake-ups, and the means to keep a slow gateway from holding a worker.
package loop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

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
	onSaved func(ctx context.Context, before, after Resource)
	mu      sync.Mutex
	written map[types.NamespacedName]write
	unsaved map[types.NamespacedName]unsavedStatus
	deleted finalizerRaces
}

// write is our last write of a resource. Its result is kept only until the cache has it.
type write struct {
	version string
	result  Resource
}

// NewStore returns a Store on a caching client. It calls onSaved after each status write.
func NewStore(c client.Client, onSaved func(ctx context.Context, before, after Resource)) *Store {
	return &Store{client: c, onSaved: onSaved, written: map[types.NamespacedName]write{}, unsaved: map[types.NamespacedName]unsavedStatus{}}
}

// Get reads from the cache, but never a copy older than our own last write, which would make us act twice.
// controller-runtime's own option for this does not work when the cache is limited to several namespaces.
func (s *Store) Get(ctx context.Context, key types.NamespacedName, object Resource) error {
	err := s.client.Get(ctx, key, object)
	if err == nil {
		// A new resource of the same name takes over what the old one left.
		s.deleted.drop(key, object.GetUID())
	} else if s.deleted.get(key, object) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		delete(s.written, key)
		delete(s.unsaved, key)
		return err
	}
	if newer := s.aheadOf(object); newer != nil {
		copyInto(object, newer)
	}
	return nil
}

// aheadOf returns the result of our last write if the cache's copy is older, and otherwise lets go of that result.
func (s *Store) aheadOf(cached client.Object) Resource {
	key := client.ObjectKeyFromObject(cached)
	last := s.written[key]
	if last.result == nil {
		return nil
	}
	if order, err := resourceversion.CompareResourceVersion(cached.GetResourceVersion(), last.version); err == nil && order < 0 {
		return last.result
	}
	s.written[key] = write{version: last.version}
	return nil
}

// NotOurWrites drops the events that our own writes cause.
func (s *Store) NotOurWrites() predicate.Predicate {
	return predicate.Funcs{
		UpdateFunc: func(e event.UpdateEvent) bool {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.aheadOf(e.ObjectNew)
			return s.written[client.ObjectKeyFromObject(e.ObjectNew)].version != e.ObjectNew.GetResourceVersion()
		},
		DeleteFunc: func(e event.DeleteEvent) bool {
			s.deleted.onDelete(e)
			return true
		},
	}
}

// EditMetadata applies an edit to finalizers, owners or annotations, and saves it if it changed anything.
// The status in memory stays as it is.
func (s *Store) EditMetadata(ctx context.Context, object Resource, edit func()) error {
	before := editable(object)
	edit()
	after := editable(object)
	if equality.Semantic.DeepEqual(before, after) || s.deleted.holds(object) {
		return nil
	}
	diff, err := client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}).Data(after)
	if err != nil {
		return err
	}
	saved := clone(object)
	if err := s.client.Patch(ctx, saved, client.RawPatch(types.MergePatchType, diff)); apierrors.IsNotFound(err) {
		return errStale
	} else if err != nil {
		return fmt.Errorf("saving metadata: %w", err)
	}
	s.remember(object, saved)
	return nil
}

// Release removes our finalizer.
func (s *Store) Release(ctx context.Context, object Resource) error {
	if s.deleted.holds(object) {
		s.deleted.drop(client.ObjectKeyFromObject(object), "")
		controllerutil.RemoveFinalizer(object, v1alpha1.Finalizer)
		return nil
	}
	return s.EditMetadata(ctx, object, func() { controllerutil.RemoveFinalizer(object, v1alpha1.Finalizer) })
}

// Released reports whether a resource is being deleted and no longer waits for us.
func Released(object client.Object) bool {
	return object.GetDeletionTimestamp() != nil && !controllerutil.ContainsFinalizer(object, v1alpha1.Finalizer)
}

func (s *Store) remember(object, saved Resource) {
	object.SetResourceVersion(saved.GetResourceVersion())
	s.mu.Lock()
	defer s.mu.Unlock()
	saved.SetManagedFields(nil)
	s.written[client.ObjectKeyFromObject(object)] = write{saved.GetResourceVersion(), saved}
}

// editable copies what EditMetadata may change, which is much less to compare than the whole resource.
func editable(object Resource) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
		ResourceVersion: object.GetResourceVersion(), Annotations: maps.Clone(object.GetAnnotations()),
		Finalizers: slices.Clone(object.GetFinalizers()), OwnerReferences: slices.Clone(object.GetOwnerReferences()),
	}}
}

func clone(object Resource) Resource { return object.DeepCopyObject().(Resource) }

func copyInto(target, source Resource) {
	reflect.ValueOf(target).Elem().Set(reflect.ValueOf(clone(source)).Elem())
}
