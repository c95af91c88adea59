package simulator

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// platform stands for the workspace of a gateway-wide profile.
const platform = ""

func (g *gateway) profileScope(scope *v01pb.WorkspaceSelector) (string, error) {
	if scope == nil {
		return platform, nil
	}
	return g.workspace(scope)
}

// profile looks in the workspace, then among the gateway-wide profiles, then among the built-in ones.
func (g *gateway) profile(workspace, id string) *v01pb.ProviderProfile {
	return cmp.Or(g.profiles[key(workspace, id)], g.profiles[key(platform, id)], g.builtins()[id])
}

func (g *gateway) profileOf(provider *v01pb.Provider) *v01pb.ProviderProfile {
	return g.profile(provider.GetProfileWorkspace(), provider.GetType())
}

func (g *gateway) profileUsers(profile *v01pb.ProviderProfile) (users []*sandbox) {
	for _, provider := range g.providers {
		if g.profileOf(provider) == profile {
			users = append(users, g.users(provider)...)
		}
	}
	return users
}

func (g *gateway) storeProfile(workspace string, profile *v01pb.ProviderProfile) {
	profile.ResourceVersion = g.profiles[key(workspace, profile.GetId())].GetResourceVersion() + 1
	profile.Source, profile.Scope = "user", "workspace"
	if workspace == platform {
		profile.Scope = "platform"
	}
	g.profiles[key(workspace, profile.GetId())] = profile
	for _, sb := range g.profileUsers(profile) {
		g.loadConfig(sb)
	}
}

func (g *gateway) GetProviderProfile(_ context.Context, request *v01pb.GetProviderProfileRequest) (*v01pb.ProviderProfileResponse, error) {
	g.lock()
	defer g.unlock()
	workspace, err := g.profileScope(request.GetWorkspaceScope())
	if err != nil {
		return nil, err
	}
	if profile := g.profile(workspace, request.GetId()); profile != nil {
		return &v01pb.ProviderProfileResponse{Profile: profile}, nil
	}
	return nil, notFound("provider profile not found")
}

func (g *gateway) ListProviderProfiles(_ context.Context, request *v01pb.ListProviderProfilesRequest) (*v01pb.ListProviderProfilesResponse, error) {
	g.lock()
	defer g.unlock()
	workspace, err := g.profileScope(request.GetWorkspaceScope())
	if err != nil {
		return nil, err
	}
	found := slices.Collect(maps.Values(g.builtins()))
	for name, profile := range g.profiles {
		if strings.HasPrefix(name, key(workspace, "")) || strings.HasPrefix(name, key(platform, "")) {
			found = append(found, profile)
		}
	}
	found, next, err := page(g.release, request, workspace, found, func(p *v01pb.ProviderProfile) string { return p.GetId() + " " + p.GetScope() })
	return &v01pb.ListProviderProfilesResponse{Profiles: found, NextPageToken: next}, err
}

// ImportProviderProfiles answers OK even when it stores nothing.
func (g *gateway) ImportProviderProfiles(_ context.Context, request *v01pb.ImportProviderProfilesRequest) (*v01pb.ImportProviderProfilesResponse, error) {
	g.lock()
	defer g.unlock()
	workspace, err := g.profileScope(request.GetWorkspaceScope())
	if err != nil {
		return nil, err
	}
	response := &v01pb.ImportProviderProfilesResponse{}
	for _, item := range request.GetProfiles() {
		response.Diagnostics = append(response.Diagnostics, g.diagnose(item)...)
		if id := item.GetProfile().GetId(); g.profiles[key(workspace, id)] != nil {
			response.Diagnostics = append(response.Diagnostics, diagnostic(item, "id", "custom provider profile '"+id+"' already exists"))
		}
	}
	if response.Imported = len(response.Diagnostics) == 0 && len(request.GetProfiles()) > 0; response.Imported {
		for _, item := range request.GetProfiles() {
			g.storeProfile(workspace, item.GetProfile())
			response.Profiles = append(response.Profiles, item.GetProfile())
		}
	}
	return response, nil
}

func (g *gateway) UpdateProviderProfiles(_ context.Context, request *v01pb.UpdateProviderProfilesRequest) (*v01pb.UpdateProviderProfilesResponse, error) {
	g.lock()
	defer g.unlock()
	workspace, err := g.profileScope(request.GetWorkspaceScope())
	if err != nil {
		return nil, err
	}
	item, profile := request.GetProfile(), request.GetProfile().GetProfile()
	old, expected := g.profiles[key(workspace, request.GetId())], cmp.Or(request.GetExpectedResourceVersion(), profile.GetResourceVersion())
	findings := g.diagnose(item)
	switch {
	case old == nil:
		return nil, notFound("provider profile not found")
	case profile.GetId() != old.GetId():
		findings = append(findings, diagnostic(item, "id", "the profile's id does not match the one to update"))
	case expected == 0:
		findings = append(findings, diagnostic(item, "resource_version", "an update needs a non-zero resource_version"))
	case expected != old.GetResourceVersion():
		return nil, status.Errorf(codes.Aborted, "provider profile was modified concurrently (current resource_version: %d)", old.GetResourceVersion())
	}
	if len(findings) > 0 {
		return &v01pb.UpdateProviderProfilesResponse{Diagnostics: findings}, nil
	}
	g.storeProfile(workspace, profile)
	return &v01pb.UpdateProviderProfilesResponse{Profile: profile, Updated: true}, nil
}

func (g *gateway) DeleteProviderProfile(_ context.Context, request *v01pb.DeleteProviderProfileRequest) (*v01pb.DeleteProviderProfileResponse, error) {
	g.lock()
	defer g.unlock()
	workspace, err := g.profileScope(request.GetWorkspaceScope())
	id := request.GetId()
	switch profile := g.profiles[key(workspace, id)]; {
	case err != nil:
		return nil, err
	case g.builtins()[id] != nil:
		return nil, precondition("provider profile '%s' is built in and cannot be deleted", id)
	case profile == nil:
		outcome, err := absent(request.GetAllowMissing(), "provider profile")
		return &v01pb.DeleteProviderProfileResponse{Outcome: outcome}, err
	case len(g.profileUsers(profile)) > 0:
		return nil, precondition("provider profile '%s' is in use by sandboxes: %s", id, names(g.profileUsers(profile)))
	}
	delete(g.profiles, key(workspace, id))
	return &v01pb.DeleteProviderProfileResponse{Outcome: v01pb.DeletionOutcome_DELETION_OUTCOME_COMPLETED}, nil
}

func (g *gateway) diagnose(item *v01pb.ProviderProfileImportItem) (findings []*commonpb.ProviderProfileDiagnostic) {
	profile := item.GetProfile()
	if id := profile.GetId(); !namePattern.MatchString(id) {
		findings = append(findings, diagnostic(item, "id", "provider profile id must be lowercase kebab-case"))
	} else if g.builtins()[id] != nil {
		findings = append(findings, diagnostic(item, "id", "provider profile '"+id+"' is managed by source 'builtin' and cannot be replaced"))
	}
	seen := map[string]bool{}
	for _, credential := range profile.GetCredentials() {
		if credential.GetName() == "" {
			findings = append(findings, diagnostic(item, "credentials.name", "credential name is required"))
		}
		for _, variable := range credential.GetEnvVars() {
			if seen[variable] {
				findings = append(findings, diagnostic(item, "credentials.env_vars", "duplicate credential env var '"+variable+"'"))
			}
			seen[variable] = true
		}
	}
	for _, endpoint := range profile.GetEndpoints() {
		if fault := g.endpointFault(endpoint); fault != "" {
			findings = append(findings, diagnostic(item, "endpoints", fault))
		}
	}
	return findings
}

func diagnostic(item *v01pb.ProviderProfileImportItem, field, message string) *commonpb.ProviderProfileDiagnostic {
	return &commonpb.ProviderProfileDiagnostic{Source: item.GetSource(), ProfileId: item.GetProfile().GetId(), Field: field, Message: message, Severity: "error"}
}
