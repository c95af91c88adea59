package gateway

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/refs"
)

const (
	// probeInterval is how often a connected gateway is asked who it is. A lost connection is noticed at once.
	probeInterval = 30 * time.Second
	// A gateway that cannot be reached is tried again after a quarter of the time that it has been away.
	minRetry, maxRetry = 250 * time.Millisecond, 10 * time.Second
)

func (p *pass) listChildren(ctx context.Context) error {
	var sandboxes v1alpha1.SandboxList
	if err := refs.List(ctx, p.Client, &sandboxes, refs.ByGateway, p.key); err != nil {
		return fmt.Errorf("listing Sandboxes: %w", err)
	}
	var providers v1alpha1.ProviderList
	if err := refs.List(ctx, p.Client, &providers, refs.ByGateway, p.key); err != nil {
		return fmt.Errorf("listing Providers: %w", err)
	}
	p.sandboxes, p.providers = sandboxes.Items, providers.Items
	p.pace.count(p.key, len(p.sandboxes)+len(p.providers))
	return nil
}

// children are in name order, so that a message that names one stays the same from pass to pass.
func (p *pass) children() []ownership.Child {
	var children []ownership.Child
	for i := range p.sandboxes {
		children = append(children, &p.sandboxes[i])
	}
	for i := range p.providers {
		children = append(children, &p.providers[i])
	}
	slices.SortFunc(children, func(a, b ownership.Child) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return children
}

// summarize is the only place where a Gateway's Ready is decided.
func (p *pass) summarize() {
	status := &p.gateway.Status
	status.Version, status.Dialect, status.Sessions = "", "", nil
	status.Sandboxes = new(int32(len(p.sandboxes)))
	if p.link.Client != nil {
		version := p.link.Client.Version()
		status.Version, status.Dialect, status.Sessions = version.String(), string(version.Dialect()), p.sessions()
	}

	if obstacle := p.link.Obstacle; obstacle != nil {
		p.report.Set(v1alpha1.ConditionReady, metav1.ConditionFalse, obstacle.Reason, obstacle.Message)
		p.report.Block(obstacle)
	} else if p.link.Client != nil {
		p.report.Set(v1alpha1.ConditionReady, metav1.ConditionTrue, v1alpha1.ReasonConnected, "connected to OpenShell "+status.Version)
	}
	if p.gateway.Spec.Suspend {
		p.report.Note(v1alpha1.ConditionSuspended, v1alpha1.ReasonSuspended, "spec.suspend is set, so the operator changes nothing")
	}
	p.reportDrains()
	p.report.WriteTo(p.gateway, p.now)

	wait := probeInterval
	if ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); ready.Status != metav1.ConditionTrue {
		wait = min(max(p.now.Sub(ready.LastTransitionTime.Time)/4, minRetry), maxRetry)
	}
	p.alarm.By(p.Clock.Now().Add(wait))
}

// sessions returns nil if any count is unknown.
func (p *pass) sessions() *int32 {
	var sum int32
	for i := range p.sandboxes {
		switch status := &p.sandboxes[i].Status; {
		case status.Sessions != nil:
			sum += *status.Sessions
		case status.ID != "" && status.Phase != v1alpha1.PhaseMissing:
			return nil
		}
	}
	return &sum
}

// reportDrains sums up the drains that the Gateway itself waits for.
func (p *pass) reportDrains() {
	if p.gateway.DeletionTimestamp == nil && p.gateway.Status.Rollout == nil {
		return
	}
	var draining int
	var last time.Time
	for i := range p.sandboxes {
		if drain := p.sandboxes[i].Status.Drain; drain != nil && drain.Deadline != nil && !drain.Complete {
			draining++
			if drain.Deadline.After(last) {
				last = drain.Deadline.Time
			}
		}
	}
	if draining > 0 {
		p.report.Note(v1alpha1.ConditionDraining, v1alpha1.ReasonSessionsOpen, fmt.Sprintf("waiting for the sessions of %s to close, until %s at the latest",
			loop.Count(draining, "sandbox", "sandboxes"), last.UTC().Format(time.RFC3339)))
	}
}
