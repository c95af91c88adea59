package connection

import (
	"errors"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// ErrUndecided ends a pass with no write: the answer is moments away, and will wake it.
var ErrUndecided = errors.New("the way to the gateway is still being found")

// Purpose is what a Gateway's child needs the gateway for.
type Purpose int

// Only a teardown may use the kept copy of credentials whose Secret is gone.
const (
	ForWork Purpose = iota
	ForTeardown
)

// For returns the client of a child's Gateway, which is nil if none has that name.
// It fails with ErrUndecided or with a loop.Obstacle.
func (p *Pool) For(name string, gateway *v1alpha1.Gateway, purpose Purpose) (openshell.Client, error) {
	if gateway == nil {
		return nil, loop.Waiting(v1alpha1.ReasonGatewayNotFound, "Gateway %q does not exist in this namespace; create it", name)
	}
	link, decided := p.Lookup(gateway)
	switch {
	case link.Client != nil && (link.Obstacle == nil || purpose == ForTeardown):
		return link.Client, nil
	case !decided || link.Obstacle == nil:
		return nil, ErrUndecided
	default:
		obstacle := *link.Obstacle
		obstacle.Message = "Gateway " + name + ": " + obstacle.Message
		return nil, &obstacle
	}
}
