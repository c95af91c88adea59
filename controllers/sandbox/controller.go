// Package sandbox reconciles Sandboxes. Each pass reads the real sandbox, proves that it is ours, and makes at most
// one disruptive change, which always goes through the drain.
package sandbox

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
	"github.com/openshell-operator/openshell-operator/internal/session"
)

// +kubebuilder:rbac:groups=openshell-operator.dev,resources=sandboxes,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=openshell-operator.dev,resources=sandboxes/status,verbs=update

const (
	// retryInterval is the pause after a call that did not get through.
	retryInterval = 2 * time.Second
	// recheckInterval is the pause before another look at something that no watch covers.
	recheckInterval = 30 * time.Second
)

// Reconciler reconciles Sandboxes.
type Reconciler struct {
	Client  client.Client
	Live    client.Reader
	Refs    *refs.Reader
	Pool    *connection.Pool
	Cluster *ownership.Cluster
	Clock   clock.WithDelayedExecution

	// lifetime bounds the watches and errands, which outlive a pass.
	lifetime context.Context
	store    *loop.Store
	waker    *loop.Waker
	bulkhead *loop.Bulkhead
	hub      session.Hub
	surveys  *surveys
	memories loop.Memories[memory]
}

// pass is one reconcile of one Sandbox.
type pass struct {
	*Reconciler
	key             types.NamespacedName
	sandbox, stored *v1alpha1.Sandbox
	memory          *memory
	now             time.Time
	report          loop.Report
	alarm           loop.Alarm

	gateway *v1alpha1.Gateway
	remote  openshell.Client
	claim   ownership.Claim
	// observed is set once the gateway has answered. actual is then the real sandbox, or nil if none is ours.
	observed bool
	actual   *openshell.Sandbox
	reading  session.Reading
	setup    setup

	// draining is set when an act has asked for the drain.
	draining bool
	// holdUntil puts off the status write, when the next news is moments away and would only replace it.
	holdUntil time.Time
	released  bool
}

// Reconcile implements reconcile.Reconciler.
func (r *Reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	p := &pass{Reconciler: r, key: request.NamespacedName, sandbox: &v1alpha1.Sandbox{}, now: r.Clock.Now()}
	defer r.bulkhead.Leave(p.key)
	err := r.store.Get(ctx, p.key, p.sandbox)
	if apierrors.IsNotFound(err) || err == nil && loop.Released(p.sandbox) {
		r.forget(p.key)
		return loop.Result(nil)
	}
	if err != nil {
		return loop.Result(err)
	}
	if !r.bulkhead.Enter(p.gatewayKey(), p.key) {
		return loop.Result(nil)
	}

	p.stored, p.memory = p.sandbox.DeepCopy(), r.memories.Of(p.sandbox)
	p.memory.restoreDrain(p.sandbox)
	p.memory.restoreSetup(p.sandbox)
	if p.sandbox.DeletionTimestamp != nil {
		err = p.finalize(ctx)
	} else {
		err = p.converge(ctx)
	}
	p.memory.keepDrain(p.sandbox)
	p.memory.keepSetup(p.sandbox)
	return loop.Result(p.conclude(ctx, err))
}

// conclude turns the outcome of a pass into status and an alarm.
func (p *pass) conclude(ctx context.Context, err error) error {
	switch {
	case errors.Is(err, connection.ErrUndecided):
		return nil
	case p.released, loop.Raced(err):
		return err
	}
	err = p.report.Absorb(p.explain(err))
	p.summarize()

	obstacle := p.report.Obstacle()
	hold := p.now.Before(p.holdUntil) && err == nil && (obstacle == nil || !obstacle.Stalled)
	if hold {
		p.alarm.By(p.holdUntil)
	}
	p.waker.Set(p.key, p.alarm)
	if hold {
		return nil
	}
	return errors.Join(err, client.IgnoreNotFound(p.store.SaveStatus(ctx, p.stored, p.sandbox)))
}

// explain turns a call's failure into an obstacle, and sets the time to try it again.
func (p *pass) explain(err error) error {
	if _, explained := errors.AsType[*loop.Obstacle](err); explained || err == nil {
		return err
	}
	if errors.Is(err, openshell.ErrUnreachable) {
		p.alarm.By(p.Clock.Now().Add(retryInterval))
	} else {
		p.recheck()
	}
	if errors.Is(err, openshell.ErrPrecondition) {
		return loop.Stalled(v1alpha1.ReasonRejected, "%v", err)
	}
	return connection.Explain(err)
}

func (p *pass) recheck() { p.alarm.By(p.now.Add(recheckInterval)) }

func (p *pass) wake() func() {
	waker, key := p.waker, p.key // so that a watch does not keep the whole pass alive
	return func() { waker.Wake(key) }
}

func (p *pass) gatewayKey() types.NamespacedName {
	return types.NamespacedName{Namespace: p.key.Namespace, Name: p.sandbox.GatewayName()}
}

func (r *Reconciler) forget(key types.NamespacedName) {
	r.memories.Forget(key)
	r.surveys.withdraw(key)
	r.waker.Set(key, loop.Alarm{})
}
