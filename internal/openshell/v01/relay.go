package v01

import (
	"context"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

func (c *calls) Run(ctx context.Context, ref openshell.Ref, command openshell.Command, stdin []byte) (dialect.Output, error) {
	request := c.execRequest(ref, command)
	request.Stdin = stdin
	return c.rpc.ExecSandbox(ctx, request)
}

func (c *calls) Interact(ctx context.Context, ref openshell.Ref, command openshell.Command) (dialect.Interaction, error) {
	stream, err := c.rpc.ExecSandboxInteractive(ctx)
	if err != nil {
		return nil, err
	}
	return interaction{stream}, stream.Send(&v01pb.ExecSandboxInput{Payload: &v01pb.ExecSandboxInput_Start{Start: c.execRequest(ref, command)}})
}

func (c *calls) execRequest(ref openshell.Ref, command openshell.Command) *v01pb.ExecSandboxRequest {
	request := &v01pb.ExecSandboxRequest{
		WorkspaceScope: c.scope, Sandbox: ref.Name,
		Command: command.Args, Workdir: command.Workdir, Environment: command.Env, NoLoginShell: command.NoLoginShell,
	}
	if terminal := command.Terminal; terminal != nil {
		request.Tty, request.Cols, request.Rows = true, uint32(terminal.Size.Columns), uint32(terminal.Size.Rows)
	}
	return request
}

type interaction struct {
	v01pb.OpenShell_ExecSandboxInteractiveClient
}

func (i interaction) Input(data []byte) error {
	return i.Send(&v01pb.ExecSandboxInput{Payload: &v01pb.ExecSandboxInput_Stdin{Stdin: data}})
}

func (i interaction) EndInput() error { return i.CloseSend() }

func (i interaction) Resize(size *commonpb.ExecSandboxWindowResize) error {
	return i.Send(&v01pb.ExecSandboxInput{Payload: &v01pb.ExecSandboxInput_Resize{Resize: size}})
}

func (c *calls) CreateTunnelToken(ctx context.Context, ref openshell.Ref) (string, error) {
	reply, err := c.rpc.CreateSshSession(ctx, &v01pb.CreateSshSessionRequest{WorkspaceScope: c.scope, Sandbox: ref.Name})
	return reply.GetToken(), err
}

func (c *calls) RevokeTunnelToken(ctx context.Context, token string) error {
	_, err := c.rpc.RevokeSshSession(ctx, &commonpb.RevokeSshSessionRequest{Token: token})
	return err
}

func (c *calls) OpenTunnel(ctx context.Context, ref openshell.Ref, target *commonpb.TcpRelayTarget, token string) (dialect.Frames, error) {
	stream, err := c.rpc.ForwardTcp(ctx)
	if err != nil {
		return nil, err
	}
	start := &v01pb.TcpForwardInit{Workspace: c.workspace, Sandbox: ref.Name, Target: &v01pb.TcpForwardInit_Tcp{Tcp: target}, AuthorizationToken: token}
	if target == nil {
		start.Target = &v01pb.TcpForwardInit_Ssh{Ssh: &commonpb.SshRelayTarget{}}
	}
	return frames{stream}, stream.Send(&v01pb.TcpForwardFrame{Payload: &v01pb.TcpForwardFrame_Init{Init: start}})
}

type frames struct {
	v01pb.OpenShell_ForwardTcpClient
}

func (f frames) Receive() ([]byte, error) {
	frame, err := f.Recv()
	return frame.GetData(), err
}

func (f frames) Transmit(data []byte) error {
	return f.Send(&v01pb.TcpForwardFrame{Payload: &v01pb.TcpForwardFrame_Data{Data: data}})
}
