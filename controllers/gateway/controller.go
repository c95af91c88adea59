// Package gateway reconciles Gateways: it runs the managed ones, connects to each, checks its identity, and takes its
// children down first.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/applier"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/refs"
)

// +kubebuilder:rbac:groups=openshell-operator.dev,resources=gateways,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=openshell-operator.dev,resources=gateways/status,verbs=update

// Reconciler reconciles Gateways.
type Reconciler struct {
	Client  client.Client
	Live    client.Reader
	Refs    *refs.Reader
	Pool    *connection.Pool
	Cluster *ownership.Cluster
	Clock   clock.WithDelayedExecution
	// ExternalOnly is for an operator that lacks the rights to run gateways.
	ExternalOnly bool

	store    *loop.Store
	waker    *loop.Waker
	pace     pace
	keeper   connection.Keeper
	sentinel ownership.Sentinel
	appliers *applier.Set
}

// pass is one reconcile of one Gateway.
type pass struct {
	*Reconciler
	key     types.NamespacedName
	gateway *v1alpha1.Gateway
	now     time.Time
	report  loop.Report
	alarm   loop.Alarm

	sandboxes []v1alpha1.Sandbox
	providers []v1alpha1.Provider
	runtime   *runtime // nil for an external gateway
	link      connection.Link
	released  bool
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	p := &pass{Reconciler: r, key: request.NamespacedName, gateway: &v1alpha1.Gateway{}, now: r.Clock.Now()}
	err := r.store.Get(ctx, p.key, p.gateway)
	if apierrors.IsNotFound(err) {
		return loop.Result(r.forget(ctx, p.key))
	}
	if err != nil {
		return loop.Result(err)
	}
	before := p.gateway.DeepCopy()

	step := p.converge
	if p.gateway.DeletionTimestamp != nil {
		if loop.Released(p.gateway) {
			return loop.Result(nil)
		}
		step = p.finalize
	}
	if err = errors.Join(p.listChildren(ctx), p.observeRuntime(ctx)); err == nil {
		err = step(ctx)
	}
	if p.released || loop.Raced(err) {
		return loop.Result(err)
	}

	err = p.report.Absorb(connection.Explain(err))
	p.summarize()
	r.waker.Set(p.key, p.alarm)
	return loop.Result(errors.Join(err, client.IgnoreNotFound(r.store.SaveStatus(ctx, before, p.gateway))))
}

func (p *pass) converge(ctx context.Context) error {
	if err := p.store.EditMetadata(ctx, p.gateway, func() { controllerutil.AddFinalizer(p.gateway, v1alpha1.Finalizer) }); err != nil {
		return err
	}
	// A terminating namespace refuses the sentinel, and must not keep the Gateway from connecting for its teardown.
	sentinelErr := p.sentinel.Ensure(ctx, p.gateway)
	err := p.serve(ctx)
	return cmp.Or(err, sentinelErr, p.syncProfiles(ctx))
}

// forget drops all that the operator holds for a Gateway that is gone.
func (r *Reconciler) forget(ctx context.Context, key types.NamespacedName) error {
	r.Pool.Drop(key)
	r.appliers.Forget(key)
	r.pace.count(key, 0)
	r.waker.Set(key, loop.Alarm{})
	return r.keeper.Forget(ctx, key)
}
