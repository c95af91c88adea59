package accessclient

import (
	"context"
	"errors"
	"fmt"
	"io"

	"k8s.io/client-go/tools/remotecommand"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// Exec is that of openshell.Relays.
func (c *Client) Exec(ctx context.Context, ref openshell.Ref, command openshell.Command) (int, error) {
	options := protocol.Options{ID: ref.ID, Command: command.Args, Env: command.Env, Workdir: command.Workdir, NoLoginShell: command.NoLoginShell}
	return c.stream(ctx, options, openshell.Attachment{Stdin: command.Stdin, Stdout: command.Stdout, Stderr: command.Stderr, Terminal: command.Terminal})
}

// Attach follows the main process. A Client that is for logs needs only that right, and learns no exit code.
func (c *Client) Attach(ctx context.Context, ref openshell.Ref, attachment openshell.Attachment) (int, error) {
	options := protocol.Options{ID: ref.ID, Target: protocol.TargetMain}
	if c.purpose != protocol.Log {
		return c.stream(ctx, options, attachment)
	}
	body, err := c.request(ctx, protocol.Log, options)
	if err != nil {
		return 0, err
	}
	defer body.Close()
	if _, err := io.Copy(attachment.Stdout, body); err != nil {
		return 0, broken(ctx, err)
	}
	return 0, nil
}

// ServeSSH joins two streams to the sandbox's SSH server. The access API's own warnings go to notices.
func (c *Client) ServeSSH(ctx context.Context, ref openshell.Ref, in io.Reader, out, notices io.Writer) error {
	_, err := c.stream(ctx, protocol.Options{ID: ref.ID, Target: protocol.TargetSSH}, openshell.Attachment{Stdin: in, Stdout: out, Stderr: notices})
	return err
}

func (c *Client) stream(ctx context.Context, options protocol.Options, streams openshell.Attachment) (int, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	wired := remotecommand.StreamOptions{Stdout: strictWriter{streams.Stdout, abort}, Stderr: strictWriter{streams.Stderr, abort}}
	if streams.Stdin != nil {
		wired.Stdin = strictReader{streams.Stdin, abort}
	}
	if terminal := streams.Terminal; terminal != nil {
		options.Size = terminal.Size
		wired.Tty, wired.Stderr, wired.TerminalSizeQueue = true, nil, sizeQueue{ctx, terminal.Resizes}
	}
	options.Stdin, options.Stdout, options.Stderr, options.TTY = wired.Stdin != nil, true, !wired.Tty, wired.Tty

	// SPDY comes second, because each such connection costs the server a compressor of nearly 1 MiB.
	code, err := c.overWebSocket(ctx, options, wired)
	if errors.Is(err, errNoWebSocket) {
		code, err = c.overSPDY(ctx, options, wired)
	}
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	return code, err
}

// strictWriter ends the command when its output cannot be written. client-go would only log that.
type strictWriter struct {
	out   io.Writer
	abort context.CancelCauseFunc
}

func (s strictWriter) Write(data []byte) (int, error) {
	if s.out == nil {
		return len(data), nil
	}
	n, err := s.out.Write(data)
	if err != nil {
		s.abort(fmt.Errorf("writing the command's output: %w", err))
	}
	return n, err
}

// strictReader does the same for an input that fails, which client-go would pass on as its end.
type strictReader struct {
	in    io.Reader
	abort context.CancelCauseFunc
}

func (s strictReader) Read(p []byte) (int, error) {
	n, err := s.in.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		s.abort(fmt.Errorf("reading the command's input: %w", err))
	}
	return n, err
}

type sizeQueue struct {
	ctx   context.Context
	sizes <-chan openshell.TerminalSize
}

func (q sizeQueue) Next() *remotecommand.TerminalSize {
	select {
	case size, open := <-q.sizes:
		if open {
			return &remotecommand.TerminalSize{Width: size.Columns, Height: size.Rows}
		}
	case <-q.ctx.Done():
	}
	return nil
}
