package session

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
	"k8s.io/utils/clock"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// A thousand watches opened at once make a real gateway fail its readiness check.
const (
	concurrentOpens = 16
	concurrentExecs = 32
)

// Hub starts Followers, and spaces out their calls to each gateway.
type Hub struct {
	Clock clock.WithDelayedExecution

	mu    sync.Mutex
	gates map[openshell.Client]*gate
}

type gate struct{ opens, execs *semaphore.Weighted }

// Follow watches a sandbox until ctx ends or the Follower is stopped, and calls wake whenever there is news.
// saved is the last checkpoint of this sandbox, or nil.
func (h *Hub) Follow(ctx context.Context, client openshell.Client, ref openshell.Ref, saved *v1alpha1.Tally, wake func()) *Follower {
	f := &Follower{
		client: client, ref: ref, gate: h.gate(client), clock: h.Clock, wake: wake,
		saved: saved, patientUntil: h.Clock.Now().Add(queuePatience),
	}
	f.ctx, f.stop = context.WithCancel(ctx)
	go f.watch(minRetry)
	return f
}

func (h *Hub) gate(client openshell.Client) *gate {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.gates[client] == nil {
		if h.gates == nil {
			h.gates = map[openshell.Client]*gate{}
		}
		h.gates[client] = &gate{opens: semaphore.NewWeighted(concurrentOpens), execs: semaphore.NewWeighted(concurrentExecs)}
		go func() {
			<-client.Done()
			h.mu.Lock()
			defer h.mu.Unlock()
			delete(h.gates, client)
		}()
	}
	return h.gates[client]
}
