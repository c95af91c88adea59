package simulator

import (
	"context"
	"crypto/sha256"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

const (
	pending    = commonpb.PolicyStatus_POLICY_STATUS_PENDING
	loaded     = commonpb.PolicyStatus_POLICY_STATUS_LOADED
	loadFailed = commonpb.PolicyStatus_POLICY_STATUS_FAILED
	superseded = commonpb.PolicyStatus_POLICY_STATUS_SUPERSEDED
)

// latest is nil until the sandbox has first started, or has been sent a policy.
func (sb *sandbox) latest() *v01pb.SandboxPolicyRevision {
	if len(sb.revisions) == 0 {
		return nil
	}
	return sb.revisions[len(sb.revisions)-1]
}

// policy is the one that the gateway would hand the sandbox now, a gateway-wide one aside.
func (sb *sandbox) policy() *v01pb.SandboxPolicy {
	if latest := sb.latest(); latest != nil {
		return latest.GetPolicy()
	}
	return sb.spec().GetPolicy()
}

// revise adds a revision, unless the latest is the same. The first policy of a sandbox made with none goes into its spec.
func (sb *sandbox) revise(policy *v01pb.SandboxPolicy) {
	if sb.spec().GetPolicy() == nil {
		sb.edit(func(record *v01pb.Sandbox) { record.Spec.Policy = policy })
	}
	if latest := sb.latest(); latest != nil && proto.Equal(latest.GetPolicy(), policy) {
		return
	} else if latest != nil && latest.GetStatus() != loadFailed {
		sb.markLatest(superseded, "")
	}
	sb.revisions = append(sb.revisions, &v01pb.SandboxPolicyRevision{
		Version: uint32(len(sb.revisions) + 1), Status: pending, Policy: policy,
		PolicyHash: fmt.Sprintf("%x", sha256.Sum256(marshal(policy))),
	})
}

func (sb *sandbox) markLatest(state commonpb.PolicyStatus, loadError string) {
	old := sb.latest()
	sb.revisions[len(sb.revisions)-1] = &v01pb.SandboxPolicyRevision{
		Version: old.GetVersion(), PolicyHash: old.GetPolicyHash(), Policy: old.GetPolicy(), Status: state, LoadError: loadError,
	}
}

func (g *gateway) UpdateConfig(_ context.Context, request *v01pb.UpdateConfigRequest) (*commonpb.UpdateConfigResponse, error) {
	g.lock()
	defer g.unlock()
	sb, err := g.byName(request.GetWorkspaceScope(), request.GetSandbox())
	if err != nil {
		return nil, err
	}
	if err := g.setPolicy(sb, request.GetPolicy()); err != nil {
		return nil, err
	}
	return &commonpb.UpdateConfigResponse{Version: sb.latest().GetVersion(), PolicyHash: sb.latest().GetPolicyHash()}, nil
}

func (g *gateway) setPolicy(sb *sandbox, policy *v01pb.SandboxPolicy) error {
	if policy == nil {
		return invalid("policy is required")
	}
	if g.globalPolicy != nil {
		return precondition("policy is managed globally; delete global policy before sandbox policy update")
	}
	if err := firstError(
		checkStaticSections(sb.spec().GetPolicy(), policy),
		g.checkPolicy(policy),
		g.checkAttachments(sb.workspace(), sb.spec().GetProviders(), policy),
	); err != nil {
		return err
	}
	before := sb.latest()
	if sb.revise(policy); sb.latest() != before {
		sb.publishStatus()
		g.advance(sb)
		g.loadConfig(sb)
	}
	return nil
}

func (g *gateway) GetSandboxPolicyStatus(_ context.Context, request *v01pb.GetSandboxPolicyStatusRequest) (*v01pb.GetSandboxPolicyStatusResponse, error) {
	g.lock()
	defer g.unlock()
	sb, err := g.byName(request.GetWorkspaceScope(), request.GetSandbox())
	if err != nil {
		return nil, err
	}
	revision, version := sb.latest(), int(request.GetVersion())
	if revision == nil || version > len(sb.revisions) {
		return nil, notFound("no policy revision found for this sandbox")
	}
	if version > 0 {
		revision = sb.revisions[version-1]
	}
	return &v01pb.GetSandboxPolicyStatusResponse{Revision: revision, ActiveVersion: sb.record.GetStatus().GetCurrentPolicyVersion()}, nil
}

func (g *gateway) GetSandboxConfig(_ context.Context, request *v01pb.GetSandboxConfigRequest) (*commonpb.GetSandboxConfigResponse, error) {
	g.lock()
	defer g.unlock()
	sb, err := g.byAddress(request.GetWorkspaceScope(), request.GetName())
	if err != nil {
		return nil, err
	}
	// 0.0.x records the first revision when it is first read, and calls it loaded though no sandbox has said so.
	if g.release.legacy && sb.latest() == nil && sb.policy() != nil {
		sb.revise(sb.policy())
		sb.markLatest(loaded, "")
	}
	config := &commonpb.GetSandboxConfigResponse{PolicySource: commonpb.PolicySource_POLICY_SOURCE_SANDBOX, ProviderEnvRevision: g.keyRevision(sb)}
	if g.globalPolicy != nil {
		config.PolicySource = commonpb.PolicySource_POLICY_SOURCE_GLOBAL
	}
	return config, nil
}
