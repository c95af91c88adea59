package loop

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// Options returns a controller's options. The default back-off grows to 1,000 seconds, which is longer than a drain.
func Options(workers int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](50*time.Millisecond, 30*time.Second),
		ReconciliationTimeout:   2 * time.Minute,
	}
}

// Raced reports whether a pass failed only because it read an old copy of an object.
func Raced(err error) bool {
	return errors.Is(err, errStale) || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
}

// Absorb puts the error of a pass in the report, and returns it only if it calls for a log line and a retry.
func (r *Report) Absorb(err error) error {
	if obstacle, ok := errors.AsType[*Obstacle](err); ok {
		r.Block(obstacle)
		return nil
	}
	if err != nil {
		r.Block(Waiting(v1alpha1.ReasonReconcileError, "retrying after an error: %v", err))
	}
	return err
}

// Result ends a pass. A race is retried quietly, as soon as the cache can have caught up. Nor is a shutdown logged.
func Result(err error) (reconcile.Result, error) {
	if Raced(err) || errors.Is(err, context.Canceled) {
		return reconcile.Result{RequeueAfter: 20 * time.Millisecond}, nil
	}
	return reconcile.Result{}, err
}
