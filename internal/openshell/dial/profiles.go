package dial

import (
	"context"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

func (c *client) GetProfile(ctx context.Context, id string) (*openshell.Profile, error) {
	profile, err := c.calls.GetProfile(ctx, id)
	return profile, c.confirm(ctx, err)
}

func (c *client) ListProfiles(ctx context.Context) ([]openshell.Profile, error) {
	profiles, err := c.calls.ListProfiles(ctx)
	return profiles, c.confirm(ctx, err)
}

func (c *client) ImportProfile(ctx context.Context, profile *openshell.Profile) error {
	if err := profile.SupportedBy(c.Version()); err != nil {
		return err
	}
	return c.confirm(ctx, c.calls.ImportProfile(ctx, profile))
}

func (c *client) UpdateProfile(ctx context.Context, profile *openshell.Profile) error {
	if err := profile.SupportedBy(c.Version()); err != nil {
		return err
	}
	return c.confirm(ctx, c.calls.UpdateProfile(ctx, profile))
}

func (c *client) DeleteProfile(ctx context.Context, id string) error {
	return c.confirm(ctx, c.calls.DeleteProfile(ctx, id))
}
