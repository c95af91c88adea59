package loop

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Waker is a controller's source for all that is not a Kubernetes event: news from a gateway, and deadlines.
// Unlike RequeueAfter it follows an injected clock, survives an error, and does not keep the low priority of start-up.
type Waker struct {
	clock  clock.WithDelayedExecution
	mu     sync.Mutex
	queue  workqueue.TypedRateLimitingInterface[reconcile.Request]
	alarms map[types.NamespacedName]clock.Timer
}

// NewWaker returns a Waker. Give it to the controller with WatchesRawSource.
func NewWaker(c clock.WithDelayedExecution) *Waker {
	return &Waker{clock: c, alarms: map[types.NamespacedName]clock.Timer{}}
}

// Start implements source.Source. A wake-up before this is not needed: the controller begins with every object.
func (w *Waker) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue = queue
	return nil
}

func (w *Waker) String() string { return "gateway news and deadlines" }

// Wake asks for a pass now. It never blocks.
func (w *Waker) Wake(key types.NamespacedName) {
	w.mu.Lock()
	queue := w.queue
	w.mu.Unlock()
	if queue != nil {
		queue.Add(reconcile.Request{NamespacedName: key})
	}
}

// WakeAt replaces an object's alarm. The zero time clears it.
func (w *Waker) WakeAt(key types.NamespacedName, at time.Time) {
	var timer clock.Timer
	if !at.IsZero() {
		timer = w.clock.AfterFunc(at.Sub(w.clock.Now()), func() { w.Wake(key) })
	}
	w.mu.Lock()
	old := w.alarms[key]
	delete(w.alarms, key)
	if timer != nil {
		w.alarms[key] = timer
	}
	w.mu.Unlock()
	if old != nil {
		old.Stop()
	}
}
