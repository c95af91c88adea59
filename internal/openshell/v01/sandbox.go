package v01

import (
	"context"
	"errors"
	"fmt"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

var restartPolicies = map[openshell.RestartPolicy]v01pb.SandboxRestartPolicy{
	openshell.RestartNever:     v01pb.SandboxRestartPolicy_SANDBOX_RESTART_POLICY_NEVER,
	openshell.RestartOnFailure: v01pb.SandboxRestartPolicy_SANDBOX_RESTART_POLICY_ON_FAILURE,
	openshell.RestartAlways:    v01pb.SandboxRestartPolicy_SANDBOX_RESTART_POLICY_ALWAYS,
}

func (c *calls) CreateSandbox(ctx context.Context, request openshell.NewSandbox) (*openshell.Sandbox, error) {
	spec := request.Spec
	policy, policyErr := dialect.Encode[v01pb.SandboxPolicy](spec.Policy)
	template, templateErr := dialect.Template(spec)
	if err := errors.Join(policyErr, templateErr); err != nil {
		return nil, err
	}
	reply, err := c.rpc.CreateSandbox(ctx, &v01pb.CreateSandboxRequest{
		WorkspaceScope: c.scope, Name: request.Name, Labels: request.Labels, Annotations: request.Annotations,
		Spec: &v01pb.SandboxSpec{
			Template: template, ResourceRequirements: dialect.GPUs(spec.GPUs), Environment: spec.Env,
			Command: spec.Command, Tty: spec.TTY, Policy: policy, Providers: spec.Providers,
			RestartPolicy: restartPolicies[spec.RestartPolicy],
		},
	})
	return sandbox(reply.GetSandbox()), err
}

func (c *calls) GetSandbox(ctx context.Context, name string) (*openshell.Sandbox, error) {
	reply, err := c.rpc.GetSandbox(ctx, &v01pb.GetSandboxRequest{WorkspaceScope: c.scope, Name: name})
	return sandbox(reply.GetSandbox()), err
}

func (c *calls) ListSandboxes(ctx context.Context) ([]openshell.Sandbox, error) {
	return c.listSandboxes(ctx, c.scope)
}

func (c *calls) ListAllSandboxes(ctx context.Context) ([]openshell.Sandbox, error) {
	all := &v01pb.WorkspaceSelector_AllWorkspaces{AllWorkspaces: &v01pb.AllWorkspaces{}}
	return c.listSandboxes(ctx, &v01pb.WorkspaceSelector{Selection: all})
}

func (c *calls) listSandboxes(ctx context.Context, scope *v01pb.WorkspaceSelector) ([]openshell.Sandbox, error) {
	return pages(func(token string) ([]openshell.Sandbox, string, error) {
		reply, err := c.rpc.ListSandboxes(ctx, &v01pb.ListSandboxesRequest{
			WorkspaceScope: scope, PageSize: dialect.PageSize, PageToken: token,
		})
		return dialect.Each(reply.GetSandboxes(), sandbox), reply.GetNextPageToken(), err
	})
}

func (c *calls) DeleteSandbox(ctx context.Context, name string) (openshell.Deletion, error) {
	reply, err := c.rpc.DeleteSandbox(ctx, &v01pb.DeleteSandboxRequest{WorkspaceScope: c.scope, Name: name, AllowMissing: true})
	if errors.Is(err, openshell.ErrNotFound) {
		// A missing sandbox would have been ALREADY_ABSENT. This is how the gateway hides a denial.
		return openshell.Deletion{}, fmt.Errorf("DeleteSandbox: %w: workspace %q is missing, or closed to this login", openshell.ErrForbidden, c.workspace)
	}
	return openshell.Deletion{}, deleted(reply.GetOutcome(), err)
}

func (c *calls) StopSandbox(ctx context.Context, name string) error {
	_, err := c.rpc.StopSandbox(ctx, &v01pb.StopSandboxRequest{WorkspaceScope: c.scope, Name: name})
	return err
}

func (c *calls) StartSandbox(ctx context.Context, name string) error {
	_, err := c.rpc.StartSandbox(ctx, &v01pb.StartSandboxRequest{WorkspaceScope: c.scope, Name: name})
	return err
}

func (c *calls) WatchSandbox(ctx context.Context, ref openshell.Ref, options openshell.WatchOptions) (openshell.Watch, error) {
	stream, err := c.rpc.WatchSandbox(ctx, &v01pb.WatchSandboxRequest{
		WorkspaceScope: c.scope, Sandbox: ref.Name, FollowStatus: true, FollowLogs: true, FollowEvents: true,
		LogTailLines: options.LogTail, EventTail: options.EventTail,
	})
	if err != nil {
		return nil, err
	}
	return dialect.Watch[v01pb.SandboxStreamEvent]{Recv: stream.Recv, Convert: event}, nil
}

func (c *calls) SandboxLog(ctx context.Context, ref openshell.Ref) ([]openshell.LogLine, error) {
	reply, err := c.rpc.GetSandboxLogs(ctx, &v01pb.GetSandboxLogsRequest{WorkspaceScope: c.scope, Sandbox: ref.Name, Lines: openshell.LogCapacity})
	return dialect.Each(reply.GetLogs(), logLine), err
}

func sandbox(message *v01pb.Sandbox) *openshell.Sandbox {
	if message == nil {
		return nil
	}
	converted := dialect.Sandbox(message.GetMetadata(), message.GetSpec(), message.GetStatus())
	converted.Created = message.GetMetadata().GetCreatedTime().AsTime()
	converted.Spec.Policy = dialect.Decode[openshell.Policy](message.GetSpec().GetPolicy())
	for policy, number := range restartPolicies {
		if number == message.GetSpec().GetRestartPolicy() {
			converted.Spec.RestartPolicy = policy
		}
	}
	if status := message.GetStatus(); status != nil {
		converted.ExitCode, converted.Restarts = status.ExitCode, status.GetRestartCount()
	}
	return converted
}

func event(message *v01pb.SandboxStreamEvent) openshell.Event {
	if line := message.GetLog(); line != nil {
		return openshell.Event{Log: logLine(line)}
	}
	if platform := message.GetEvent(); platform != nil {
		return openshell.Event{Platform: dialect.PlatformEvent(platform, platform.GetEventTime().AsTime())}
	}
	return openshell.Event{Sandbox: sandbox(message.GetSandbox()), Gap: message.GetWarning() != nil}
}

func logLine(line *v01pb.SandboxLogLine) *openshell.LogLine {
	return dialect.LogLine(line, line.GetEventTime().AsTime())
}
