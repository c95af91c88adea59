package child

import (
	"errors"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// createTimeout is how long after its caller has given up a create may still take effect.
const createTimeout = 15 * time.Second

// PendingCreate recalls a create that got no answer. While it is in flight, finding nothing on the gateway proves nothing.
type PendingCreate struct{ until time.Time }

// Record takes the outcome of a create.
func (p *PendingCreate) Record(err error, now time.Time) {
	if errors.Is(err, openshell.ErrUnreachable) {
		p.assume(now)
	}
}

// InFlight reports whether a create may still take effect.
func (p *PendingCreate) InFlight(now time.Time) bool { return now.Before(p.until) }

func (p *PendingCreate) assume(now time.Time) { p.until = now.Add(createTimeout) }
