package v00

import (
	"context"
	"errors"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
)

func (c *calls) CreateSandbox(ctx context.Context, request openshell.NewSandbox) (*openshell.Sandbox, error) {
	spec := request.Spec
	policy, policyErr := dialect.Encode[v00pb.SandboxPolicy](spec.Policy)
	template, templateErr := dialect.Template(spec)
	if err := errors.Join(policyErr, templateErr); err != nil {
		return nil, err
	}
	reply, err := c.rpc.CreateSandbox(ctx, &v00pb.CreateSandboxRequest{
		Workspace: c.workspace, Name: request.Name, Labels: request.Labels, Annotations: request.Annotations,
		Spec: &v00pb.SandboxSpec{
			Template: template, ResourceRequirements: dialect.GPUs(spec.GPUs), Environment: spec.Env,
			Command: spec.Command, Tty: spec.TTY, Policy: policy, Providers: spec.Providers,
		},
	})
	return sandbox(reply.GetSandbox()), err
}

func (c *calls) GetSandbox(ctx context.Context, name string) (*openshell.Sandbox, error) {
	reply, err := c.rpc.GetSandbox(ctx, &v00pb.GetSandboxRequest{Workspace: c.workspace, Name: name})
	return sandbox(reply.GetSandbox()), err
}

func (c *calls) ListSandboxes(ctx context.Context) ([]openshell.Sandbox, error) {
	return c.listSandboxes(ctx, c.workspace)
}

func (c *calls) ListAllSandboxes(ctx context.Context) ([]openshell.Sandbox, error) {
	return c.listSandboxes(ctx, "")
}

func (c *calls) listSandboxes(ctx context.Context, workspace string) ([]openshell.Sandbox, error) {
	return pages(func(offset uint32) ([]openshell.Sandbox, error) {
		reply, err := c.rpc.ListSandboxes(ctx, &v00pb.ListSandboxesRequest{
			Workspace: workspace, AllWorkspaces: workspace == "", Limit: dialect.PageSize, Offset: offset,
		})
		return dialect.Each(reply.GetSandboxes(), sandbox), err
	})
}

func (c *calls) DeleteSandbox(ctx context.Context, name string) (openshell.Deletion, error) {
	reply, err := c.rpc.DeleteSandbox(ctx, &v00pb.DeleteSandboxRequest{Workspace: c.workspace, Name: name})
	return openshell.Deletion{MayHaveLeaked: err == nil && !reply.GetDeleted()}, err
}

func (c *calls) StopSandbox(ctx context.Context, name string) error {
	_, err := c.rpc.StopSandbox(ctx, &v00pb.StopSandboxRequest{Workspace: c.workspace, Name: name})
	return err
}

func (c *calls) StartSandbox(ctx context.Context, name string) error {
	_, err := c.rpc.StartSandbox(ctx, &v00pb.StartSandboxRequest{Workspace: c.workspace, Name: name})
	return err
}

func (c *calls) WatchSandbox(ctx context.Context, ref openshell.Ref, options openshell.WatchOptions) (openshell.Watch, error) {
	stream, err := c.rpc.WatchSandbox(ctx, &v00pb.WatchSandboxRequest{
		Id: ref.ID, FollowStatus: true, FollowLogs: true, FollowEvents: true,
		LogTailLines: options.LogTail, EventTail: options.EventTail,
	})
	if err != nil {
		return nil, err
	}
	return dialect.Watch[v00pb.SandboxStreamEvent]{Recv: stream.Recv, Convert: event}, nil
}

func (c *calls) SandboxLog(ctx context.Context, ref openshell.Ref) ([]openshell.LogLine, error) {
	reply, err := c.rpc.GetSandboxLogs(ctx, &v00pb.GetSandboxLogsRequest{Workspace: c.workspace, SandboxId: ref.ID, Lines: openshell.LogCapacity})
	return dialect.Each(reply.GetLogs(), logLine), err
}

func sandbox(message *v00pb.Sandbox) *openshell.Sandbox {
	if message == nil {
		return nil
	}
	converted := dialect.Sandbox(message.GetMetadata(), message.GetSpec(), message.GetStatus())
	converted.Created = time.UnixMilli(message.GetMetadata().GetCreatedAtMs()).UTC()
	converted.Spec.Policy = dialect.Decode[openshell.Policy](message.GetSpec().GetPolicy())
	if status := message.GetStatus(); status != nil {
		converted.ExitCode = status.ExitCode
	}
	return converted
}

func event(message *v00pb.SandboxStreamEvent) openshell.Event {
	if line := message.GetLog(); line != nil {
		return openshell.Event{Log: logLine(line)}
	}
	if platform := message.GetEvent(); platform != nil {
		return openshell.Event{Platform: dialect.PlatformEvent(platform, time.UnixMilli(platform.GetTimestampMs()).UTC())}
	}
	return openshell.Event{Sandbox: sandbox(message.GetSandbox()), Gap: message.GetWarning() != nil}
}

func logLine(line *v00pb.SandboxLogLine) *openshell.LogLine {
	return dialect.LogLine(line, time.UnixMilli(line.GetTimestampMs()).UTC())
}
