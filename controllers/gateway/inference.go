package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

// routeSyncer works on the route behind inference.local, for one pass.
type routeSyncer struct {
	gateway   *v1alpha1.Gateway
	providers []v1alpha1.Provider
	client    openshell.Client
	store     *loop.Store
	trail     trail.Trail
}

func (r *Reconciler) route(s scope, state connection.State) routeSyncer {
	return routeSyncer{s.gateway, s.providers, state.Client, r.store, s.trail}
}

// sync makes no call for a Gateway that has never had a route. What goes wrong leaves the Gateway usable.
func (r routeSyncer) sync(ctx context.Context) (report loop.Report, err error) {
	if r.gateway.Spec.Inference == nil {
		return report, r.remove(ctx, "spec.inference was removed")
	}
	err = connection.Explain(r.apply(ctx))
	if blocker, blocked := loop.BlockerOf(err); blocked {
		report.Set(v1alpha1.ConditionInferenceRouted, metav1.ConditionFalse, blocker.Reason, blocker.Message)
	} else if err == nil {
		report.MarkTrue(v1alpha1.ConditionInferenceRouted, v1alpha1.ReasonRouteSet,
			fmt.Sprintf("inference.local leads to model %s of Provider %q", r.gateway.Spec.Inference.Model, r.gateway.Spec.Inference.ProviderRef.Name))
	}
	return report, err
}

func (r routeSyncer) apply(ctx context.Context) error {
	want, err := r.wanted()
	if err != nil {
		return err
	}
	have, err := r.client.InferenceRoute(ctx)
	switch {
	case have == want:
		return r.record(ctx, want.Provider)
	case err == nil:
		err = r.prove(ctx, have)
	}
	if err := openshell.IgnoreNotFound(err); err != nil {
		return err
	}
	if r.gateway.Spec.Suspend {
		return loop.Waiting(v1alpha1.ReasonSuspended, "spec.suspend keeps the route of inference.local as it is")
	}

	act := trail.Update("set the inference route", fmt.Sprintf("inference.local now leads to model %s of provider %q", want.Model, want.Provider), false)
	if routed := meta.FindStatusCondition(r.gateway.Status.Conditions, v1alpha1.ConditionInferenceRouted); r.recorded() != "" &&
		routed != nil && routed.Status == metav1.ConditionTrue && routed.ObservedGeneration == r.gateway.Generation {
		act = trail.Revert(act.Action, "The route of inference.local was changed by hand, and is put back")
	}
	if err := r.trail.Do(ctx, act, func() error { return r.client.SetInferenceRoute(ctx, want) }); err != nil {
		return fmt.Errorf("spec.inference: %w", err)
	}
	return r.record(ctx, want.Provider)
}

func (r routeSyncer) wanted() (openshell.Route, error) {
	spec := r.gateway.Spec.Inference
	at := slices.IndexFunc(r.providers, func(provider v1alpha1.Provider) bool { return provider.Name == spec.ProviderRef.Name })
	switch {
	case r.client.Version().Dialect() != openshell.Dialect00:
		return openshell.Route{}, loop.Stalled(v1alpha1.ReasonUnsupported,
			"OpenShell 0.1.x has no inference.local. Remove spec.inference, and give each Sandbox the model's Provider in providerRefs, with a profile that names the model's host")
	case at < 0:
		return openshell.Route{}, loop.Waiting(v1alpha1.ReasonProviderNotReady, "this Gateway has no Provider %q; create it, or correct spec.inference.providerRef", spec.ProviderRef.Name)
	case !meta.IsStatusConditionTrue(r.providers[at].Status.Conditions, v1alpha1.ConditionReady):
		return openshell.Route{}, loop.Waiting(v1alpha1.ReasonProviderNotReady, "spec.inference waits for Provider %q to be Ready", spec.ProviderRef.Name)
	}
	route := openshell.Route{Provider: r.providers[at].Status.RemoteName, Model: spec.Model}
	if spec.Timeout != nil {
		route.Timeout = (spec.Timeout.Duration + time.Second - 1).Truncate(time.Second)
	}
	return route, nil
}

// prove returns nil if the route is this Gateway's to change. It is if it leads to a provider of ours, or if we set it
// before and no other Gateway has taken it since.
func (r routeSyncer) prove(ctx context.Context, have openshell.Route) error {
	if r.leadsToOurs(have) {
		return nil
	}
	if r.recorded() != "" {
		provider, err := r.client.GetProvider(ctx, have.Provider)
		if err != nil || provider.Labels[ownership.OwnerLabel] == "" {
			return openshell.IgnoreNotFound(err)
		}
	}
	return ownership.Conflict("the route of inference.local", fmt.Errorf("somebody else has set it, to model %s of provider %q", have.Model, have.Provider),
		"Remove it with `openshell inference delete`, or give this Gateway a workspace of its own")
}

func (r routeSyncer) leadsToOurs(route openshell.Route) bool {
	return route.Provider == r.recorded() || slices.ContainsFunc(r.providers, func(provider v1alpha1.Provider) bool {
		return provider.Status.ID != "" && provider.Status.RemoteName == route.Provider
	})
}

// remove deletes the route if this Gateway has set it, and it still leads where it did.
func (r routeSyncer) remove(ctx context.Context, why string) error {
	if r.recorded() == "" || r.gateway.Spec.Suspend {
		return nil
	}
	have, err := r.client.InferenceRoute(ctx)
	if err == nil && r.leadsToOurs(have) {
		act := trail.Act{Action: "delete the inference route", Reason: v1alpha1.EventDeleted, Why: "The route of inference.local is deleted, because " + why}
		err = r.trail.Do(ctx, act, func() error { return r.client.DeleteInferenceRoute(ctx) })
	}
	if err != nil && !errors.Is(err, openshell.ErrNotFound) {
		return err
	}
	return r.store.EditMetadata(ctx, r.gateway, func() { delete(r.gateway.Annotations, v1alpha1.InferenceRouteAnnotation) })
}

// recorded returns the provider to which this Gateway has set the route, on the gateway that answers now.
func (r routeSyncer) recorded() string {
	identity, provider, _ := strings.Cut(r.gateway.Annotations[v1alpha1.InferenceRouteAnnotation], "/")
	if identity != r.gateway.Status.Identity {
		return ""
	}
	return provider
}

func (r routeSyncer) record(ctx context.Context, provider string) error {
	return r.store.EditMetadata(ctx, r.gateway, func() {
		metav1.SetMetaDataAnnotation(&r.gateway.ObjectMeta, v1alpha1.InferenceRouteAnnotation, r.gateway.Status.Identity+"/"+provider)
	})
}
