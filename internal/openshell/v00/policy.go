package v00

import (
	"context"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
)

func (c *calls) SetPolicy(ctx context.Context, sandbox string, policy *openshell.Policy) (uint32, error) {
	message, err := dialect.Encode[v00pb.SandboxPolicy](policy)
	if err != nil {
		return 0, err
	}
	reply, err := c.rpc.UpdateConfig(ctx, &v00pb.UpdateConfigRequest{Workspace: c.workspace, Name: sandbox, Policy: message})
	return reply.GetVersion(), err
}

func (c *calls) PolicyRevision(ctx context.Context, sandbox string, revision uint32) (*openshell.PolicyRevision, error) {
	reply, err := c.rpc.GetSandboxPolicyStatus(ctx, &v00pb.GetSandboxPolicyStatusRequest{Workspace: c.workspace, Name: sandbox, Version: revision})
	if err != nil {
		return nil, err
	}
	return dialect.PolicyRevision(reply.GetRevision(), reply.GetRevision().GetPolicy(), reply.GetActiveVersion()), nil
}

func (c *calls) SandboxConfig(ctx context.Context, ref openshell.Ref) (openshell.SandboxConfig, error) {
	reply, err := c.rpc.GetSandboxConfig(ctx, &v00pb.GetSandboxConfigRequest{SandboxId: ref.ID})
	return dialect.SandboxConfig(reply), err
}
