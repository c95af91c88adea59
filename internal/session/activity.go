package session

import (
	"slices"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// activity is when a sandbox was last used. It is kept in memory only, so after any gap it starts afresh: unknown is not idle.
type activity struct {
	// lastActivity covers sessions, connections and requests, and lastRequest only the agent's outbound requests.
	lastActivity, lastRequest time.Time
	running                   bool
}

// note takes a line of the log. echo is that of our own exec, if one is running, whose one relay is no use of the sandbox.
func (a *activity) note(line openshell.LogLine, relay openshell.RelayEvent, echo *echo, now time.Time) {
	switch relay.Kind {
	case openshell.RelayNone:
		if line.Outbound() {
			a.lastActivity, a.lastRequest = now, now
		}
	case openshell.RelayAnswered:
	case openshell.SessionOpened:
		if echo == nil || len(echo.opened) > 0 {
			a.lastActivity = now
		}
	case openshell.SessionEnded:
		if echo == nil || !echo.opened[relay.ID] {
			a.lastActivity = now
		}
	default:
		a.lastActivity = now
	}
}

// resume starts from a log that was read whole. Its times are another machine's, so a request in it counts as made now.
func (a *activity) resume(sandbox *openshell.Sandbox, log []openshell.LogLine, now time.Time) {
	if a.lastActivity, a.running = now, sandbox.Phase == openshell.PhaseReady; slices.ContainsFunc(log, openshell.LogLine.Outbound) {
		a.lastRequest = now
	}
}

// observe counts a start as a use.
func (a *activity) observe(sandbox *openshell.Sandbox, now time.Time) {
	was := a.running
	if a.running = sandbox.Phase == openshell.PhaseReady; !was || !a.running {
		a.lastActivity = now
	}
}
