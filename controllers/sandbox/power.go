package sandbox

import (
	"context"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

var featureStopEnded = openshell.Feature{Field: "stopping a sandbox that has ended", Since: "0.1.0"}

// stopWanted reports whether the sandbox should not run, and why.
func (p *pass) stopWanted() (v1alpha1.Disruption, bool) {
	spec := &p.sandbox.Spec
	if spec.State == v1alpha1.StateStopped {
		return v1alpha1.DisruptionStop, true
	}
	if spec.ExpireTime == nil {
		return "", false
	}
	if p.now.Before(spec.ExpireTime.Time) {
		p.alarm.By(spec.ExpireTime.Time)
		return "", false
	}
	return v1alpha1.DisruptionExpire, true
}

// stop drains and stops the sandbox. The call can take over 30 seconds, so it is an errand.
func (p *pass) stop(reason v1alpha1.Disruption) error {
	version := p.remote.Version()
	if err := version.Require(openshell.FeatureStop); err != nil {
		return loop.Stalled(v1alpha1.ReasonUnsupported, "%v", err)
	}
	ended := p.actual.Phase == openshell.PhaseError || p.actual.Phase == openshell.PhaseCompleted
	if stoppable := p.running() || ended && version.Has(featureStopEnded); !stoppable {
		_, _ = p.memory.stop.Collect() // the phase says more than the call did
		// A gateway's restart takes a sandbox out of Ready for a while, and must not renew its grace period.
		p.draining = p.actual.Phase == openshell.PhaseProvisioning && p.sandbox.Status.Drain != nil && p.gateway.Status.Rollout == nil
		return nil
	}

	p.draining = true
	switch err, ended := p.memory.stop.Collect(); {
	case err != nil:
		return err
	case ended:
		p.alarm.By(p.now) // this pass read the sandbox before the call returned
	case !p.memory.stop.Running():
		if err := p.drain(reason); err != nil {
			return err
		}
		remote, name := p.remote, p.actual.Name
		p.memory.stop.Start(p.lifetime, p.wake(), func(ctx context.Context) error { return remote.StopSandbox(ctx, name) })
	}
	return loop.Waiting(v1alpha1.ReasonStopping, "the sandbox is stopping")
}

// start runs a sandbox that is stopped, whoever stopped it.
func (p *pass) start(ctx context.Context) error {
	if p.memory.stop.Running() {
		return loop.Waiting(v1alpha1.ReasonStopping, "the sandbox is stopping, and will be started again")
	}
	_, _ = p.memory.stop.Collect() // the phase says more than the call did
	// A stop writes no close lines, so the count has to see the sandbox stopped before it runs again.
	if p.actual.Phase != openshell.PhaseStopped || !p.reading.PendingUntil.IsZero() {
		return nil
	}
	if err := p.dropDrain(ctx, true); err != nil {
		return err
	}
	// Otherwise a crash would leave on record that the new processes need a restart too.
	if err := p.saveSetup(ctx); err != nil {
		return err
	}
	if err := p.remote.StartSandbox(ctx, p.actual.Name); err != nil {
		return err
	}
	return p.observe(ctx)
}
