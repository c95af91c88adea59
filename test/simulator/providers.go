package simulator

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

var errNoProvider = notFound("provider not found")

func (g *gateway) provider(scope *v01pb.WorkspaceSelector, name string) (*v01pb.Provider, error) {
	if name == "" {
		return nil, invalid("name is required")
	}
	workspace, err := g.workspace(scope)
	if err != nil {
		return nil, err
	}
	if provider := g.providers[key(workspace, name)]; provider != nil {
		return provider, nil
	}
	return nil, errNoProvider
}

func providerKey(provider *v01pb.Provider) string {
	return key(provider.GetMetadata().GetWorkspace(), provider.GetMetadata().GetName())
}

func redacted(provider *v01pb.Provider) *v01pb.ProviderResponse {
	provider = proto.CloneOf(provider)
	for name := range provider.GetCredentials() {
		provider.Credentials[name] = "REDACTED"
	}
	return &v01pb.ProviderResponse{Provider: provider}
}

// checkProvider lets through a missing required key, an undeclared one and a trailing newline, as a gateway does.
func checkProvider(provider *v01pb.Provider) error {
	for name := range provider.GetCredentials() {
		if !variablePattern.MatchString(name) {
			return invalid("provider.credentials keys must match %s; got '%s'", variablePattern, name)
		}
	}
	return firstError(
		checkLimit("provider.name length", len(provider.GetMetadata().GetName()), 253),
		checkLimit("provider.type length", len(provider.GetType()), 64),
		checkMap("provider.credentials", provider.GetCredentials(), 32),
		checkMap("provider.config", provider.GetConfig(), 64),
		checkMetadata(provider.GetMetadata()),
	)
}

func (g *gateway) CreateProvider(_ context.Context, request *v01pb.CreateProviderRequest) (*v01pb.ProviderResponse, error) {
	g.lock()
	defer g.unlock()
	provider, wanted := request.GetProvider(), request.GetProvider().GetMetadata()
	workspace, err := g.workspace(request.GetWorkspaceScope())
	switch err = firstError(err, checkProvider(provider)); {
	case err != nil:
		return nil, err
	case wanted.GetName() == "" || provider.GetType() == "":
		return nil, invalid("provider name and type are required")
	case len(provider.GetCredentials()) == 0:
		return nil, invalid("provider.credentials must not be empty")
	case provider.GetProfileWorkspace() != "" && provider.GetProfileWorkspace() != workspace:
		return nil, invalid("profile_workspace must be empty or the provider's own workspace")
	case !g.release.legacy && g.profileOf(provider) == nil:
		return nil, invalid("provider type '%s' matches no imported profile", provider.GetType())
	case g.providers[key(workspace, wanted.GetName())] != nil:
		return nil, status.Error(codes.AlreadyExists, "provider already exists")
	}
	provider.Metadata = g.newMeta(workspace, wanted.GetName())
	provider.Metadata.Labels, provider.Metadata.Annotations = wanted.GetLabels(), wanted.GetAnnotations()
	g.providers[providerKey(provider)] = provider
	return redacted(provider), nil
}

func (g *gateway) GetProvider(_ context.Context, request *v01pb.GetProviderRequest) (*v01pb.ProviderResponse, error) {
	g.lock()
	defer g.unlock()
	provider, err := g.provider(request.GetWorkspaceScope(), request.GetName())
	if err != nil {
		return nil, err
	}
	return redacted(provider), nil
}

// UpdateProvider ignores labels and annotations, and counts as a change even if no value differs.
func (g *gateway) UpdateProvider(_ context.Context, request *v01pb.UpdateProviderRequest) (*v01pb.ProviderResponse, error) {
	g.lock()
	defer g.unlock()
	changes := request.GetProvider()
	old, err := g.provider(request.GetWorkspaceScope(), changes.GetMetadata().GetName())
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"", old.GetType()}, changes.GetType()) ||
		!slices.Contains([]string{"", old.GetProfileWorkspace()}, changes.GetProfileWorkspace()) {
		return nil, invalid("provider type and profile_workspace cannot be changed; delete and recreate the provider")
	}
	provider := proto.CloneOf(old)
	provider.Metadata.ResourceVersion++
	provider.Credentials, provider.Config = merged(old.GetCredentials(), changes.GetCredentials()), merged(old.GetConfig(), changes.GetConfig())
	if err := checkProvider(provider); err != nil {
		return nil, err
	}
	users := g.users(old)
	for _, sb := range users {
		others := slices.DeleteFunc(g.attached(sb), func(other *v01pb.Provider) bool { return other == old })
		if err := checkDistinctKeys(append(others, provider)); err != nil {
			return nil, err
		}
	}
	g.providers[providerKey(provider)] = provider
	for _, sb := range users {
		g.loadConfig(sb)
	}
	return redacted(provider), nil
}

// merged removes a key whose new value is empty.
func merged(old, changes map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, old)
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_, value string) bool { return value == "" })
	return all
}

func (g *gateway) DeleteProvider(_ context.Context, request *v01pb.DeleteProviderRequest) (*v01pb.DeleteProviderResponse, error) {
	g.lock()
	defer g.unlock()
	provider, err := g.provider(request.GetWorkspaceScope(), request.GetName())
	if err == errNoProvider { //nolint:errorlint // A missing workspace has the same code, and must not match.
		outcome, err := absent(request.GetAllowMissing() || g.release.legacy, "provider")
		return &v01pb.DeleteProviderResponse{Outcome: outcome}, err
	}
	if err != nil {
		return nil, err
	}
	if users := g.users(provider); len(users) > 0 {
		return nil, precondition("provider '%s' is attached to sandbox(es): %s", request.GetName(), names(users))
	}
	delete(g.providers, providerKey(provider))
	return &v01pb.DeleteProviderResponse{Outcome: v01pb.DeletionOutcome_DELETION_OUTCOME_COMPLETED}, nil
}
