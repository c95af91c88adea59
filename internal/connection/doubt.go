package connection

import (
	"errors"
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// doubtFor is how long after its failure a create may still take effect.
const doubtFor = 15 * time.Second

// Doubt recalls a create that got no answer. While it lasts, finding nothing on the gateway proves nothing.
type Doubt struct{ until time.Time }

// Note takes the outcome of a create.
func (d *Doubt) Note(err error, now time.Time) {
	if errors.Is(err, openshell.ErrUnreachable) {
		d.until = now.Add(doubtFor)
	}
}

// Lasts reports whether the create may still take effect.
func (d *Doubt) Lasts(now time.Time) bool { return now.Before(d.until) }

// Obstacle says why a deletion waits while the doubt lasts.
func (*Doubt) Obstacle() *loop.Obstacle {
	return loop.Waiting(v1alpha1.ReasonDeleting, "a create that got no answer may still take effect")
}
