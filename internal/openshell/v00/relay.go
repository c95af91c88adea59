package v00

import (
	"context"
	"slices"
	"strconv"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
)

func (c *calls) Run(ctx context.Context, ref openshell.Ref, command openshell.Command, stdin []byte) (dialect.Output, error) {
	request := execRequest(ref, command)
	request.Stdin = stdin
	return c.rpc.ExecSandbox(ctx, request)
}

// A 0.0.x gateway hangs up on a command as soon as its input stream ends, which loses the rest of the output
// and the exit code. So the stream stays open, and carries the input in counted chunks. This ends it at a count of zero.
// It skips blank lines, and closes its own stderr, where bash would print this script when the command is killed.
const unchunk = `exec 3>&2 2>&-; "$@" 2>&3 3>&- < <(exec 3>&-; while read -r n; do [[ $n ]] || continue; ((n)) && dd bs="$n" count=1 iflag=fullblock status=none || exit; done); exit`

func (c *calls) Interact(ctx context.Context, ref openshell.Ref, command openshell.Command) (dialect.Interaction, error) {
	stream, err := c.rpc.ExecSandboxInteractive(ctx)
	if err != nil {
		return nil, err
	}
	var running dialect.Interaction = interaction{stream}
	if command.Terminal == nil {
		command.Args = slices.Concat([]string{"/bin/bash", "-c", unchunk, "bash"}, command.Args)
		running = chunked{running}
	}
	return running, stream.Send(&v00pb.ExecSandboxInput{Payload: &v00pb.ExecSandboxInput_Start{Start: execRequest(ref, command)}})
}

func execRequest(ref openshell.Ref, command openshell.Command) *v00pb.ExecSandboxRequest {
	request := &v00pb.ExecSandboxRequest{SandboxId: ref.ID, Command: command.Args, Workdir: command.Workdir, Environment: command.Env}
	if terminal := command.Terminal; terminal != nil {
		request.Tty, request.Cols, request.Rows = true, uint32(terminal.Size.Columns), uint32(terminal.Size.Rows)
	}
	return request
}

type interaction struct {
	v00pb.OpenShell_ExecSandboxInteractiveClient
}

func (i interaction) Input(data []byte) error {
	return i.Send(&v00pb.ExecSandboxInput{Payload: &v00pb.ExecSandboxInput_Stdin{Stdin: data}})
}

func (i interaction) EndInput() error { return i.CloseSend() }

func (i interaction) Resize(size *commonpb.ExecSandboxWindowResize) error {
	return i.Send(&v00pb.ExecSandboxInput{Payload: &v00pb.ExecSandboxInput_Resize{Resize: size}})
}

type chunked struct{ dialect.Interaction }

func (c chunked) Input(data []byte) error {
	return c.Interaction.Input(append([]byte(strconv.Itoa(len(data))+"\n"), data...))
}

func (c chunked) EndInput() error { return c.Input(nil) }

func (c *calls) CreateTunnelToken(ctx context.Context, ref openshell.Ref) (string, error) {
	reply, err := c.rpc.CreateSshSession(ctx, &v00pb.CreateSshSessionRequest{SandboxId: ref.ID})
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
	start := &v00pb.TcpForwardInit{SandboxId: ref.ID, Target: &v00pb.TcpForwardInit_Tcp{Tcp: target}, AuthorizationToken: token}
	if target == nil {
		start.Target = &v00pb.TcpForwardInit_Ssh{Ssh: &commonpb.SshRelayTarget{}}
	}
	return frames{stream}, stream.Send(&v00pb.TcpForwardFrame{Payload: &v00pb.TcpForwardFrame_Init{Init: start}})
}

type frames struct {
	v00pb.OpenShell_ForwardTcpClient
}

func (f frames) Receive() ([]byte, error) {
	frame, err := f.Recv()
	return frame.GetData(), err
}

func (f frames) Transmit(data []byte) error {
	return f.Send(&v00pb.TcpForwardFrame{Payload: &v00pb.TcpForwardFrame_Data{Data: data}})
}
