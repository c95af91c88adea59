package v01

import (
	"context"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

func (c *calls) SetPolicy(ctx context.Context, sandbox string, policy *openshell.Policy) (uint32, error) {
	message, err := dialect.Encode[v01pb.SandboxPolicy](policy)
	if err != nil {
		return 0, err
	}
	reply, err := c.rpc.UpdateConfig(ctx, &v01pb.UpdateConfigRequest{WorkspaceScope: c.scope, Sandbox: sandbox, Policy: message})
	return reply.GetVersion(), err
}

func (c *calls) PolicyRevision(ctx context.Context, sandbox string, revision uint32) (*openshell.PolicyRevision, error) {
	reply, err := c.rpc.GetSandboxPolicyStatus(ctx, &v01pb.GetSandboxPolicyStatusRequest{WorkspaceScope: c.scope, Sandbox: sandbox, Version: revision})
	if err != nil {
		return nil, err
	}
	return dialect.PolicyRevision(reply.GetRevision(), reply.GetRevision().GetPolicy(), reply.GetActiveVersion()), nil
}

func (c *calls) SandboxConfig(ctx context.Context, ref openshell.Ref) (openshell.SandboxConfig, error) {
	reply, err := c.rpc.GetSandboxConfig(ctx, &v01pb.GetSandboxConfigRequest{WorkspaceScope: c.scope, Name: ref.Name})
	return dialect.SandboxConfig(reply), err
}
