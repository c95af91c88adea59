// Package provider reconciles Providers: it keeps the keys on a gateway equal to those in a Secret.
package provider

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/refs"
)

// +kubebuilder:rbac:groups=openshell-operator.dev,resources=providers,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=openshell-operator.dev,resources=providers/status,verbs=update

const (
	// retryInterval is the pause after a call that did not get through.
	retryInterval = 2 * time.Second
	// recheckInterval is how long a change by hand can go unseen. A gateway has no watch on providers.
	recheckInterval = time.Minute
)

// Reconciler reconciles Providers.
type Reconciler struct {
	Client  client.Client
	Live    client.Reader
	Refs    *refs.Reader
	Pool    *connection.Pool
	Cluster *ownership.Cluster
	Clock   clock.WithDelayedExecution

	store    *loop.Store
	waker    *loop.Waker
	bulkhead *loop.Bulkhead
	memories loop.Memories[memory]
}

// pass is one reconcile of one Provider.
type pass struct {
	*Reconciler
	key      types.NamespacedName
	provider *v1alpha1.Provider
	memory   *memory
	now      time.Time
	report   loop.Report
	alarm    loop.Alarm

	// sandboxes are those that refer to the Provider or still have it.
	sandboxes []v1alpha1.Sandbox
	gateway   *v1alpha1.Gateway
	remote    openshell.Client
	claim     ownership.Claim
	// observed is set once the gateway has answered. actual is then the real provider, or nil if none is ours.
	observed bool
	actual   *openshell.Provider
	// current is set when the gateway has the Secret's keys.
	current  bool
	released bool
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	p := &pass{Reconciler: r, key: request.NamespacedName, provider: &v1alpha1.Provider{}, now: r.Clock.Now()}
	defer r.bulkhead.Leave(p.key)
	err := r.store.Get(ctx, p.key, p.provider)
	if apierrors.IsNotFound(err) || err == nil && loop.Released(p.provider) {
		r.forget(p.key)
		return loop.Result(nil)
	}
	if err != nil {
		return loop.Result(err)
	}
	gatewayKey := types.NamespacedName{Namespace: p.key.Namespace, Name: p.provider.GatewayName()}
	if !r.bulkhead.Enter(gatewayKey, p.key) {
		return loop.Result(nil)
	}

	stored := p.provider.DeepCopy()
	if p.memory = r.memories.Of(p.provider); p.memory.stored != nil {
		p.memory.stored.DeepCopyInto(&p.provider.Status.StoredKeys)
	}
	step := p.converge
	if p.provider.DeletionTimestamp != nil {
		step = p.finalize
	}
	if err = p.listSandboxes(ctx); err == nil {
		err = step(ctx)
	}
	return loop.Result(p.conclude(ctx, stored, err))
}

// conclude turns the outcome of a pass into status and an alarm.
func (p *pass) conclude(ctx context.Context, stored *v1alpha1.Provider, err error) error {
	switch {
	case errors.Is(err, connection.ErrUndecided):
		return nil
	case p.released, loop.Raced(err):
		return err
	}
	err = p.report.Absorb(p.explain(err))
	p.summarize()
	p.alarm.By(p.now.Add(recheckInterval))
	p.waker.Set(p.key, p.alarm)
	return errors.Join(err, client.IgnoreNotFound(p.store.SaveStatus(ctx, stored, p.provider)))
}

// explain turns a call's failure into an obstacle.
func (p *pass) explain(err error) error {
	if errors.Is(err, openshell.ErrUnreachable) {
		p.alarm.By(p.Clock.Now().Add(retryInterval))
	}
	if errors.Is(err, openshell.ErrPrecondition) {
		return loop.Stalled(v1alpha1.ReasonRejected, "%v", err)
	}
	return connection.Explain(err)
}

func (r *Reconciler) forget(key types.NamespacedName) {
	r.memories.Forget(key)
	r.waker.Set(key, loop.Alarm{})
}
