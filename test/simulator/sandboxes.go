package simulator

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// DefaultImage is what a sandbox without an image gets.
const DefaultImage = "registry.example.com/openshell/base:latest"

var defaultCommand = []string{"/bin/bash", "-l"}

func (g *gateway) CreateSandbox(_ context.Context, request *v01pb.CreateSandboxRequest) (*v01pb.SandboxResponse, error) {
	g.lock()
	defer g.unlock()
	name, spec := cmp.Or(request.GetName(), "sb-"+strings.ToLower(rand.Text()[:10])), request.GetSpec()
	if err := firstError(checkName("name", name), checkMetadata(request), checkSpec(spec), g.checkPolicy(spec.GetPolicy())); err != nil {
		return nil, err
	}
	workspace, err := g.workspace(request.GetWorkspaceScope())
	if err != nil {
		return nil, err
	}
	if err := g.checkAttachments(workspace, spec.GetProviders(), spec.GetPolicy()); err != nil {
		return nil, err
	}
	if spec.GetResourceRequirements().GetGpu() != nil && g.options.WithoutGPUs {
		return nil, precondition("GPU sandbox requested, but the active gateway has no allocatable GPUs")
	}
	if spec.GetTemplate().GetDriverConfig() != nil && !g.release.legacy && !g.options.AllowDriverConfig {
		return nil, precondition("caller driver config is disabled; an administrator must enable allow_driver_config")
	}
	if g.sandboxes[key(workspace, name)] != nil || g.leaked[key(workspace, name)] {
		return nil, status.Errorf(codes.AlreadyExists, "sandbox '%s' already exists", name)
	}
	if err := checkQuantities(spec); err != nil {
		return nil, err
	}

	g.fillDefaults(spec)
	meta := g.newMeta(workspace, name)
	meta.Labels, meta.Annotations = request.GetLabels(), request.GetAnnotations()
	created := &v01pb.Sandbox{Metadata: meta, Spec: spec, Status: &v01pb.SandboxStatus{Phase: provisioning}}
	sb := g.add(created)
	g.gatewayLine(sb, "CreateSandbox request completed successfully")
	g.schedulePod(sb, provisioning, 0)
	return &v01pb.SandboxResponse{Sandbox: created}, nil
}

func (g *gateway) fillDefaults(spec *v01pb.SandboxSpec) {
	if spec.Template == nil {
		spec.Template = &commonpb.SandboxTemplate{}
	}
	spec.Template.Image = cmp.Or(spec.Template.Image, DefaultImage)
	if len(spec.Command) == 0 && g.release.has(commandField) {
		spec.Command, spec.Tty = defaultCommand, true
	}
	if !g.release.legacy && g.release.has(restartPolicyField) {
		spec.RestartPolicy = cmp.Or(spec.RestartPolicy, v01pb.SandboxRestartPolicy_SANDBOX_RESTART_POLICY_NEVER)
	}
}

func (g *gateway) GetSandbox(_ context.Context, request *v01pb.GetSandboxRequest) (*v01pb.SandboxResponse, error) {
	g.lock()
	defer g.unlock()
	sb, err := g.byName(request.GetWorkspaceScope(), request.GetName())
	if err != nil {
		return nil, err
	}
	return &v01pb.SandboxResponse{Sandbox: sb.record}, nil
}

// hideDenial turns a denial into NOT_FOUND, as a delete on 0.1.x does.
func (g *gateway) hideDenial(err error) error {
	if !g.release.legacy && status.Code(err) == codes.PermissionDenied {
		return errNoSandbox
	}
	return err
}

func (g *gateway) ListSandboxes(_ context.Context, request *v01pb.ListSandboxesRequest) (*v01pb.ListSandboxesResponse, error) {
	g.lock()
	defer g.unlock()
	selector, err := parseSelector(request.GetLabelSelector())
	if err != nil {
		return nil, err
	}
	covers, err := g.listed(request.GetWorkspaceScope())
	if err != nil {
		return nil, err
	}
	var found []*sandbox
	for _, sb := range g.sandboxes {
		if covers(sb) && selector.Matches(labels.Set(sb.record.GetMetadata().GetLabels())) {
			found = append(found, sb)
		}
	}
	query := key(request.GetWorkspaceScope().GetWorkspace(), request.GetLabelSelector())
	found, next, err := page(g.release, request, query, found, func(sb *sandbox) string { return sb.order })
	response := &v01pb.ListSandboxesResponse{NextPageToken: next}
	for _, sb := range found {
		response.Sandboxes = append(response.Sandboxes, sb.record)
	}
	return response, err
}

func (g *gateway) DeleteSandbox(_ context.Context, request *v01pb.DeleteSandboxRequest) (*v01pb.DeleteSandboxResponse, error) {
	g.lock()
	defer g.unlock()
	sb, err := g.byName(request.GetWorkspaceScope(), request.GetName())
	if err == errNoSandbox { //nolint:errorlint // A missing workspace has the same code, and must not match.
		outcome, err := absent(request.GetAllowMissing(), "sandbox")
		return &v01pb.DeleteSandboxResponse{Outcome: outcome}, err
	}
	if err != nil {
		return nil, g.hideDenial(err)
	}
	response := &v01pb.DeleteSandboxResponse{SandboxId: sb.id(), Outcome: v01pb.DeletionOutcome_DELETION_OUTCOME_COMPLETED}
	age := g.now().Sub(sb.record.GetMetadata().GetCreatedTime().AsTime())
	if g.release.legacy && age < g.leakAge && sb.phase() != deleting {
		g.leaked[sb.key()] = true
		g.forget(sb)
		g.destroyPod(sb)
		response.Outcome = v01pb.DeletionOutcome_DELETION_OUTCOME_ALREADY_ABSENT
		return response, nil
	}
	if g.beginDelete(sb); g.sandboxesByID[sb.id()] != nil {
		response.Outcome = v01pb.DeletionOutcome_DELETION_OUTCOME_ACCEPTED
	}
	return response, nil
}

func (g *gateway) StopSandbox(ctx context.Context, request *v01pb.StopSandboxRequest) (*v01pb.SandboxResponse, error) {
	g.lock()
	defer g.unlock()
	sb, err := g.byName(request.GetWorkspaceScope(), request.GetName())
	if err != nil {
		return nil, err
	}
	if err := g.stop(sb); err != nil {
		return nil, err
	}
	if sb.phase() == stopping {
		ended := sb.phaseEnded
		g.unlock()
		select {
		case <-ended:
		case <-ctx.Done():
		}
		g.lock()
	}
	return &v01pb.SandboxResponse{Sandbox: sb.record}, ctx.Err()
}

func (g *gateway) StartSandbox(_ context.Context, request *v01pb.StartSandboxRequest) (*v01pb.SandboxResponse, error) {
	g.lock()
	defer g.unlock()
	sb, err := g.byName(request.GetWorkspaceScope(), request.GetName())
	if err != nil {
		return nil, err
	}
	record, err := g.start(sb)
	return &v01pb.SandboxResponse{Sandbox: record}, err
}
