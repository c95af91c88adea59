package policy

import (
	"fmt"
	"slices"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// CheckKeys checks the names of a provider's keys against its profile. A 0.0.x gateway takes a missing or an
// undeclared key, and the sandbox then fails at each request.
func CheckKeys(profile *openshell.Profile, keys []string) error {
	var declared []string
	for _, credential := range profile.Credentials {
		declared = append(declared, credential.EnvVars...)
	}
	for _, key := range keys {
		switch {
		case !variableName.MatchString(key):
			return fmt.Errorf("key %s is not a variable name; %s", quote(key), advice(profile, declared))
		case len(declared) > 0 && !slices.Contains(declared, key):
			return fmt.Errorf("key %s is not in the profile; %s", quote(key), advice(profile, declared))
		}
	}
	for _, credential := range profile.Credentials {
		given := slices.ContainsFunc(credential.EnvVars, func(name string) bool { return slices.Contains(keys, name) })
		if credential.Required && !given && credential.TokenGrant == nil && len(credential.EnvVars) > 0 {
			return fmt.Errorf("a key is missing; %s", advice(profile, credential.EnvVars))
		}
	}
	return nil
}

func advice(profile *openshell.Profile, names []string) string {
	if len(names) == 0 {
		return "use one such as API_KEY"
	}
	return fmt.Sprintf("%s takes %s", quote(profile.ID), either(names))
}
