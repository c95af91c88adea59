package loop

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// Workers is how many each controller has. An idle one costs only its stack.
const Workers = 160

// firstShare is how many workers a gateway gets before it has finished a pass.
const firstShare = 4

// Bulkhead limits how many of a controller's workers one gateway can hold, so that those that hang delay no other. A
// gateway's share grows only as its passes end, and only while a quarter of all workers are free.
type Bulkhead struct {
	limit int
	wake  func(types.NamespacedName)

	mu    sync.Mutex
	lanes map[types.NamespacedName]*lane
	// places has the lane of each object that is in a pass, or has been woken for one.
	places  map[types.NamespacedName]*lane
	waiting map[types.NamespacedName]bool
}

type lane struct {
	gateway types.NamespacedName
	busy    int
	queue   []types.NamespacedName
}

// NewBulkhead returns a Bulkhead with the largest share of one gateway. It calls wake for each object whose turn has come.
func NewBulkhead(limit int, wake func(types.NamespacedName)) *Bulkhead {
	return &Bulkhead{
		limit: limit, wake: wake,
		lanes: map[types.NamespacedName]*lane{}, places: map[types.NamespacedName]*lane{}, waiting: map[types.NamespacedName]bool{},
	}
}

// Enter takes a place for a pass over object. Without one, the object is woken later, with a place kept for it.
func (b *Bulkhead) Enter(gateway, object types.NamespacedName) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.places[object] != nil || b.waiting[object] {
		return !b.waiting[object]
	}
	if b.lanes[gateway] == nil {
		b.lanes[gateway] = &lane{gateway: gateway}
	}
	l := b.lanes[gateway]
	if l.busy >= min(firstShare, b.limit) {
		l.queue, b.waiting[object] = append(l.queue, object), true
		return false
	}
	l.busy++
	b.places[object] = l
	return true
}

// Leave gives up the object's place, if it has one. Every pass has to end with it, even one that finds the object gone.
func (b *Bulkhead) Leave(object types.NamespacedName) {
	b.mu.Lock()
	defer b.mu.Unlock()
	l := b.places[object]
	delete(b.places, object)
	switch {
	case l == nil:
	case len(l.queue) > 0:
		b.admit(l)
		if len(l.queue) > 0 && l.busy < b.limit && len(b.places) < Workers*3/4 {
			l.busy++
			b.admit(l)
		}
	default:
		if l.busy--; l.busy == 0 {
			delete(b.lanes, l.gateway)
		}
	}
}

func (b *Bulkhead) admit(l *lane) {
	next := l.queue[0]
	l.queue, b.places[next] = l.queue[1:], l
	delete(b.waiting, next)
	b.wake(next)
}
