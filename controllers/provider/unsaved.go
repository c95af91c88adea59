package provider

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// unsaved holds the record of a write to a gateway until status has it, so that a refused status write does not
// repeat the other.
type unsaved struct {
	mu  sync.Mutex
	all map[types.NamespacedName]*v1alpha1.Provider
}

func (u *unsaved) keep(provider *v1alpha1.Provider) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.all == nil {
		u.all = map[types.NamespacedName]*v1alpha1.Provider{}
	}
	u.all[client.ObjectKeyFromObject(provider)] = provider.DeepCopy()
}

func (u *unsaved) restore(provider *v1alpha1.Provider) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if kept := u.all[client.ObjectKeyFromObject(provider)]; kept != nil && kept.UID == provider.UID {
		kept.Status.StoredKeys.DeepCopyInto(&provider.Status.StoredKeys)
	}
}

func (u *unsaved) drop(key types.NamespacedName) {
	u.mu.Lock()
	defer u.mu.Unlock()
	delete(u.all, key)
}
