package openshell

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// SupportedBy returns an UnsupportedError for the first field that the release would drop.
func (s SandboxSpec) SupportedBy(v Version) error {
	return cmp.Or(
		v.requireIf(len(s.Command) > 0, FeatureCommand),
		v.requireIf(s.TTY, FeatureTTY),
		v.requireIf(s.RestartPolicy != "", FeatureRestartPolicy),
		s.Policy.SupportedBy(v),
	)
}

// SupportedBy returns an UnsupportedError for the first field that the release would drop.
func (p *Policy) SupportedBy(v Version) error {
	if p == nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(p.Rules)) {
		if err := v.requireEndpoints("network_policies."+key+".", p.Rules[key].Endpoints); err != nil {
			return err
		}
	}
	return nil
}

// SupportedBy returns an UnsupportedError for the first field that the release would drop.
func (p *Profile) SupportedBy(v Version) error {
	err := cmp.Or(v.requireEndpoints("", p.Endpoints), v.requireIf(len(p.Files) > 0, Feature{"files", "0.1.3"}))
	for i, credential := range p.Credentials {
		at := fmt.Sprintf("credentials[%d].", i)
		grant, refresh := cmp.Or(credential.TokenGrant, &TokenGrant{}), cmp.Or(credential.Refresh, &Refresh{})
		err = cmp.Or(err,
			v.requireIf(len(credential.TokenGrantOwners) > 0, Feature{at + "token_grant_owners", "0.1.3"}),
			v.requireIf(credential.StablePlaceholder, Feature{at + "stable_placeholder", "0.1.4"}),
			v.requireIf(grant.GrantType != "", Feature{at + "token_grant.grant_type", "0.0.113"}),
			v.requireIf(grant.SubjectToken != nil, Feature{at + "token_grant.subject_token", "0.0.113"}),
			v.requireIf(grant.RequestedTokenType != "", Feature{at + "token_grant.requested_token_type", "0.0.113"}),
			v.requireDuration(at+"token_grant.cache_ttl", grant.CacheTTL),
			v.requireDuration(at+"refresh.refresh_before", refresh.RefreshBefore),
			v.requireDuration(at+"refresh.max_lifetime", refresh.MaxLifetime),
		)
	}
	return err
}

func (v Version) requireEndpoints(parent string, endpoints []Endpoint) (err error) {
	for i, endpoint := range endpoints {
		at := fmt.Sprintf("%sendpoints[%d].", parent, i)
		err = cmp.Or(err,
			v.requireIf(endpoint.CredentialBinding != nil, Feature{at + "credential_binding", "0.0.103"}),
			v.requireIf(endpoint.AllowUninspectedCredentials, Feature{at + "allow_uninspected_credentials", "0.0.110"}),
			v.requireIf(endpoint.MCP != nil && len(endpoint.MCP.Versions) > 0, Feature{at + "mcp.versions", "0.1.0"}),
		)
	}
	return err
}

// requireDuration guards what 0.0.x cannot say: it counts whole seconds, and reads zero as unset.
func (v Version) requireDuration(field string, d *time.Duration) error {
	return v.requireIf(d != nil && (*d == 0 || *d%time.Second != 0), Feature{field + " of zero, or with part of a second,", "0.1.0"})
}

func (v Version) requireIf(used bool, feature Feature) error {
	if !used {
		return nil
	}
	return v.Require(feature)
}
