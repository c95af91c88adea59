package v00

import (
	"context"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
)

func (c *calls) GetProfile(ctx context.Context, id string) (*openshell.Profile, error) {
	reply, err := c.rpc.GetProviderProfile(ctx, &v00pb.GetProviderProfileRequest{Workspace: c.workspace, Id: id})
	return profile(reply.GetProfile()), err
}

func (c *calls) ListProfiles(ctx context.Context) ([]openshell.Profile, error) {
	return pages(func(offset uint32) ([]openshell.Profile, error) {
		reply, err := c.rpc.ListProviderProfiles(ctx, &v00pb.ListProviderProfilesRequest{Workspace: c.workspace, Limit: dialect.PageSize, Offset: offset})
		return dialect.Each(reply.GetProfiles(), profile), err
	})
}

func (c *calls) ImportProfile(ctx context.Context, profile *openshell.Profile) error {
	message, err := dialect.Encode[v00pb.ProviderProfile](profile)
	if err != nil {
		return err
	}
	reply, err := c.rpc.ImportProviderProfiles(ctx, &v00pb.ImportProviderProfilesRequest{
		Workspace: c.workspace, Profiles: []*v00pb.ProviderProfileImportItem{{Profile: message, Source: dialect.ProfileSource}},
	})
	return dialect.ProfileOutcome(reply.GetImported(), reply.GetDiagnostics(), err)
}

func (c *calls) UpdateProfile(ctx context.Context, profile *openshell.Profile) error {
	message, err := dialect.Encode[v00pb.ProviderProfile](profile)
	if err != nil {
		return err
	}
	reply, err := c.rpc.UpdateProviderProfiles(ctx, &v00pb.UpdateProviderProfilesRequest{
		Workspace: c.workspace, Id: profile.ID, ExpectedResourceVersion: profile.ResourceVersion,
		Profile: &v00pb.ProviderProfileImportItem{Profile: message, Source: dialect.ProfileSource},
	})
	return dialect.ProfileOutcome(reply.GetUpdated(), reply.GetDiagnostics(), err)
}

func (c *calls) DeleteProfile(ctx context.Context, id string) error {
	reply, err := c.rpc.DeleteProviderProfile(ctx, &v00pb.DeleteProviderProfileRequest{Workspace: c.workspace, Id: id})
	return deleted(reply.GetDeleted(), err)
}

func profile(message *v00pb.ProviderProfile) *openshell.Profile {
	return dialect.Decode[openshell.Profile](message)
}
