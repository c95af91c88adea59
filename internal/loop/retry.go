package loop

import (
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/openshell-operator/openshell-operator/internal/trail"
)

const (
	// A race is first retried as soon as the cache can have caught up. The pause doubles, for 2.5 seconds in all.
	firstRacePause = 20 * time.Millisecond
	quietRaces     = 7
)

// Options returns a controller's options. The default back-off grows to 1,000 seconds, which is longer than a drain.
func Options() controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: Workers,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, 30*time.Second),
		ReconciliationTimeout:   2 * time.Minute,
	}
}

// Raced reports whether a write failed as one does that is based on an old copy of an object.
func Raced(err error) bool {
	return errors.Is(err, errStale) || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
}

// Retries tells a race, which is retried in silence, from a conflict that lasts, which is an error like any other.
type Retries struct {
	mu sync.Mutex
	// races counts the passes in a row that have ended in one.
	races map[types.NamespacedName]int
}

// Quiet reports whether a pass that failed should leave no trace. Nor does a shutdown.
func (r *Retries) Quiet(key types.NamespacedName, err error) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Raced(err) && r.races[key] < quietRaces || errors.Is(err, context.Canceled)
}

// Result ends a pass.
func (r *Retries) Result(key types.NamespacedName, t trail.Trail, err error) (reconcile.Result, error) {
	quiet := r.Quiet(key, err)
	r.mu.Lock()
	defer r.mu.Unlock()
	races := r.races[key]
	if delete(r.races, key); Raced(err) {
		if r.races == nil {
			r.races = map[types.NamespacedName]int{}
		}
		r.races[key] = min(races+1, quietRaces)
	}
	if quiet {
		return reconcile.Result{RequeueAfter: firstRacePause << races}, nil
	}
	if err != nil {
		t.Failure(err)
	}
	return reconcile.Result{}, err
}
