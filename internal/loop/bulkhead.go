package loop

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// Bulkhead limits how many of a controller's workers one gateway can hold, so that one that hangs delays no other.
type Bulkhead struct {
	limit int
	wake  func(types.NamespacedName)
	mu    sync.Mutex
	lanes map[types.NamespacedName]*lane
}

type lane struct {
	busy   int
	queue  []types.NamespacedName
	queued map[types.NamespacedName]bool
}

// NewBulkhead returns a Bulkhead that calls wake for each object whose turn has come.
func NewBulkhead(limit int, wake func(types.NamespacedName)) *Bulkhead {
	return &Bulkhead{limit: limit, wake: wake, lanes: map[types.NamespacedName]*lane{}}
}

// Enter takes a place for a pass over object, to be given back with Leave. Without one, the object is woken later.
func (b *Bulkhead) Enter(gateway, object types.NamespacedName) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	l := b.lanes[gateway]
	if l == nil {
		l = &lane{queued: map[types.NamespacedName]bool{}}
		b.lanes[gateway] = l
	}
	if l.busy < b.limit {
		l.busy++
		return true
	}
	if !l.queued[object] {
		l.queued[object] = true
		l.queue = append(l.queue, object)
	}
	return false
}

// Leave gives a place back.
func (b *Bulkhead) Leave(gateway types.NamespacedName) {
	b.mu.Lock()
	defer b.mu.Unlock()
	l := b.lanes[gateway]
	l.busy--
	// A woken object may be gone and never enter, so the last to leave cannot rely on it to wake the rest.
	turns := min(1, len(l.queue))
	if l.busy == 0 {
		turns = len(l.queue)
		delete(b.lanes, gateway)
	}
	for _, object := range l.queue[:turns] {
		delete(l.queued, object)
		b.wake(object)
	}
	l.queue = l.queue[turns:]
}
