package simulator

import (
	"context"
	"slices"
	"strings"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

func (g *gateway) attached(sb *sandbox) (providers []*v01pb.Provider) {
	for _, name := range sb.spec().GetProviders() {
		providers = append(providers, g.providers[key(sb.workspace(), name)])
	}
	return providers
}

// users are the sandboxes that have a provider, in any phase.
func (g *gateway) users(provider *v01pb.Provider) (users []*sandbox) {
	for _, sb := range g.sandboxes {
		if slices.Contains(g.attached(sb), provider) {
			users = append(users, sb)
		}
	}
	return users
}

func names(sandboxes []*sandbox) string {
	var all []string
	for _, sb := range sandboxes {
		all = append(all, sb.name())
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

// checkAttachments says whether a sandbox can have these providers beside this policy.
func (g *gateway) checkAttachments(workspace string, names []string, policy *v01pb.SandboxPolicy) error {
	if err := checkLimit("providers", len(names), 32); err != nil {
		return err
	}
	var providers []*v01pb.Provider
	for _, name := range names {
		provider := g.providers[key(workspace, name)]
		if provider == nil {
			return precondition("provider '%s' not found", name)
		}
		providers = append(providers, provider)
	}
	for rule, content := range policy.GetNetworkPolicies() {
		for _, endpoint := range content.GetEndpoints() {
			if binding := endpoint.GetCredentialBinding(); binding != nil && !slices.Contains(names, binding.GetProvider()) {
				return precondition("credential_binding references provider '%s', but that provider is not attached to the sandbox", binding.GetProvider())
			}
			if g.uninspected(endpoint) && slices.ContainsFunc(providers, func(p *v01pb.Provider) bool { return g.sendsKeysTo(p, endpoint) }) {
				return precondition("credentialed endpoint '%s' in rule '%s' is not inspected; set a protocol or allow_uninspected_credentials", endpoint.GetHost(), rule)
			}
		}
	}
	return checkDistinctKeys(providers)
}

func (g *gateway) uninspected(endpoint *v01pb.NetworkEndpoint) bool {
	blind := endpoint.GetProtocol() == "" || endpoint.GetTls() == v01pb.NetworkTlsMode_NETWORK_TLS_MODE_SKIP
	return blind && g.release.has(uninspectedCredentialsField) && !endpoint.GetAllowUninspectedCredentials()
}

func (g *gateway) sendsKeysTo(provider *v01pb.Provider, target *v01pb.NetworkEndpoint) bool {
	return slices.ContainsFunc(g.profileOf(provider).GetEndpoints(), func(endpoint *v01pb.NetworkEndpoint) bool {
		sharesPort := slices.ContainsFunc(portsOf(endpoint), func(port uint32) bool { return slices.Contains(portsOf(target), port) })
		return sharesPort && strings.EqualFold(endpoint.GetHost(), target.GetHost())
	})
}

func checkDistinctKeys(providers []*v01pb.Provider) error {
	owners := map[string]string{}
	for _, provider := range providers {
		name := provider.GetMetadata().GetName()
		for variable := range provider.GetCredentials() {
			if owner, taken := owners[variable]; taken && owner != name {
				return precondition("credential env key '%s' is provided by both provider '%s' and provider '%s'", variable, owner, name)
			}
			owners[variable] = name
		}
	}
	return nil
}

// setProviders reports whether anything changed. Watchers are not told.
func (g *gateway) setProviders(sb *sandbox, names []string) (changed bool, _ error) {
	if slices.Equal(names, sb.spec().GetProviders()) {
		return false, nil
	}
	if err := g.checkAttachments(sb.workspace(), names, sb.policy()); err != nil {
		return false, err
	}
	sb.edit(func(record *v01pb.Sandbox) { record.Spec.Providers = names })
	g.loadConfig(sb)
	return true, nil
}

func (g *gateway) attach(sb *sandbox, provider string) (changed bool, _ error) {
	names := sb.spec().GetProviders()
	return g.setProviders(sb, slices.Concat(names, without([]string{provider}, names)))
}

func (g *gateway) detach(sb *sandbox, provider string) (changed bool, _ error) {
	return g.setProviders(sb, without(sb.spec().GetProviders(), []string{provider}))
}

func (g *gateway) AttachSandboxProvider(_ context.Context, request *v01pb.AttachSandboxProviderRequest) (*v01pb.AttachSandboxProviderResponse, error) {
	g.lock()
	defer g.unlock()
	sb, err := g.byName(request.GetWorkspaceScope(), request.GetSandbox())
	if err != nil {
		return nil, err
	}
	changed, err := g.attach(sb, request.GetProvider())
	return &v01pb.AttachSandboxProviderResponse{Sandbox: sb.record, Attached: changed}, err
}

func (g *gateway) DetachSandboxProvider(_ context.Context, request *v01pb.DetachSandboxProviderRequest) (*v01pb.DetachSandboxProviderResponse, error) {
	g.lock()
	defer g.unlock()
	sb, err := g.byName(request.GetWorkspaceScope(), request.GetSandbox())
	if err != nil {
		return nil, err
	}
	changed, err := g.detach(sb, request.GetProvider())
	return &v01pb.DetachSandboxProviderResponse{Sandbox: sb.record, Detached: changed}, err
}
