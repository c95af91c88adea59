package simulator

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

const (
	logCapacity   = 2000
	eventCapacity = 50
	// unsentCapacity is the supervisor's queue. What does not fit is lost without a trace.
	unsentCapacity = 1024
)

// journal is what the gateway holds in memory about a sandbox, and who is following it.
type journal struct {
	lines    []*v01pb.SandboxLogLine
	events   []*v01pb.PlatformEvent
	watchers []*watcher

	// unsent are the lines that the supervisor has yet to push.
	unsent  []*v01pb.SandboxLogLine
	stalled bool
	drops   []*drop
}

// drop is a request to lose some of the supervisor's lines.
type drop struct {
	remaining  int
	containing string
}

func tail[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }

func (g *gateway) newLine(sb *sandbox, source, level, target, message string) *v01pb.SandboxLogLine {
	return &v01pb.SandboxLogLine{SandboxId: sb.id(), EventTime: timestamppb.New(g.now()), Source: source, Level: level, Target: target, Message: message}
}

func (g *gateway) gatewayLine(sb *sandbox, message string) {
	sb.append(g.newLine(sb, "gateway", "INFO", "openshell_server::grpc::sandbox", message))
}

// supervisorLine is the gateway's word on its connection to a supervisor.
func (g *gateway) supervisorLine(sb *sandbox, what string) {
	level := "INFO"
	if strings.HasSuffix(what, "failed") {
		level = "WARN"
	}
	sb.append(g.newLine(sb, "gateway", level, "openshell_server::supervisor_session", "supervisor session: "+what))
}

// sandboxLine comes over the supervisor's log connection, so it can be late or lost.
func (g *gateway) sandboxLine(sb *sandbox, message string) {
	for _, drop := range sb.drops {
		if drop.remaining > 0 && strings.Contains(message, drop.containing) {
			drop.remaining--
			return
		}
	}
	if sb.stalled && len(sb.unsent) >= unsentCapacity {
		return
	}
	sb.unsent = append(sb.unsent, g.newLine(sb, "sandbox", "OCSF", "ocsf", message))
	if len(sb.unsent) == 1 || !sb.stalled && g.options.LogDelay == 0 {
		g.after(g.options.LogDelay, func() { g.pushLines(sb) })
	}
}

func (g *gateway) pushLines(sb *sandbox) {
	if sb.stalled || g.down {
		return
	}
	for _, line := range sb.unsent {
		sb.append(line)
	}
	sb.unsent = nil
}

func (sb *sandbox) append(line *v01pb.SandboxLogLine) {
	sb.lines = tail(append(sb.lines, line), logCapacity)
	for _, w := range sb.watchers {
		if w.request.GetFollowLogs() {
			w.offer(logEvent(line))
		}
	}
}

func (g *gateway) platformEvent(sb *sandbox, kind, reason, message string) {
	event := &v01pb.PlatformEvent{EventTime: timestamppb.New(g.now()), Source: "kubernetes", Type: kind, Reason: reason, Message: message}
	sb.events = tail(append(sb.events, event), eventCapacity)
	for _, w := range sb.watchers {
		if w.request.GetFollowEvents() {
			w.offer(platformEvent(event))
		}
	}
}

func (g *gateway) GetSandboxLogs(_ context.Context, request *v01pb.GetSandboxLogsRequest) (*v01pb.GetSandboxLogsResponse, error) {
	g.lock()
	defer g.unlock()
	sb, err := g.byAddress(request.GetWorkspaceScope(), request.GetSandbox())
	if err != nil {
		return nil, err
	}
	lines := sb.lines
	if request.GetLines() > 0 {
		lines = tail(lines, int(request.GetLines()))
	}
	return &v01pb.GetSandboxLogsResponse{Logs: slices.Clone(lines), BufferTotal: uint32(len(lines))}, nil
}
