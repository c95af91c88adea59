package loop

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Memories holds what one pass over each resource leaves for the next. A new resource of the same name starts afresh.
type Memories[M any] struct {
	// OnForget, if set, ends what a memory keeps running.
	OnForget func(*M)

	mu  sync.Mutex
	all map[types.NamespacedName]*remembered[M]
}

type remembered[M any] struct {
	uid    types.UID
	memory M
}

// Of returns a resource's memory. Passes over one resource never overlap, so it needs no lock.
func (ms *Memories[M]) Of(object client.Object) *M {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	key := client.ObjectKeyFromObject(object)
	if old := ms.all[key]; old != nil && old.uid == object.GetUID() {
		return &old.memory
	}
	ms.drop(key)
	if ms.all == nil {
		ms.all = map[types.NamespacedName]*remembered[M]{}
	}
	ms.all[key] = &remembered[M]{uid: object.GetUID()}
	return &ms.all[key].memory
}

// Forget drops the memory of a resource that is gone.
func (ms *Memories[M]) Forget(key types.NamespacedName) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	ms.drop(key)
}

func (ms *Memories[M]) drop(key types.NamespacedName) {
	if old := ms.all[key]; old != nil && ms.OnForget != nil {
		ms.OnForget(&old.memory)
	}
	delete(ms.all, key)
}
