package simulator

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

// release is the version being simulated.
type release struct {
	name string
	// legacy is set for 0.0.x.
	legacy bool
	semver *version.Version
}

func parseRelease(name string) release {
	semver, _ := version.ParseSemantic(name)
	return release{name: name, legacy: strings.HasPrefix(name, "0.0."), semver: semver}
}

// firstReleases dates the calls and fields that their generation did not begin with. The client has a list like
// this one, and sharing it would hide its mistakes.
var firstReleases = map[string]*version.Version{
	"NetworkEndpoint.credential_binding":                version.MustParseSemantic("0.0.103"),
	"StopSandbox":                                       version.MustParseSemantic("0.0.105"),
	"StartSandbox":                                      version.MustParseSemantic("0.0.105"),
	uninspectedCredentialsField:                         version.MustParseSemantic("0.0.110"),
	commandField:                                        version.MustParseSemantic("0.0.111"),
	"SandboxSpec.tty":                                   version.MustParseSemantic("0.0.111"),
	"ProviderCredentialTokenGrant.grant_type":           version.MustParseSemantic("0.0.113"),
	"ProviderCredentialTokenGrant.subject_token":        version.MustParseSemantic("0.0.113"),
	"ProviderCredentialTokenGrant.requested_token_type": version.MustParseSemantic("0.0.113"),
	stopFromError:                                       version.MustParseSemantic("0.1.5"),
	restartPolicyField:                                  version.MustParseSemantic("0.1.3"),
	"ProviderProfile.files":                             version.MustParseSemantic("0.1.3"),
	"ProviderProfileCredential.token_grant_owners":      version.MustParseSemantic("0.1.3"),
	"ProviderProfileCredential.stable_placeholder":      version.MustParseSemantic("0.1.4"),
}

const (
	stopFromError               = "StopSandbox from ERROR"
	commandField                = "SandboxSpec.command"
	restartPolicyField          = "SandboxSpec.restart_policy"
	uninspectedCredentialsField = "NetworkEndpoint.allow_uninspected_credentials"
)

// has takes a method or a Message.field. A version that cannot be parsed has everything.
func (r release) has(feature string) bool {
	first, dated := firstReleases[feature]
	return !dated || r.semver == nil || r.semver.AtLeast(first)
}
