package provider

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// memory is what one pass over a Provider leaves for the next. It holds no key.
type memory struct {
	uid types.UID
	// stored is the record of the last write to the gateway, so that a refused status write does not repeat it.
	stored *v1alpha1.StoredKeys
	// unsureUntil is how long a create that got no answer may still take effect.
	unsureUntil time.Time
}

type memories struct {
	mu  sync.Mutex
	all map[types.NamespacedName]*memory
}

func (ms *memories) of(provider *v1alpha1.Provider) *memory {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if ms.all == nil {
		ms.all = map[types.NamespacedName]*memory{}
	}
	key := client.ObjectKeyFromObject(provider)
	if old := ms.all[key]; old == nil || old.uid != provider.UID {
		ms.all[key] = &memory{uid: provider.UID}
	}
	return ms.all[key]
}

func (ms *memories) forget(key types.NamespacedName) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	delete(ms.all, key)
}
