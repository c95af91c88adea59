package sandbox

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// setup is what one pass finds out about the policy, the providers and the services.
type setup struct {
	// setbacks are reported, but hold back no stop, start or deletion.
	setbacks []error
	// unproven is why a new sandbox might not get this Setup either, which holds back a recreation.
	unproven error
	// blocked names the changes to the policy that only a new sandbox can have.
	blocked []string
	// reverts are the changes by hand that were undone.
	reverts []string
	// seen is what the survey will compare the gateway's lists with.
	seen sighting
}

// setUp gives a live sandbox its policy, providers and services. A Sandbox that has none costs no call.
func (p *pass) setUp(ctx context.Context) error {
	if p.actual == nil || p.actual.Phase == openshell.PhaseDeleting {
		return nil
	}
	if p.setup = (setup{}); cmp.Or(p.memory.setupOf, p.stored.Status.ID) != p.actual.ID {
		p.sandbox.Status.SetupStatus = v1alpha1.SetupStatus{}
	}
	p.noticeRestart()
	defer p.tellReverts()

	// A rule may name a provider that has to be attached first, and a provider may need a rule changed first.
	providersErr := p.syncProviders(ctx)
	policyErr := p.syncPolicy(ctx)
	if errors.Is(providersErr, openshell.ErrPrecondition) {
		providersErr = p.syncProviders(ctx)
	}
	if providersErr != nil {
		p.setup.unproven = providersErr
	}
	for _, err := range []error{policyErr, providersErr, p.confirmKeys(ctx), p.syncServices(ctx)} {
		if loop.Raced(err) {
			return err
		} else if err != nil {
			p.setup.setbacks = append(p.setup.setbacks, err)
		}
	}
	p.markOutdated()
	p.surveys.enrol(p.lifetime, p.remote, p.key, p.actual.Ref, p.setup.seen)
	return nil
}

func (p *pass) noteRevert(what string) { p.setup.reverts = append(p.setup.reverts, what) }

// tellReverts sends one Event. Of several with one reason, the recorder would keep only the first one's text.
func (p *pass) tellReverts() {
	if len(p.setup.reverts) > 0 {
		p.store.Warn(p.sandbox, v1alpha1.EventDriftReverted, strings.Join(p.setup.reverts, ". "))
	}
}

func refused(err error) bool {
	return errors.Is(err, openshell.ErrPrecondition) || errors.Is(err, openshell.ErrInvalid)
}

// equip adds the Setup to a create call, so that the sandbox never runs without its policy or its keys.
func (p *pass) equip(ctx context.Context, spec *openshell.SandboxSpec) (err error) {
	if spec.Policy, err = p.initialPolicy(ctx); err != nil {
		return err
	}
	for _, ref := range p.sandbox.Spec.ProviderRefs {
		provider, err := p.provider(ctx, ref.Name)
		if err != nil {
			return err
		}
		if err := p.checkUsable(ctx, provider); err != nil {
			return err
		}
		spec.Providers = append(spec.Providers, provider.Status.RemoteName)
	}
	// Whatever the live sandbox was refused, its replacement would be refused after the disk had gone.
	if p.actual != nil {
		return p.setup.unproven
	}
	return nil
}

// holdsExactly reports whether what was added by hand is taken away. An adopted sandbox is held only to what is
// declared, since the keys of its providers could never be put in a manifest.
func (p *pass) holdsExactly() bool { return adoptID(p.sandbox) != p.actual.ID }

// mayAdd reports whether something may be attached or exposed.
func (p *pass) mayAdd() bool { return !p.sandbox.Spec.Suspend && p.gateway.DeletionTimestamp == nil }

// saveSetup writes the record ahead of an act, so that after a crash the act is neither forgotten nor repeated.
func (p *pass) saveSetup(ctx context.Context) error {
	p.markOutdated()
	if equality.Semantic.DeepEqual(p.stored.Status.SetupStatus, p.sandbox.Status.SetupStatus) {
		return nil
	}
	return p.saveAhead(ctx)
}

// saveAhead writes status before the pass is over.
func (p *pass) saveAhead(ctx context.Context) error {
	if err := p.store.SaveStatus(ctx, p.stored, p.sandbox); err != nil {
		return err
	}
	p.stored = p.sandbox.DeepCopy()
	return nil
}

// reportSetup comes after the lifecycle has had its say, so that a wait for a policy hides no drain.
func (p *pass) reportSetup() {
	for _, setback := range p.setup.setbacks {
		_ = p.report.Absorb(p.explain(setback)) // explain has set the time to try again
	}
	if p.actual == nil {
		p.surveys.withdraw(p.key)
		forgetURLs(p.sandbox.Status.Services)
		if p.observed {
			p.sandbox.Status.SetupStatus = v1alpha1.SetupStatus{}
		}
		return
	}
	p.reportRestart()
}
