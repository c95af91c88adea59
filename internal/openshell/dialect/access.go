package dialect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
)

type revision interface {
	GetVersion() uint32
	GetStatus() commonpb.PolicyStatus
	GetLoadError() string
}

// PolicyRevision converts either generation's revision.
func PolicyRevision(r revision, policy proto.Message, active uint32) *openshell.PolicyRevision {
	state := openshell.PolicyPending
	if r.GetStatus() != commonpb.PolicyStatus_POLICY_STATUS_UNSPECIFIED {
		state = openshell.PolicyState(enumWord(r.GetStatus().Descriptor(), r.GetStatus().Number()))
	}
	return &openshell.PolicyRevision{
		Revision: r.GetVersion(), State: state, LoadError: r.GetLoadError(), Policy: Decode[openshell.Policy](policy), Active: active,
	}
}

// SandboxConfig converts the reply that both generations give.
func SandboxConfig(config *commonpb.GetSandboxConfigResponse) openshell.SandboxConfig {
	return openshell.SandboxConfig{
		GlobalPolicy:     config.GetPolicySource() == commonpb.PolicySource_POLICY_SOURCE_GLOBAL,
		ProviderRevision: config.GetProviderEnvRevision(),
	}
}

type provider[M Meta] interface {
	GetMetadata() M
	GetType() string
	GetCredentials() map[string]string
	GetConfig() map[string]string
}

// Provider converts either generation's provider.
func Provider[M Meta](p provider[M]) *openshell.Provider {
	meta := p.GetMetadata()
	return &openshell.Provider{
		Name: meta.GetName(), ID: meta.GetId(), Type: p.GetType(), Labels: meta.GetLabels(), Annotations: meta.GetAnnotations(),
		Keys: slices.Sorted(maps.Keys(p.GetCredentials())), Config: p.GetConfig(), ResourceVersion: meta.GetResourceVersion(),
	}
}

// CredentialChanges is what an update sends: the gateway merges it in, and an empty value removes a key.
func CredentialChanges(set openshell.Credentials, remove []string) map[string]string {
	changes := map[string]string{}
	for _, key := range remove {
		changes[key] = ""
	}
	maps.Copy(changes, set)
	return changes
}

// ProfileSource is what the gateway's findings call a profile that we sent.
const ProfileSource = "openshell-operator"

// ProfileOutcome turns a reply that says OK, but did not store the profile, into an error.
func ProfileOutcome(stored bool, diagnostics []*commonpb.ProviderProfileDiagnostic, err error) error {
	if stored || err != nil {
		return err
	}
	kind := openshell.ErrInvalid
	var findings []string
	for _, d := range diagnostics {
		if d.GetSeverity() == "warning" {
			continue
		}
		if d.GetField() == "id" && strings.Contains(d.GetMessage(), "already exists") {
			kind = openshell.ErrAlreadyExists
		}
		findings = append(findings, strings.TrimPrefix(d.GetField()+": "+d.GetMessage(), ": "))
	}
	slices.Sort(findings)
	return fmt.Errorf("%w: the gateway did not store the profile: %s", kind, strings.Join(findings, "; "))
}
