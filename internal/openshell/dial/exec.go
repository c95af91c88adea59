package dial

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
)

const (
	// maxChunk keeps a message well under the gateway's 1 MiB.
	maxChunk = 256 << 10
	// inputBuffer is held by every session that has an input, even an idle one.
	inputBuffer = 32 << 10
)

func (c *client) Exec(ctx context.Context, ref openshell.Ref, command openshell.Command) (int, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	output, err := c.start(ctx, ref, command, cancel)
	if err != nil {
		return 0, err
	}
	for {
		event, err := output.Recv()
		switch {
		case errors.Is(err, io.EOF):
			return 0, fmt.Errorf("%w: the command's output ended with no exit code", openshell.ErrUnreachable)
		case err != nil && errors.Is(context.Cause(ctx), errInput):
			return 0, context.Cause(ctx)
		case err != nil:
			return 0, err
		case event.GetExit() != nil:
			return int(event.GetExit().GetExitCode()), nil
		}
		if err := errors.Join(write(command.Stdout, event.GetStdout()), write(command.Stderr, event.GetStderr())); err != nil {
			return 0, fmt.Errorf("writing the command's output: %w", err)
		}
	}
}

var errInput = errors.New("reading the command's input")

func write(to io.Writer, output *commonpb.ExecSandboxOutput) (err error) {
	if to != nil && output != nil {
		_, err = to.Write(output.GetData())
	}
	return err
}

func (c *client) start(ctx context.Context, ref openshell.Ref, command openshell.Command, abort context.CancelCauseFunc) (dialect.Output, error) {
	if len(command.Args) == 0 {
		return nil, fmt.Errorf("%w: the command is empty", openshell.ErrInvalid)
	}
	if command.Terminal == nil {
		if stdin, ok := inMemory(command.Stdin); ok {
			return c.calls.Run(ctx, ref, command, stdin)
		}
	}
	running, err := c.calls.Interact(ctx, ref, command)
	if errors.Is(err, io.EOF) {
		return running, nil
	} else if err != nil {
		return nil, err
	}
	feed := &feed{running: running}
	if command.Stdin != nil {
		go feed.input(command.Stdin, command.Terminal == nil, abort)
	}
	if command.Terminal != nil {
		go feed.resizes(ctx, command.Terminal.Resizes)
	}
	return running, nil
}

// inMemory returns an input that is small and cannot block, and so can go with the request.
func inMemory(stdin io.Reader) ([]byte, bool) {
	if stdin == nil {
		return nil, true
	}
	if buffer, ok := stdin.(interface{ Len() int }); !ok || buffer.Len() > maxChunk {
		return nil, false
	}
	data, err := io.ReadAll(stdin)
	return data, err == nil
}

// feed sends to a running command. A send fails only when the stream has ended, and its reader reports why.
type feed struct {
	mu      sync.Mutex
	running dialect.Interaction
}

func (f *feed) send(send func() error) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return send() == nil
}

func (f *feed) input(stdin io.Reader, signalEnd bool, abort context.CancelCauseFunc) {
	buffer := make([]byte, inputBuffer)
	for {
		n, err := stdin.Read(buffer)
		switch {
		case n > 0 && !f.send(func() error { return f.running.Input(bytes.Clone(buffer[:n])) }):
			return
		case errors.Is(err, io.EOF):
			if signalEnd {
				f.send(f.running.EndInput)
			}
			return
		case err != nil:
			abort(fmt.Errorf("%w: %w", errInput, err))
			return
		}
	}
}

func (f *feed) resizes(ctx context.Context, sizes <-chan openshell.TerminalSize) {
	for {
		select {
		case size, open := <-sizes:
			resize := &commonpb.ExecSandboxWindowResize{Cols: uint32(size.Columns), Rows: uint32(size.Rows)}
			if !open || !f.send(func() error { return f.running.Resize(resize) }) {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}
