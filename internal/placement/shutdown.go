package placement

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// NextEvictionTimeout is how long after one request of a node drain the next may still come.
const NextEvictionTimeout = 15 * time.Second

// Outlast returns once the operator can end without leaving a drain of its own node unattended. A drainer evicts the operator
// together with the pods that it answers for, and they would go unwarned while the webhook is away.
func (r *Runtimes) Outlast(ctx context.Context, node string) {
	if present, _ := r.podsOn(ctx, node); !present {
		return
	}
	for first, lastRequest := true, r.clock.Now(); r.clock.Since(lastRequest) < NextEvictionTimeout; first = false {
		if taint, _ := r.nodes.cordon(ctx, node); taint == "" {
			return
		}
		if first {
			log.FromContext(ctx).Info("Staying until the runtime pods on this node have drained", "node", node)
		}
		select {
		case <-r.clock.After(time.Second):
		case <-ctx.Done():
			return
		}
		if _, evicted := r.podsOn(ctx, node); evicted {
			lastRequest = r.clock.Now()
		}
	}
}

// podsOn reports whether any runtime has a pod on a node, and whether any of those is being evicted.
func (r *Runtimes) podsOn(ctx context.Context, node string) (present, evicted bool) {
	for gateway := range r.caches.Range {
		for _, pod := range r.Of(gateway.(types.NamespacedName)).list(ctx) {
			if node != "" && pod.Spec.NodeName == node {
				present, evicted = true, evicted || EvictionOf(&pod) != nil
			}
		}
	}
	return present, evicted
}
