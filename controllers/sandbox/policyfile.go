package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
	"github.com/openshell-operator/openshell-operator/internal/refs"
)

// policyFile is the declared policy. Status stores its digests, so their recipe is fixed.
type policyFile struct {
	// policy is nil once spec.policy has been removed.
	policy *openshell.Policy
	// digest covers what the file says, and textDigest its comments too.
	digest, textDigest string
}

func newPolicyFile(parsed *openshell.Policy, text []byte) (policyFile, error) {
	digest := func(data []byte) string {
		sum := sha256.Sum256(data)
		return hex.EncodeToString(sum[:8])
	}
	meaning, err := json.Marshal(parsed)
	return policyFile{policy: parsed, digest: digest(meaning), textDigest: digest(text)}, err
}

// readPolicy reads and checks the declared policy, and reports its warnings.
func (p *pass) readPolicy(ctx context.Context) (_ policyFile, err error) {
	declared := p.sandbox.Spec.Policy
	if declared == nil {
		return newPolicyFile(nil, nil)
	}
	name, text := "spec.policy.inline", []byte(declared.Inline)
	if ref := declared.ConfigMapKeyRef; ref != nil {
		name = refs.FileName(*ref)
		if text, err = p.Refs.File(ctx, p.key.Namespace, *ref, "spec.policy.configMapKeyRef"); err != nil {
			return policyFile{}, err
		}
	}

	parsed, warnings, err := policy.Parse(text)
	if err != nil {
		return policyFile{}, loop.Stalled(v1alpha1.ReasonPolicyInvalid, "%s: %v", name, err)
	}
	if err := parsed.SupportedBy(p.remote.Version()); err != nil {
		return policyFile{}, loop.Stalled(v1alpha1.ReasonUnsupported, "%s: %v", name, err)
	}
	if len(warnings) > 0 {
		texts := make([]string, len(warnings))
		for i, warning := range warnings {
			texts[i] = warning.Error()
		}
		p.report.Note(v1alpha1.ConditionPolicyWarning, v1alpha1.ReasonNoEffect, name+": "+strings.Join(texts, ". "))
	}
	return newPolicyFile(parsed, text)
}

// initialPolicy is the policy to create the sandbox with, or nil.
func (p *pass) initialPolicy(ctx context.Context) (*openshell.Policy, error) {
	file, err := p.readPolicy(ctx)
	return policy.ForCreate(file.policy, p.remote.Version().Dialect()), err
}

// configMapNames lists the ConfigMaps whose changes concern a Sandbox.
func configMapNames(sandbox *v1alpha1.Sandbox) []string {
	if declared := sandbox.Spec.Policy; declared != nil && declared.ConfigMapKeyRef != nil {
		return []string{declared.ConfigMapKeyRef.Name}
	}
	return nil
}
