package sandbox

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/session"
)

// memory is what one pass over a Sandbox leaves for the next. A restart loses it, so it licenses nothing.
type memory struct {
	uid types.UID

	// follower watches the sandbox with the id followed, which this process first saw at seenAt.
	follower *session.Follower
	followed string
	seenAt   time.Time

	courier courier
	stop    loop.Errand[error]

	// drain is the record as the last pass left it, so that a refused status write does not repeat a notice.
	drain      *v1alpha1.DrainStatus
	drainKept  bool
	drainSince time.Time

	// setup is kept for the same reason. It is about the sandbox with the id setupOf.
	setup   *v1alpha1.SetupStatus
	setupOf string
	// attachRefused spares status a record of each further attempt.
	attachRefused bool

	// unsureUntil is how long a create that got no answer may still take effect.
	unsureUntil time.Time
}

func (m *memory) keepDrain(sandbox *v1alpha1.Sandbox) {
	m.drain, m.drainKept = sandbox.Status.Drain, true
}

func (m *memory) restoreDrain(sandbox *v1alpha1.Sandbox) {
	if m.drainKept {
		sandbox.Status.Drain = m.drain.DeepCopy()
	}
}

func (m *memory) keepSetup(sandbox *v1alpha1.Sandbox) {
	m.setup, m.setupOf = sandbox.Status.SetupStatus.DeepCopy(), sandbox.Status.ID
}

func (m *memory) restoreSetup(sandbox *v1alpha1.Sandbox) {
	if m.setup != nil {
		m.setup.DeepCopyInto(&sandbox.Status.SetupStatus)
	}
}

func (m *memory) unfollow() {
	if m.follower != nil {
		m.follower.Stop()
	}
}

type memories struct {
	mu  sync.Mutex
	all map[types.NamespacedName]*memory
}

func (ms *memories) of(sandbox *v1alpha1.Sandbox) *memory {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	key := client.ObjectKeyFromObject(sandbox)
	if old := ms.all[key]; old != nil && old.uid == sandbox.UID {
		return old
	} else if old != nil {
		old.unfollow()
	}
	if ms.all == nil {
		ms.all = map[types.NamespacedName]*memory{}
	}
	ms.all[key] = &memory{uid: sandbox.UID}
	return ms.all[key]
}

func (ms *memories) forget(key types.NamespacedName) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if old := ms.all[key]; old != nil {
		old.unfollow()
		delete(ms.all, key)
	}
}
