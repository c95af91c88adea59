package policy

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

// File is the declared policy. Status stores its digests, so their recipe is fixed.
type File struct {
	// Policy is nil if spec.policy is.
	Policy *openshell.Policy
	// digest covers what the file says, and textDigest its comments too.
	digest, textDigest string
}

func newFile(parsed *openshell.Policy, text []byte) (File, error) {
	digest := func(data []byte) string {
		sum := sha256.Sum256(data)
		return hex.EncodeToString(sum[:8])
	}
	meaning, err := json.Marshal(parsed)
	return File{Policy: parsed, digest: digest(meaning), textDigest: digest(text)}, err
}

// Read reads and checks a Sandbox's policy. The report holds its warnings.
func Read(ctx context.Context, files *refs.Reader, sandbox *v1alpha1.Sandbox, version openshell.Version) (file File, report loop.Report, err error) {
	declared := sandbox.Spec.Policy
	if declared == nil {
		file, err = newFile(nil, nil)
		return file, report, err
	}
	name, text := "spec.policy.inline", []byte(declared.Inline)
	if ref := declared.ConfigMapKeyRef; ref != nil {
		name = refs.FileName(*ref)
		if text, err = files.File(ctx, sandbox.Namespace, *ref, "spec.policy.configMapKeyRef"); err != nil {
			return file, report, err
		}
	}

	parsed, warnings, err := policy.Parse(text)
	if err != nil {
		return file, report, loop.Stalled(v1alpha1.ReasonPolicyInvalid, "%s: %v", name, err)
	}
	if err := parsed.SupportedBy(version); err != nil {
		return file, report, loop.Stalled(v1alpha1.ReasonUnsupported, "%s: %v", name, err)
	}
	if err := policy.CheckStartable(parsed, version.Dialect()); err != nil {
		return file, report, loop.Stalled(v1alpha1.ReasonPolicyInvalid, "%s: %v", name, err)
	}
	if len(warnings) > 0 {
		texts := make([]string, len(warnings))
		for i, warning := range warnings {
			texts[i] = warning.Error()
		}
		report.MarkTrue(v1alpha1.ConditionPolicyWarning, v1alpha1.ReasonNoEffect, name+": "+strings.Join(texts, ". "))
	}
	file, err = newFile(parsed, text)
	return file, report, err
}

// Digest identifies what the file says.
func (f File) Digest() string { return f.digest }

// ForCreate is the policy to create a sandbox with, or nil.
func (f File) ForCreate(dialect openshell.Dialect) *openshell.Policy {
	return policy.ForCreate(f.Policy, dialect)
}

// ConfigMapNames lists the ConfigMaps whose changes concern a Sandbox.
func ConfigMapNames(sandbox *v1alpha1.Sandbox) []string {
	if declared := sandbox.Spec.Policy; declared != nil && declared.ConfigMapKeyRef != nil {
		return []string{declared.ConfigMapKeyRef.Name}
	}
	return nil
}
