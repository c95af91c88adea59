package loop

import (
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// finalizerRaces holds the resources that were deleted in spite of our finalizer. The API server looks for finalizers when a
// delete begins, so one that is added during that request is saved and then ignored. Such a resource lives on here,
// as terminating, until it is released.
type finalizerRaces struct {
	mu  sync.Mutex
	all map[types.NamespacedName]Resource
}

// onDelete tells such a race from a finalizer that somebody removed, which leaves a deletion timestamp or no finalizer.
func (s *finalizerRaces) onDelete(e event.DeleteEvent) {
	if e.DeleteStateUnknown || e.Object.GetDeletionTimestamp() != nil || !controllerutil.ContainsFinalizer(e.Object, v1alpha1.Finalizer) {
		return
	}
	object := clone(e.Object.(Resource))
	object.SetDeletionTimestamp(new(metav1.Now()))
	s.put(object)
}

func (s *finalizerRaces) put(object Resource) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.all == nil {
		s.all = map[types.NamespacedName]Resource{}
	}
	s.all[client.ObjectKeyFromObject(object)] = object
}

func (s *finalizerRaces) get(key types.NamespacedName, into Resource) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	object, found := s.all[key]
	if found {
		copyInto(into, object)
	}
	return found
}

func (s *finalizerRaces) holds(object Resource) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.all[client.ObjectKeyFromObject(object)]
	return held != nil && held.GetUID() == object.GetUID() && object.GetDeletionTimestamp() != nil
}

// drop forgets the resource of that name, unless it has the given UID.
func (s *finalizerRaces) drop(key types.NamespacedName, unless types.UID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if held := s.all[key]; held != nil && held.GetUID() != unless {
		delete(s.all, key)
	}
}
