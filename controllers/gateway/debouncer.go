package gateway

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

const (
	// changeDelay gathers the changes of many children into one write of the Gateway's counts.
	changeDelay = time.Second
	// deleteDelay is shorter, because a teardown waits for the last one.
	deleteDelay = 100 * time.Millisecond
	// A pass reads every child, so a large Gateway's passes are spaced further, and their cost each second stays level.
	delayPerChild = time.Millisecond
)

// debouncer wakes a Gateway some time after a child has changed.
type debouncer struct {
	mu       sync.Mutex
	children map[types.NamespacedName]int
}

// count records how many children a Gateway has.
func (d *debouncer) count(gateway types.NamespacedName, children int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.children == nil {
		d.children = map[types.NamespacedName]int{}
	}
	if d.children[gateway] = children; children == 0 {
		delete(d.children, gateway)
	}
}

// handler finds the Gateway by name, since not every child has an owner reference.
func (d *debouncer) handler() handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	wake := func(child client.Object, q queue, least time.Duration) {
		gateway := types.NamespacedName{Namespace: child.GetNamespace(), Name: child.(ownership.Child).GatewayName()}
		d.mu.Lock()
		defer d.mu.Unlock()
		q.AddAfter(reconcile.Request{NamespacedName: gateway}, max(least, time.Duration(d.children[gateway])*delayPerChild))
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { wake(e.Object, q, changeDelay) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { wake(e.ObjectNew, q, changeDelay) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { wake(e.Object, q, deleteDelay) },
	}
}
