package sandbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// create makes the real sandbox, if one is wanted.
func (p *pass) create(ctx context.Context) error {
	reason, err := p.creationReason()
	if _, stopped := p.stopWanted(); err != nil || stopped {
		p.recheck()
		return err
	}
	request, err := p.request(ctx)
	if err != nil {
		return err
	}
	if reason != "" {
		request.Annotations[recreatedAnnotation] = reason
	}

	created, err := p.remote.CreateSandbox(ctx, request)
	switch {
	case errors.Is(err, openshell.ErrAlreadyExists):
		return p.nameTaken(ctx)
	case err != nil:
		p.memory.doubt.Note(err, p.Clock.Now())
		return err
	}
	p.own(created)
	return p.setUp(ctx)
}

// creationReason says why an earlier sandbox is being replaced, or why none may be created.
func (p *pass) creationReason() (string, error) {
	status, spec := &p.sandbox.Status, &p.sandbox.Spec
	switch {
	case status.ID == "" && spec.Adopt != nil:
		return "", loop.Stalled(v1alpha1.ReasonNothingToAdopt,
			"the gateway has no sandbox %q to adopt; check remoteName and the Gateway's workspace, or remove spec.adopt to create one", p.remoteName())
	case status.ID == "":
		return "", nil
	case p.recreationRequested():
		return v1alpha1.ReasonRequested, nil
	case drainedForRecreation(status):
		return v1alpha1.ReasonSpecChanged, nil
	case spec.MissingPolicy == v1alpha1.MissingReport:
		return "", loop.Stalled(v1alpha1.ReasonSandboxMissing,
			"the gateway no longer has sandbox %q, and missingPolicy is Report. For a new, empty one: %s", p.remoteName(), p.recreateCommand())
	default:
		return v1alpha1.ReasonSandboxMissing, nil
	}
}

// request is the whole create call. It fails if the sandbox could not be created now, so a recreation asks first.
func (p *pass) request(ctx context.Context) (openshell.NewSandbox, error) {
	if p.gateway.DeletionTimestamp != nil {
		return openshell.NewSandbox{}, loop.Waiting(v1alpha1.ReasonGatewayTerminating, "Gateway %q is being deleted, so nothing is created on it", p.gateway.Name)
	}
	request := openshell.NewSandbox{
		Name: p.remoteName(), Labels: p.claim.Labels(), Annotations: p.claim.Annotations(),
		Spec: withDefaults(p.sandbox, p.remote.Version()),
	}
	request.Annotations[workloadAnnotation] = digests(declared(p.sandbox.Spec.Workload)).Encode()
	if err := request.Spec.SupportedBy(p.remote.Version()); err != nil {
		return request, loop.Stalled(v1alpha1.ReasonUnsupported, "%v", err)
	}
	err := p.equip(ctx, &request.Spec)
	return request, err
}

// nameTaken tells a sandbox that has just appeared from a pod that outlived its record.
func (p *pass) nameTaken(ctx context.Context) error {
	if err := p.observe(ctx); err != nil || p.actual != nil {
		return err
	}
	p.recheck()
	return loop.Stalled(v1alpha1.ReasonNameBlocked, "the gateway has no sandbox %q, but an earlier one's pod blocks the name. %s", p.remoteName(), p.leakFix())
}

func (p *pass) leakFix() string {
	return fmt.Sprintf("In the gateway's sandbox namespace, run: kubectl delete sandboxes.agents.x-k8s.io %s--%s", p.gateway.Spec.Workspace, p.remoteName())
}
