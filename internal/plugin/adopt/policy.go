package adopt

import (
	"context"
	"errors"
	"strings"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
)

// addPolicy declares the latest policy, if the operator would find nothing to send for it. A Sandbox that declares
// none keeps the one that it has.
func (m *Manifest) addPolicy(ctx context.Context, client openshell.Client, remote openshell.Sandbox) error {
	current := remote.Spec.Policy
	switch latest, err := client.PolicyRevision(ctx, remote.Name, 0); {
	case errors.Is(err, openshell.ErrNotFound):
	case err != nil:
		return err
	case latest.State == openshell.PolicyFailed:
		m.warn("Its policy is left out, because it failed to load: %s", latest.LoadError)
		return nil
	default:
		current = latest.Policy
	}
	if current == nil {
		m.warn("It has no policy yet. Import it again once it is running.")
		return nil
	}

	file, err := policy.Format(current)
	if err != nil {
		return err
	}
	declared, warnings, err := policy.Parse(file)
	if err != nil {
		m.Draft = string(file)
		m.warn("Its policy is left out and stays as it is, because the operator would refuse it: %v", err)
		return nil
	}
	plan := policy.ForUpdate(declared, remote.Spec.Policy, current, client.Version().Dialect())
	if changes := append(policy.Drift(plan.Policy, current), plan.Blocked...); len(changes) > 0 {
		m.Draft = string(file)
		m.warn("Its policy is left out and stays as it is, because declaring it would change it: %s", strings.Join(changes, "; "))
		return nil
	}
	for _, warning := range warnings {
		m.warn("In its policy, %v", warning)
	}
	m.Sandbox.Spec.Policy = &v1alpha1.Policy{Inline: string(file)}
	return nil
}
