package simulator

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
	"github.com/openshell-operator/openshell-operator/test/simulator/internal/workload"
)

// Exec is a command that a client asked for.
type Exec struct {
	Sandbox string
	Args    []string
	Env     map[string]string
	TTY     bool
	// Sessions counts the sandbox's SSH relays, this one included.
	Sessions int
}

// ExecResult answers an Exec in place of a process.
type ExecResult struct {
	Stdout, Stderr string
	ExitCode       int
	// Err ends the stream after the output, with no exit code.
	Err error
}

// OnExec shows every exec to a hook, once its relay is open. It runs as a process only if the hook returns nil.
func (s *Simulator) OnExec(hook func(Exec) *ExecResult) {
	s.gateway.do(func() { s.gateway.execHook = hook })
}

// FailExecs refuses every exec before its relay opens, until it is called with nil.
func (s *Simulator) FailExecs(err error) { s.gateway.do(func() { s.gateway.execFailure = err }) }

const timedOutCode = 124

var (
	defaultTerminal = workload.Size{Columns: 80, Rows: 24}
	errExecCut      = status.Error(codes.Unavailable, "exec relay closed before the command reported an exit status")
)

type execStream interface {
	Context() context.Context
	Send(*commonpb.ExecSandboxEvent) error
}

// execution is one exec, from its open relay to its exit code.
type execution struct {
	request *v01pb.ExecSandboxRequest
	stream  execStream
	// receive gives the client's next message, or io.EOF.
	receive func() (*v01pb.ExecSandboxInput, error)
	relay   *Relay
}

func (g *gateway) ExecSandbox(request *v01pb.ExecSandboxRequest, stream grpc.ServerStreamingServer[commonpb.ExecSandboxEvent]) error {
	noInput := func() (*v01pb.ExecSandboxInput, error) { return nil, io.EOF }
	return g.exec("ExecSandbox", &execution{request: request, stream: stream, receive: noInput})
}

func (g *gateway) ExecSandboxInteractive(stream grpc.BidiStreamingServer[v01pb.ExecSandboxInput, commonpb.ExecSandboxEvent]) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	if first.GetStart() == nil {
		return invalid("first message must be a start payload")
	}
	return g.exec("ExecSandboxInteractive", &execution{request: first.GetStart(), stream: stream, receive: stream.Recv})
}

func (g *gateway) exec(method string, e *execution) error {
	answer, err := g.admitExec(method, e)
	if err != nil {
		return err
	}
	var code int
	if result := answer(); result != nil {
		code, err = result.ExitCode, firstError(
			e.send(workload.Chunk{Data: []byte(result.Stdout)}),
			e.send(workload.Chunk{Data: []byte(result.Stderr), Stderr: true}),
			result.Err,
		)
	} else {
		code, err = g.run(e)
	}
	if e.relay.Close(); e.relay.Cut() {
		return errExecCut
	} else if err != nil {
		return err
	}
	exit := &commonpb.ExecSandboxEvent_Exit{Exit: &commonpb.ExecSandboxExit{ExitCode: int32(code)}}
	return e.stream.Send(&commonpb.ExecSandboxEvent{Payload: exit})
}

// admitExec opens the relay. It returns the hook's question unasked, so that the hook is free to use the simulator.
func (g *gateway) admitExec(method string, e *execution) (answer func() *ExecResult, err error) {
	g.lock()
	defer g.unlock()
	request := e.request
	if err := checkExec(request); err != nil {
		return nil, err
	}
	sb, err := g.byAddress(request.GetWorkspaceScope(), request.GetSandbox())
	if err := firstError(err, g.execFailure); err != nil {
		return nil, err
	}
	if e.relay, err = g.openRelay(sb, 0); err != nil {
		return nil, err
	}
	g.gatewayLine(sb, method+" (relay): command started")
	g.sandboxLine(sb, "CONFIG:APPLYING [INFO] Applying Landlock filesystem sandbox [abi:V2 compat:BestEffort ro:7 rw:3]")
	g.sandboxLine(sb, "CONFIG:BUILT [INFO] Landlock ruleset built [rules_applied:9 skipped:1]")
	hook := g.execHook
	question := Exec{Sandbox: sb.name(), Args: request.GetCommand(), Env: request.GetEnvironment(), TTY: request.GetTty(), Sessions: sb.sessions()}
	return func() *ExecResult {
		if hook == nil {
			return nil
		}
		return hook(question)
	}, nil
}

func checkExec(request *v01pb.ExecSandboxRequest) error {
	if len(request.GetCommand()) == 0 {
		return invalid("command is required")
	}
	if strings.ContainsAny(request.GetWorkdir(), "\x00\r\n") {
		return invalid("workdir contains a newline or a null byte")
	}
	return firstError(
		checkCommand("command", request.GetCommand(), 1024),
		checkEnvironment("environment", request.GetEnvironment()),
		checkLimit("workdir length", len(request.GetWorkdir()), 4096),
	)
}

func (g *gateway) run(e *execution) (exitCode int, err error) {
	process, release, err := g.startExec(e)
	if err != nil {
		return 0, err
	}
	defer release()
	ctx, cancel := context.WithCancelCause(e.stream.Context())
	defer cancel(nil)
	go func() {
		if err := e.feed(process); err != nil {
			cancel(err)
		}
	}()
	timedOut := make(chan struct{})
	if timeout := e.request.GetExecutionTimeout().AsDuration(); timeout > 0 {
		defer g.currentOptions().Clock.AfterFunc(timeout, func() { close(timedOut) }).Stop()
	}
	for {
		select {
		case chunk, more := <-process.Output():
			if !more {
				return process.ExitCode(), nil
			}
			if err := e.send(chunk); err != nil {
				return 0, err
			}
		case <-timedOut:
			return timedOutCode, nil
		case <-e.relay.done:
			return 0, errExecCut
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
}

// startExec also returns what becomes of the process when its client goes: on 0.0.x it stays alive.
func (g *gateway) startExec(e *execution) (process *workload.Process, release func(), err error) {
	g.lock()
	defer g.unlock()
	if !e.relay.Open() {
		return nil, nil, errExecCut
	}
	sb, request := e.relay.sandbox, e.request
	command := workload.Command{Env: sb.environment(request.GetEnvironment()), Workdir: request.GetWorkdir(), Login: !request.GetNoLoginShell()}
	if request.GetTty() {
		size := terminalSize(request)
		command.Terminal = &size
	}
	if command.Args, err = g.withSocketTable(e.relay, request.GetCommand()); err == nil {
		process, err = g.host.Start(sb.id(), command)
	}
	if err != nil {
		return nil, nil, status.Errorf(codes.Internal, "failed to execute command: %v", err)
	}
	if g.release.legacy {
		return process, process.Abandon, nil
	}
	return process, process.Kill, nil
}

// withSocketTable points a command that reads the sockets of PID 1 at a stand-in. On 0.0.x that process is the
// supervisor, which holds one connection for each SSH relay.
func (g *gateway) withSocketTable(relay *Relay, args []string) ([]string, error) {
	const table = "/proc/1/net/unix"
	if !strings.Contains(strings.Join(args, " "), table) {
		return args, nil
	}
	dirs, err := g.host.Dirs(relay.sandbox.id())
	if err != nil {
		return nil, err
	}
	text := "Num       RefCount Protocol Flags    Type St Inode Path\n"
	if g.release.legacy && !g.options.WithoutSocketCount {
		text += "0000000000000000: 00000002 00000000 00010000 0001 01 41000 " + sshSocket + "\n"
		text += strings.Repeat("0000000000000000: 00000003 00000000 00000000 0001 03 41001 "+sshSocket+"\n", relay.sandbox.sessions())
	}
	standIn := filepath.Join(dirs.Run, "sockets-"+relay.id)
	redirected := make([]string, len(args))
	for i, arg := range args {
		redirected[i] = strings.ReplaceAll(arg, table, standIn)
	}
	return redirected, os.WriteFile(standIn, []byte(text), 0o600)
}

func terminalSize(size interface {
	GetCols() uint32
	GetRows() uint32
}) workload.Size {
	return workload.Size{Columns: cmp.Or(uint16(size.GetCols()), defaultTerminal.Columns), Rows: cmp.Or(uint16(size.GetRows()), defaultTerminal.Rows)}
}

// feed ignores a failed write, because a process is free to stop reading.
func (e *execution) feed(process *workload.Process) error {
	defer process.CloseInput()
	_, _ = process.Input().Write(e.request.GetStdin())
	for {
		input, err := e.receive()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if size := input.GetResize(); size != nil {
			process.Resize(terminalSize(size))
		}
		_, _ = process.Input().Write(input.GetStdin())
	}
}

func (e *execution) send(chunk workload.Chunk) error {
	if len(chunk.Data) == 0 {
		return nil
	}
	output := &commonpb.ExecSandboxOutput{Data: chunk.Data}
	if chunk.Stderr {
		return e.stream.Send(&commonpb.ExecSandboxEvent{Payload: &commonpb.ExecSandboxEvent_Stderr{Stderr: output}})
	}
	return e.stream.Send(&commonpb.ExecSandboxEvent{Payload: &commonpb.ExecSandboxEvent_Stdout{Stdout: output}})
}
