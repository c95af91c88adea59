package policy

import (
	"maps"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// AddPreset reads a preset file, adds its network rules to a policy, and returns the preset alone. Its error is a *Problem.
func AddPreset(to *openshell.Policy, file []byte) (*openshell.Policy, []*Problem, error) {
	preset, warnings, err := parse(file, &document{}, func(n *node) (p openshell.Policy) {
		misplaced := func(n *node) { n.fail("a preset adds only network rules; move this to the base policy") }
		n.object(fields{
			// NemoClaw's name and description for the file.
			"preset":  func(*node) {},
			"version": dropped(version),
			"network_policies": set(&p.Rules, mapOf(func(n *node) openshell.NetworkRule {
				if _, taken := to.Rules[n.key]; taken {
					n.warn("replaces an earlier rule of this name")
				}
				return networkRule(n)
			})),
			"filesystem_policy": misplaced, "landlock": misplaced, "process": misplaced, "network_middlewares": misplaced,
		}, "network_policies")
		return p
	})
	if err != nil {
		return nil, nil, err
	}
	if to.Rules == nil {
		to.Rules = map[string]openshell.NetworkRule{}
	}
	maps.Copy(to.Rules, preset.Rules)
	return preset, warnings, nil
}
