package simulator

import (
	"cmp"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

const (
	defaultLogTail = 200
	// watchBacklog is how far a watcher can fall behind.
	watchBacklog = 1280
)

// gap stands in a watcher's queue for the events that it was too slow to take.
var gap = &v01pb.SandboxStreamEvent{Payload: &v01pb.SandboxStreamEvent_Warning{
	Warning: &commonpb.SandboxStreamWarning{Message: "watch stream lagged; dropped messages"},
}}

type watcher struct {
	request        *v01pb.WatchSandboxRequest
	queue          []*v01pb.SandboxStreamEvent
	wake           chan struct{}
	overrun, ended bool
}

func statusEvent(record *v01pb.Sandbox) *v01pb.SandboxStreamEvent {
	return &v01pb.SandboxStreamEvent{Payload: &v01pb.SandboxStreamEvent_Sandbox{Sandbox: record}}
}

func logEvent(line *v01pb.SandboxLogLine) *v01pb.SandboxStreamEvent {
	return &v01pb.SandboxStreamEvent{Payload: &v01pb.SandboxStreamEvent_Log{Log: line}}
}

func platformEvent(event *v01pb.PlatformEvent) *v01pb.SandboxStreamEvent {
	return &v01pb.SandboxStreamEvent{Payload: &v01pb.SandboxStreamEvent_Event{Event: event}}
}

// offer drops the event if the watcher is too far behind.
func (w *watcher) offer(event *v01pb.SandboxStreamEvent) {
	if len(w.queue) < watchBacklog {
		w.push(event)
	} else if !w.overrun {
		w.overrun = true
		w.push(gap)
	}
}

func (w *watcher) push(events ...*v01pb.SandboxStreamEvent) {
	w.queue = append(w.queue, events...)
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (sb *sandbox) publishStatus() {
	for _, w := range sb.watchers {
		if w.request.GetFollowStatus() {
			w.push(statusEvent(sb.record))
		}
	}
}

func (sb *sandbox) endWatches() {
	for _, w := range sb.watchers {
		w.ended = true
		w.push()
	}
	sb.watchers = nil
}

func (g *gateway) WatchSandbox(request *v01pb.WatchSandboxRequest, stream grpc.ServerStreamingServer[v01pb.SandboxStreamEvent]) error {
	g.lock()
	sb, err := g.byAddress(request.GetWorkspaceScope(), request.GetSandbox())
	if err != nil {
		g.unlock()
		return err
	}
	w, legacy := &watcher{request: request, wake: make(chan struct{}, 1)}, g.release.legacy
	sb.watchers = append(sb.watchers, w)
	events := sb.replay(request)
	g.unlock()
	defer g.do(func() {
		sb.watchers = slices.DeleteFunc(sb.watchers, func(other *watcher) bool { return other == w })
	})

	for ended := false; ; {
		for _, event := range events {
			if event == gap && legacy {
				return status.Error(codes.ResourceExhausted, gap.GetWarning().GetMessage())
			}
			if err := stream.Send(event); err != nil {
				return err
			}
		}
		if ended && legacy {
			return nil
		} else if ended {
			return status.Error(codes.Canceled, "stream closed")
		}
		select {
		case <-w.wake:
			g.do(func() { events, ended, w.queue, w.overrun = w.queue, w.ended, nil, false })
		case <-stream.Context().Done():
			return stream.Context().Err()
		}
	}
}

// replay is what a new watch begins with.
func (sb *sandbox) replay(request *v01pb.WatchSandboxRequest) []*v01pb.SandboxStreamEvent {
	events := []*v01pb.SandboxStreamEvent{statusEvent(sb.record)}
	if request.GetFollowLogs() {
		for _, line := range tail(sb.lines, int(cmp.Or(request.GetLogTailLines(), defaultLogTail))) {
			events = append(events, logEvent(line))
		}
	}
	if request.GetFollowEvents() {
		for _, event := range tail(sb.events, int(request.GetEventTail())) {
			events = append(events, platformEvent(event))
		}
	}
	return events
}
