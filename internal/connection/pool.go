package connection

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
)

// Dialer opens a client. dial.Dial is one.
type Dialer func(context.Context, dial.Config) (openshell.Client, error)

// Pool holds one Connection for each Gateway.
type Pool struct {
	dial             Dialer
	clock            clock.WithDelayedExecution
	onChange, onLoss []func(types.NamespacedName)

	// connections maps a Gateway's key to its *Connection.
	connections sync.Map
}

// NewPool returns an empty Pool.
func NewPool(dialer Dialer, c clock.WithDelayedExecution) *Pool { return &Pool{dial: dialer, clock: c} }

// OnChange registers, before the manager starts, a function to call when a Gateway's State changes.
func (p *Pool) OnChange(notify func(types.NamespacedName)) { p.onChange = append(p.onChange, notify) }

// OnLoss registers, before the manager starts, a function to call when a Gateway's client ends.
func (p *Pool) OnLoss(notify func(types.NamespacedName)) { p.onLoss = append(p.onLoss, notify) }

// Connection returns a Gateway's Connection, for the Gateway's reconciler.
func (p *Pool) Connection(key types.NamespacedName) *Connection {
	connection, _ := p.connections.LoadOrStore(key, &Connection{pool: p, key: key})
	return connection.(*Connection)
}

// Drop closes and forgets a Gateway's Connection.
func (p *Pool) Drop(key types.NamespacedName) {
	if connection, found := p.connections.LoadAndDelete(key); found {
		connection.(*Connection).close()
	}
}

// Close closes every Connection.
func (p *Pool) Close() {
	for key := range p.connections.Range {
		p.Drop(key.(types.NamespacedName))
	}
}

func notifyAll(listeners []func(types.NamespacedName), key types.NamespacedName) {
	for _, notify := range listeners {
		notify(key)
	}
}
