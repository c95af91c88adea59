package connection

import (
	"context"
	"crypto/sha256"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/metrics"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/session"
)

// ErrConnectionPending ends a child's pass with no write: the Gateway's reconciler is about to publish, which wakes it.
var ErrConnectionPending = errors.New("the connection to the gateway is pending")

// State is what a Gateway's reconciler tells its children.
type State struct {
	// Client reaches a gateway whose identity has been checked.
	Client openshell.Client
	// Err says why there is no Client. With both set, the Client is for teardown only.
	Err error
	// Rollout is set while the gateway is about to restart. Its Sandboxes drain, and none is created or started.
	Rollout *v1alpha1.Rollout

	// Publish fills in the rest. It lasts as long as the Client, or as the lack of one.
	Since    time.Time
	Sessions *session.Hub
	Drift    *DriftPoller
}

// Connection is all that the operator holds for one Gateway. Only the Gateway's reconciler dials, so a gateway that is
// down costs one attempt at a time, not one for each of its sandboxes.
type Connection struct {
	pool *Pool
	key  types.NamespacedName

	mu     sync.Mutex
	dialed openshell.Client
	target [sha256.Size]byte

	// state holds for one generation of one Gateway.
	state       State
	uid         types.UID
	generation  int64
	stopWatches context.CancelFunc
}

// Dial returns the Gateway's client, and dials if it has none, has lost it, or the target has changed.
func (c *Connection) Dial(ctx context.Context, target Target) (openshell.Client, error) {
	config, err := target.Config(c.pool.clock.Now())
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	old, sameTarget := c.dialed, c.target == target.Fingerprint()
	c.mu.Unlock()
	if sameTarget && alive(old) {
		return old, nil
	}

	config.Observe = metrics.ObserveCall
	fresh, err := c.pool.dial(ctx, config)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	c.dialed, c.target = fresh, target.Fingerprint()
	c.mu.Unlock()
	if old != nil {
		old.Close()
	}
	go func() {
		<-fresh.Done()
		notifyAll(c.pool.onLoss, c.key)
	}()
	return fresh, nil
}

// Publish tells the Gateway's children how things stand, and returns the State as they will see it.
func (c *Connection) Publish(gateway *v1alpha1.Gateway, next State) State {
	c.mu.Lock()
	old := c.state
	changed := !c.current(gateway) || old.Client != next.Client || !sameBlocker(old.Err, next.Err) || !equality.Semantic.DeepEqual(old.Rollout, next.Rollout)
	if old.Since.IsZero() || old.Client != next.Client {
		c.restartWatches(next.Client)
	}
	c.state.Client, c.state.Err, c.state.Rollout = next.Client, next.Err, next.Rollout.DeepCopy()
	c.uid, c.generation = gateway.UID, gateway.Generation
	next = c.state
	c.mu.Unlock()
	if changed {
		notifyAll(c.pool.onChange, c.key)
	}
	return next
}

func (c *Connection) restartWatches(remote openshell.Client) {
	if c.stopWatches != nil {
		c.stopWatches()
	}
	if c.state = (State{Since: c.pool.clock.Now()}); remote != nil {
		var ctx context.Context
		ctx, c.stopWatches = context.WithCancel(context.Background())
		c.state.Sessions, c.state.Drift = session.NewHub(ctx, remote, c.pool.clock), newDriftPoller(ctx, remote, c.pool.clock)
	}
}

func (c *Connection) current(gateway *v1alpha1.Gateway) bool {
	return c.uid == gateway.UID && c.generation == gateway.Generation
}

func (c *Connection) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.restartWatches(nil)
	if c.uid = ""; c.dialed != nil {
		c.dialed.Close()
	}
}

// State returns what was published for a Gateway as it is now, or ErrConnectionPending.
func (p *Pool) State(gateway *v1alpha1.Gateway) (State, error) {
	found, exists := p.connections.Load(client.ObjectKeyFromObject(gateway))
	if !exists {
		return State{}, ErrConnectionPending
	}
	c := found.(*Connection)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.current(gateway) || c.state.Client != nil && !alive(c.state.Client) {
		return State{}, ErrConnectionPending
	}
	return c.state, nil
}

func sameBlocker(a, b error) bool {
	first, _ := loop.BlockerOf(a)
	second, _ := loop.BlockerOf(b)
	return first == second
}

func alive(c openshell.Client) bool {
	select {
	case <-c.Done():
		return false
	default:
		return true
	}
}
