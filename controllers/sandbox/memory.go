package sandbox

import (
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/session"
)

// memory is what one pass over a Sandbox leaves for the next. A restart loses it, so it licenses nothing.
type memory struct {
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

	doubt connection.Doubt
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
