package dial

import (
	"context"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

func (c *client) SetPolicy(ctx context.Context, sandbox string, policy *openshell.Policy) (uint32, error) {
	if err := policy.SupportedBy(c.Version()); err != nil {
		return 0, err
	}
	revision, err := c.calls.SetPolicy(ctx, sandbox, policy)
	return revision, c.confirm(ctx, err)
}

func (c *client) PolicyRevision(ctx context.Context, sandbox string, revision uint32) (*openshell.PolicyRevision, error) {
	found, err := c.calls.PolicyRevision(ctx, sandbox, revision)
	return found, c.confirm(ctx, err)
}

func (c *client) SandboxConfig(ctx context.Context, ref openshell.Ref) (openshell.SandboxConfig, error) {
	return c.calls.SandboxConfig(ctx, ref)
}
