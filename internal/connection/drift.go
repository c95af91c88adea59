package connection

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/utils/clock"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// driftInterval is how long a change by hand to a service or an attachment can go unseen.
const driftInterval = 30 * time.Second

// LastObserved is what a pass last saw of the things that no watch shows. A nil field is of no interest to the Sandbox.
type LastObserved struct {
	// Providers are sorted.
	Providers    *[]string
	Services     *map[string]openshell.Service
	GlobalPolicy *bool
}

type registration struct {
	LastObserved
	wake func()
}

// DriftPoller wakes the Sandboxes of one gateway whose providers, services or policy were changed by hand. However
// many there are, a round costs two paged lists and one read, and nothing if none is registered.
type DriftPoller struct {
	remote openshell.Client
	start  func()

	mu         sync.Mutex
	registered map[openshell.Ref]registration
}

func newDriftPoller(ctx context.Context, remote openshell.Client, c clock.Clock) *DriftPoller {
	p := &DriftPoller{remote: remote, registered: map[openshell.Ref]registration{}}
	p.start = sync.OnceFunc(func() { go p.run(ctx, c.NewTimer(driftInterval)) })
	return p
}

// Register replaces what is known of a sandbox. The zero LastObserved removes it.
func (p *DriftPoller) Register(ref openshell.Ref, seen LastObserved, wake func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if delete(p.registered, ref); seen != (LastObserved{}) {
		p.registered[ref] = registration{seen, wake}
		p.start()
	}
}

func (p *DriftPoller) run(ctx context.Context, timer clock.Timer) {
	defer timer.Stop()
	for {
		select {
		case <-timer.C():
			timer.Reset(driftInterval)
			p.poll(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// poll leaves what it cannot read to the next round. The Gateway reports a gateway that does not answer.
func (p *DriftPoller) poll(ctx context.Context) {
	p.mu.Lock()
	registered := maps.Clone(p.registered)
	p.mu.Unlock()

	attached := sync.OnceValues(func() (map[string][]string, error) {
		sandboxes, err := p.remote.ListSandboxes(ctx)
		byID := map[string][]string{}
		for _, sandbox := range sandboxes {
			byID[sandbox.ID] = slices.Sorted(slices.Values(sandbox.Spec.Providers))
		}
		return byID, err
	})
	exposed := sync.OnceValues(func() (map[string]map[string]openshell.Service, error) {
		services, err := p.remote.ListServices(ctx, "")
		return openshell.ServicesBySandbox(services), err
	})
	// A global policy covers every sandbox, so any one can tell.
	var sample openshell.Ref
	config := sync.OnceValues(func() (openshell.SandboxConfig, error) { return p.remote.SandboxConfig(ctx, sample) })

	for ref, last := range registered {
		changed := false
		if last.Providers != nil {
			now, err := attached()
			changed = err == nil && !slices.Equal(*last.Providers, now[ref.ID])
		}
		if last.Services != nil {
			now, err := exposed()
			changed = changed || err == nil && !maps.Equal(*last.Services, now[ref.ID])
		}
		if sample = ref; last.GlobalPolicy != nil {
			now, err := config()
			changed = changed || err == nil && *last.GlobalPolicy != now.GlobalPolicy
		}
		if changed {
			last.wake()
		}
	}
}
