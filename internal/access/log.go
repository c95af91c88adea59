package access

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/access/presence"
	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// log serves the gateway's log of a sandbox as lines of JSON, or the main process's output as it is.
func (h *handler) log(w http.ResponseWriter, r request) error {
	var kind presence.Kind
	switch r.options.Target {
	case protocol.TargetSSH:
		return protocol.Errorf(openshell.ErrInvalid, "a log has no target ssh")
	case protocol.TargetMain:
		kind = presence.Output
	}
	f, s, err := h.open(r, kind)
	if err != nil {
		return err
	}
	defer s.end()
	// The API server would otherwise take the output for HTML, and rewrite it.
	w.Header().Set("Content-Type", "application/octet-stream")
	out := &flushWriter{w: w}
	defer context.AfterFunc(s.ctx, func() { _ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(lastWords)) })()

	switch {
	case kind == presence.Output:
		_, err = f.client.Attach(s.ctx, f.actual.Ref, openshell.Attachment{Stdout: out})
	case r.options.Follow:
		err = followLog(s.ctx, f, out)
	default:
		err = writeLog(s.ctx, f, out)
	}
	if err != nil && out.begun {
		// A clean end would pass for the end of the output.
		panic(http.ErrAbortHandler)
	}
	return err
}

func writeLog(ctx context.Context, f *found, out io.Writer) error {
	lines, err := f.client.SandboxLog(ctx, f.actual.Ref)
	for i := 0; i < len(lines) && err == nil; i++ {
		err = writeEvent(out, openshell.Event{Log: &lines[i]})
	}
	return err
}

func followLog(ctx context.Context, f *found, out io.Writer) error {
	watch, err := f.client.WatchSandbox(ctx, f.actual.Ref, openshell.WatchOptions{LogTail: openshell.LogCapacity})
	for err == nil {
		var event openshell.Event
		if event, err = watch.Next(); err == nil {
			err = writeEvent(out, event)
		}
	}
	return err
}

func writeEvent(out io.Writer, event openshell.Event) error {
	entry := protocol.LogEntry{Gap: event.Gap}
	if line := event.Log; line != nil {
		entry = protocol.LogEntry{Time: line.Time, Source: line.Source, Level: line.Level, Target: line.Target, Message: line.Message}
	} else if !event.Gap {
		return nil
	}
	return json.NewEncoder(out).Encode(entry)
}

// flushWriter sends each write at once. It is safe for concurrent use.
type flushWriter struct {
	mu    sync.Mutex
	w     http.ResponseWriter
	begun bool
}

func (f *flushWriter) Write(data []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.begun = true
	n, err := f.w.Write(data)
	if err == nil {
		err = http.NewResponseController(f.w).Flush()
	}
	return n, err
}
