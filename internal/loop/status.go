package loop

import (
	"context"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// maxStatusRetries keeps a status that is always refused from holding up every pass. To lose one is no worse than a crash.
const maxStatusRetries = 8

// unsavedStatus is a status write that failed.
type unsavedStatus struct {
	before, after Resource
	retries       int
}

// SaveStatus writes object's status if it differs from that of stored, and then makes stored the same.
func (s *Store) SaveStatus(ctx context.Context, stored, object Resource) error {
	return s.saveStatus(ctx, stored, object, 0)
}

// RetryStatus repeats the status write of an earlier pass that failed, as one does when it races an edit. Status
// records notices and other acts, so a pass that began without it would repeat them.
func (s *Store) RetryStatus(ctx context.Context, object Resource) error {
	key := client.ObjectKeyFromObject(object)
	s.mu.Lock()
	unsaved, found := s.unsaved[key]
	delete(s.unsaved, key)
	s.mu.Unlock()
	// Another status than the one it was based on means that the write got through, or that the pass read an old copy.
	if !found || unsaved.before.GetUID() != object.GetUID() || !sameStatus(unsaved.before, object) {
		return nil
	}
	stored := clone(object)
	statusOf(object).Set(statusOf(unsaved.after))
	return s.saveStatus(ctx, stored, object, unsaved.retries+1)
}

func (s *Store) saveStatus(ctx context.Context, stored, object Resource, retries int) error {
	if sameStatus(stored, object) {
		return nil
	}
	if s.deleted.holds(object) {
		s.deleted.put(clone(object))
		return nil
	}
	saved := clone(object)
	err := s.client.Status().Update(ctx, saved)
	key := client.ObjectKeyFromObject(object)
	s.mu.Lock()
	if delete(s.unsaved, key); err != nil && retries < maxStatusRetries {
		s.unsaved[key] = unsavedStatus{before: clone(stored), after: clone(object), retries: retries}
	}
	s.mu.Unlock()
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("saving status: %w", err)
	} else if err != nil {
		return errStale
	}
	s.remember(object, saved)
	s.onSaved(ctx, stored, object)
	copyInto(stored, object)
	return nil
}

func sameStatus(a, b Resource) bool {
	return equality.Semantic.DeepEqual(statusOf(a).Addr().Interface(), statusOf(b).Addr().Interface())
}

func statusOf(object Resource) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName("Status")
}
