package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

func (p *pass) attachment(name string) *v1alpha1.Attachment {
	records := p.sandbox.Status.Providers
	if index := slices.IndexFunc(records, func(record v1alpha1.Attachment) bool { return record.Name == name }); index >= 0 {
		return &records[index]
	}
	return nil
}

// trackKeys follows a Provider that is attached. An attach is recorded before it is made, so a provider with no record
// is one that the sandbox was created or adopted with.
func (p *pass) trackKeys(provider *v1alpha1.Provider) {
	switch record := p.attachment(provider.Name); {
	case record == nil:
		p.recordKeys(provider, v1alpha1.KeysCurrent)
	case record.Fingerprint != provider.Status.Fingerprint:
		p.expectKeys(provider)
	}
}

// expectKeys records keys that are new to the sandbox.
func (p *pass) expectKeys(provider *v1alpha1.Provider) {
	if p.started() {
		p.recordKeys(provider, v1alpha1.KeysLoading)
	} else {
		p.recordKeys(provider, v1alpha1.KeysCurrent)
	}
}

func (p *pass) recordKeys(provider *v1alpha1.Provider, state v1alpha1.KeyState) {
	next := v1alpha1.Attachment{Name: provider.Name, RemoteName: provider.Status.RemoteName, Fingerprint: provider.Status.Fingerprint}
	p.setKeyState(&next, state)
	if record := p.attachment(provider.Name); record != nil {
		*record = next
	} else {
		p.sandbox.Status.Providers = append(p.sandbox.Status.Providers, next)
	}
}

func (p *pass) setKeyState(record *v1alpha1.Attachment, state v1alpha1.KeyState) {
	if record.State = state; state != v1alpha1.KeysLoading && record.LoadTime == nil {
		record.LoadTime = new(metav1.NewTime(p.now).Rfc3339Copy())
	}
}

// confirmKeys compares the revision that the sandbox has logged with the one that the gateway hands out.
func (p *pass) confirmKeys(ctx context.Context) error {
	records := p.sandbox.Status.Providers
	loading := func(record v1alpha1.Attachment) bool { return record.State == v1alpha1.KeysLoading }
	if p.reading.KeyRevision == 0 || !slices.ContainsFunc(records, loading) {
		return nil
	}
	config, err := p.remote.SandboxConfig(ctx, p.actual.Ref)
	if err != nil || config.ProviderRevision != p.reading.KeyRevision {
		return err
	}
	for i := range records {
		if loading(records[i]) {
			p.setKeyState(&records[i], v1alpha1.KeysLoaded)
		}
	}
	return nil
}

// started reports whether the sandbox may have processes, which keep the keys and paths that they began with.
func (p *pass) started() bool {
	return !slices.Contains([]openshell.Phase{openshell.PhaseStopped, openshell.PhaseError, openshell.PhaseCompleted}, p.actual.Phase)
}

// noticeRestart forgets what the running processes lacked once they have ended, whoever ended them.
func (p *pass) noticeRestart() {
	status := &p.sandbox.Status
	replaced := status.OutdatedInstance != "" && p.actual.InstanceID != "" && p.actual.InstanceID != status.OutdatedInstance
	if p.started() && !replaced {
		return
	}
	status.OutdatedInstance = ""
	for i := range status.Providers {
		p.setKeyState(&status.Providers[i], v1alpha1.KeysCurrent)
	}
	if status.Policy != nil {
		status.Policy.PathsChanged = false
	}
}

// markOutdated names the run that lacks something, so that a restart which no pass saw still counts.
func (p *pass) markOutdated() {
	status := &p.sandbox.Status
	if len(p.outdatedKeys()) > 0 || status.Policy != nil && status.Policy.PathsChanged {
		status.OutdatedInstance = cmp.Or(status.OutdatedInstance, p.actual.InstanceID)
	} else {
		status.OutdatedInstance = ""
	}
}

func (p *pass) outdatedKeys() (providers []string) {
	for _, record := range p.sandbox.Status.Providers {
		if record.State != v1alpha1.KeysCurrent {
			providers = append(providers, fmt.Sprintf("%q", record.Name))
		}
	}
	return providers
}

// restartWanted asks only for the stop. Once stopped, the sandbox lacks nothing, and is started like any other.
func (p *pass) restartWanted() bool {
	return p.sandbox.Spec.KeyRotationPolicy == v1alpha1.KeyRotationRestart && len(p.outdatedKeys()) > 0
}

func (p *pass) reportRestart() {
	const byHand = "set spec.state to Stopped, and back to Running"
	if providers := p.outdatedKeys(); len(providers) > 0 {
		next := "To give them the keys, " + byHand
		if p.restartWanted() {
			next = "The sandbox will be stopped and started"
		}
		p.report.Note(v1alpha1.ConditionRestartNeeded, v1alpha1.ReasonKeysChanged,
			fmt.Sprintf("running processes do not have the present keys of Provider %s. %s", strings.Join(providers, ", "), next))
	} else if record := p.sandbox.Status.Policy; record != nil && record.PathsChanged {
		p.report.Note(v1alpha1.ConditionRestartNeeded, v1alpha1.ReasonPathsChanged, "a change to filesystem_policy acts at the next start; "+byHand)
	}
}
