package logs

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/connect"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

// Nothing marks the end of what the supervisor replays. It is taken to end at the first pause, or if the process never
// pauses, after some time or size.
const (
	firstOutput, replayPause, longestReplay = 2 * time.Second, 500 * time.Millisecond, 5 * time.Second
	largestReplay                           = 2 << 20
)

// PrintMain writes the main process's recent output as it is, and follows it if asked to. It sends the process nothing.
func PrintMain(ctx context.Context, sandbox *connect.Sandbox, found *connect.Found, options Options, out io.Writer, _ console.Say) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	chunks := make(chan []byte)
	var cut error
	go func() {
		defer close(chunks)
		_, cut = found.Client.Attach(ctx, found.Ref, openshell.Attachment{Stdout: chunkWriter{ctx, chunks}})
	}()

	replay, more := readReplay(chunks)
	if lines := slices.Collect(bytes.Lines(replay)); options.Tail >= 0 {
		replay = bytes.Join(lines[max(len(lines)-options.Tail, 0):], nil)
	}
	if _, err := out.Write(replay); err != nil || more && !options.Follow {
		return err
	}
	for chunk := range chunks {
		if _, err := out.Write(chunk); err != nil {
			return err
		}
	}
	if cut != nil {
		return fmt.Errorf("reading the output of sandbox %q: %w", sandbox.Name, cut)
	}
	return nil
}

func readReplay(chunks <-chan []byte) (replay []byte, more bool) {
	limit := time.After(longestReplay)
	for pause := firstOutput; len(replay) < largestReplay; pause = replayPause {
		select {
		case chunk, open := <-chunks:
			if !open {
				return replay, false
			}
			replay = append(replay, chunk...)
		case <-time.After(pause):
			return replay, true
		case <-limit:
			return replay, true
		}
	}
	return replay, true
}

type chunkWriter struct {
	ctx    context.Context
	chunks chan<- []byte
}

func (c chunkWriter) Write(data []byte) (int, error) {
	select {
	case c.chunks <- bytes.Clone(data):
		return len(data), nil
	case <-c.ctx.Done():
		return 0, c.ctx.Err()
	}
}
