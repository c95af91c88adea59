package v01

import (
	"context"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

func (c *calls) GetProfile(ctx context.Context, id string) (*openshell.Profile, error) {
	reply, err := c.rpc.GetProviderProfile(ctx, &v01pb.GetProviderProfileRequest{WorkspaceScope: c.scope, Id: id})
	return profile(reply.GetProfile()), err
}

func (c *calls) ListProfiles(ctx context.Context) ([]openshell.Profile, error) {
	return pages(func(token string) ([]openshell.Profile, string, error) {
		reply, err := c.rpc.ListProviderProfiles(ctx, &v01pb.ListProviderProfilesRequest{WorkspaceScope: c.scope, PageSize: dialect.PageSize, PageToken: token})
		return dialect.Each(reply.GetProfiles(), profile), reply.GetNextPageToken(), err
	})
}

func (c *calls) ImportProfile(ctx context.Context, profile *openshell.Profile) error {
	message, err := dialect.Encode[v01pb.ProviderProfile](profile)
	if err != nil {
		return err
	}
	reply, err := c.rpc.ImportProviderProfiles(ctx, &v01pb.ImportProviderProfilesRequest{
		WorkspaceScope: c.scope, Profiles: []*v01pb.ProviderProfileImportItem{{Profile: message, Source: dialect.ProfileSource}},
	})
	return dialect.ProfileOutcome(reply.GetImported(), reply.GetDiagnostics(), err)
}

func (c *calls) UpdateProfile(ctx context.Context, profile *openshell.Profile) error {
	message, err := dialect.Encode[v01pb.ProviderProfile](profile)
	if err != nil {
		return err
	}
	reply, err := c.rpc.UpdateProviderProfiles(ctx, &v01pb.UpdateProviderProfilesRequest{
		WorkspaceScope: c.scope, Id: profile.ID, ExpectedResourceVersion: profile.ResourceVersion,
		Profile: &v01pb.ProviderProfileImportItem{Profile: message, Source: dialect.ProfileSource},
	})
	return dialect.ProfileOutcome(reply.GetUpdated(), reply.GetDiagnostics(), err)
}

func (c *calls) DeleteProfile(ctx context.Context, id string) error {
	reply, err := c.rpc.DeleteProviderProfile(ctx, &v01pb.DeleteProviderProfileRequest{WorkspaceScope: c.scope, Id: id, AllowMissing: true})
	return deleted(reply.GetOutcome(), err)
}

func profile(message *v01pb.ProviderProfile) *openshell.Profile {
	return dialect.Decode[openshell.Profile](message)
}
