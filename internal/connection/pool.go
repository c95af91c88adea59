package connection

import (
	"context"
	"crypto/sha256"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/metrics"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
)

// Link is the way to a gateway whose identity has been checked, or the reason why there is none.
// With both fields set, the Client is for teardown only.
type Link struct {
	Client   openshell.Client
	Obstacle *loop.Obstacle
}

// Dialer opens a client. dial.Dial is one.
type Dialer func(context.Context, dial.Config) (openshell.Client, error)

// Pool holds one client for each Gateway. Only the Gateway's reconciler dials, so a gateway that is down costs one
// attempt at a time, not one for each of its sandboxes.
type Pool struct {
	dial  Dialer
	clock clock.PassiveClock

	mu               sync.Mutex
	clients          map[types.NamespacedName]pooled
	links            map[types.NamespacedName]published
	onChange, onLoss []func(types.NamespacedName)
}

type pooled struct {
	openshell.Client
	fingerprint [sha256.Size]byte
}

// published is a Link that holds for one generation of one Gateway.
type published struct {
	client     openshell.Client
	obstacle   loop.Obstacle
	uid        types.UID
	generation int64
}

// NewPool returns an empty Pool.
func NewPool(dialer Dialer, c clock.PassiveClock) *Pool {
	return &Pool{dial: dialer, clock: c, clients: map[types.NamespacedName]pooled{}, links: map[types.NamespacedName]published{}}
}

// OnChange registers, before the manager starts, a function to call when a Gateway's Link changes.
func (p *Pool) OnChange(notify func(types.NamespacedName)) { p.onChange = append(p.onChange, notify) }

// OnLoss registers, before the manager starts, a function to call when a Gateway's connection ends.
func (p *Pool) OnLoss(notify func(types.NamespacedName)) { p.onLoss = append(p.onLoss, notify) }

// Connect returns the Gateway's client, and dials if it has none, has lost it, or the target has changed.
func (p *Pool) Connect(ctx context.Context, key types.NamespacedName, target Target) (openshell.Client, error) {
	config, err := target.Config(p.clock.Now())
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	old, had := p.clients[key]
	p.mu.Unlock()
	if had && old.fingerprint == target.fingerprint() && alive(old) {
		return old.Client, nil
	}

	config.Observe = metrics.ObserveCall
	fresh, err := p.dial(ctx, config)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	p.clients[key] = pooled{fresh, target.fingerprint()}
	p.mu.Unlock()
	if had {
		old.Close()
	}
	go func() {
		<-fresh.Done()
		notifyAll(p.onLoss, key)
	}()
	return fresh, nil
}

// Publish tells the Gateway's children how to reach it.
func (p *Pool) Publish(gateway *v1alpha1.Gateway, link Link) {
	key := client.ObjectKeyFromObject(gateway)
	next := published{client: link.Client, uid: gateway.UID, generation: gateway.Generation}
	if link.Obstacle != nil {
		next.obstacle = *link.Obstacle
	}
	p.mu.Lock()
	changed := p.links[key] != next
	p.links[key] = next
	p.mu.Unlock()
	if changed {
		notifyAll(p.onChange, key)
	}
}

// Lookup returns a Gateway's Link. It returns false while the answer is still being found; OnChange then follows.
func (p *Pool) Lookup(gateway *v1alpha1.Gateway) (Link, bool) {
	p.mu.Lock()
	found := p.links[client.ObjectKeyFromObject(gateway)]
	p.mu.Unlock()
	if found.uid != gateway.UID || found.generation != gateway.Generation || found.client != nil && !alive(found.client) {
		return Link{}, false
	}
	link := Link{Client: found.client}
	if found.obstacle.Reason != "" {
		link.Obstacle = &found.obstacle
	}
	return link, true
}

// Drop closes and forgets a Gateway's client.
func (p *Pool) Drop(key types.NamespacedName) {
	p.mu.Lock()
	old, had := p.clients[key]
	delete(p.clients, key)
	delete(p.links, key)
	p.mu.Unlock()
	if had {
		old.Close()
	}
}

// Start implements manager.Runnable: it closes every client when the manager stops.
func (p *Pool) Start(ctx context.Context) error {
	<-ctx.Done()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.clients {
		c.Close()
	}
	return nil
}

func alive(c openshell.Client) bool {
	select {
	case <-c.Done():
		return false
	default:
		return true
	}
}

func notifyAll(listeners []func(types.NamespacedName), key types.NamespacedName) {
	for _, notify := range listeners {
		notify(key)
	}
}
