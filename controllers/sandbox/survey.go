package sandbox

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// surveyInterval is how long a change by hand to a service or an attachment can go unseen.
const surveyInterval = 30 * time.Second

// sighting is what a pass last saw of the things that no watch shows. A nil field is of no interest to the Sandbox.
type sighting struct {
	providers    *[]string
	services     *map[string]openshell.Service
	globalPolicy *bool
}

type subject struct {
	sighting
	remote openshell.Client
	ref    openshell.Ref
}

// surveys wake the Sandboxes whose sightings have gone out of date. However many there are, a round costs a gateway
// two paged lists and one read, and nothing if none has a Setup.
type surveys struct {
	clock clock.Clock
	wake  func(types.NamespacedName)

	mu       sync.Mutex
	subjects map[types.NamespacedName]subject
	running  map[openshell.Client]bool
}

func newSurveys(c clock.Clock, wake func(types.NamespacedName)) *surveys {
	return &surveys{clock: c, wake: wake, subjects: map[types.NamespacedName]subject{}, running: map[openshell.Client]bool{}}
}

func (s *surveys) enrol(ctx context.Context, remote openshell.Client, key types.NamespacedName, ref openshell.Ref, seen sighting) {
	if seen == (sighting{}) {
		s.withdraw(key)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.subjects[key] = subject{sighting: seen, remote: remote, ref: ref}
	if !s.running[remote] {
		s.running[remote] = true
		go s.run(ctx, remote, s.clock.NewTimer(surveyInterval))
	}
}

func (s *surveys) withdraw(key types.NamespacedName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.subjects, key)
}

// run lasts as long as the client. With the next one, every Sandbox gets a pass and enrols again.
func (s *surveys) run(ctx context.Context, remote openshell.Client, timer clock.Timer) {
	defer func() {
		timer.Stop()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, remote)
	}()
	for {
		select {
		case <-timer.C():
			timer.Reset(surveyInterval)
			s.survey(ctx, remote)
		case <-remote.Done():
			return
		case <-ctx.Done():
			return
		}
	}
}

// survey leaves what it cannot read to the next round. The Gateway reports a gateway that does not answer.
func (s *surveys) survey(ctx context.Context, remote openshell.Client) {
	s.mu.Lock()
	subjects := maps.Clone(s.subjects)
	s.mu.Unlock()
	maps.DeleteFunc(subjects, func(_ types.NamespacedName, one subject) bool { return one.remote != remote })

	attached := sync.OnceValues(func() (map[string][]string, error) {
		sandboxes, err := remote.ListSandboxes(ctx)
		byID := map[string][]string{}
		for _, sandbox := range sandboxes {
			byID[sandbox.ID] = slices.Sorted(slices.Values(sandbox.Spec.Providers))
		}
		return byID, err
	})
	exposed := sync.OnceValues(func() (map[string]map[string]openshell.Service, error) {
		services, err := remote.ListServices(ctx, "")
		return servicesBySandbox(services), err
	})
	// A global policy covers every sandbox, so any one can tell.
	var witness openshell.Ref
	config := sync.OnceValues(func() (openshell.SandboxConfig, error) { return remote.SandboxConfig(ctx, witness) })

	for key, one := range subjects {
		changed := false
		if one.providers != nil {
			now, err := attached()
			changed = err == nil && !slices.Equal(*one.providers, now[one.ref.ID])
		}
		if one.services != nil {
			now, err := exposed()
			changed = changed || err == nil && !maps.Equal(*one.services, now[one.ref.ID])
		}
		if witness = one.ref; one.globalPolicy != nil {
			now, err := config()
			changed = changed || err == nil && *one.globalPolicy != now.GlobalPolicy
		}
		if changed {
			s.wake(key)
		}
	}
}
