// Package session counts the sessions of a sandbox. OpenShell has no call that lists them, so the count is kept from
// the open and close lines of the sandbox's log. Lines can be lost without a trace: when in doubt the count is
// unknown, and never zero.
package session

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

const (
	// lateness is how far apart the gateway's and the sandbox's lines for one relay can be.
	lateness = 2 * time.Second
	// unseenPrefix starts the made-up id of a session that only a socket count has shown.
	unseenPrefix = "unseen-"
	// maxRelays bounds the memory and the checkpoint of a sandbox whose close lines never come.
	maxRelays = 1000
)

// tally is the count as a pure function of what it is told.
type tally struct {
	// sessions maps the id of each open session to whether it is from before the supervisor last connected.
	sessions map[string]bool
	ports    []int32
	// owed has a time for each relay that the gateway has logged and the sandbox has not.
	owed []time.Time
	// early has a time for each relay that the sandbox logged first.
	early []time.Time
	// overdue is set from when a line is too late until none is owed.
	overdue bool
	// blind is set when sessions may have opened in lines that we never read.
	blind bool
	// stopped is set while nothing runs in the sandbox, so that it can have no session.
	stopped  bool
	instance string
	mark     fingerprint
}

// apply takes the next line of the log, which arrived at the given time.
func (t *tally) apply(line openshell.LogLine, relay openshell.RelayEvent, arrived time.Time) {
	if line.Source == openshell.SourceSandbox {
		t.mark = fingerprintOf(line)
	}
	switch relay.Kind {
	case openshell.SessionOpened:
		if _, repeated := t.sessions[relay.ID]; !repeated {
			t.add(relay.ID)
			t.pay(line.Time)
		}
	case openshell.SessionEnded:
		t.end(relay.ID)
	case openshell.ConnectionOpened:
		if len(t.ports) < maxRelays {
			t.ports = append(t.ports, int32(relay.Port))
		}
		t.pay(line.Time)
	case openshell.ConnectionEnded:
		if i := slices.Index(t.ports, int32(relay.Port)); i >= 0 {
			t.ports = slices.Delete(t.ports, i, i+1)
		}
	case openshell.RelayAnswered:
		t.owe(line.Time, arrived)
	case openshell.SupervisorConnected:
		// No relay has been seen to outlive its supervisor's connection, but nothing ends it on purpose.
		for id := range t.sessions {
			t.sessions[id] = true
		}
		t.ports = nil
	}
}

func (t *tally) add(id string) {
	if len(t.sessions) >= maxRelays {
		t.blind = true
		return
	}
	if t.sessions == nil {
		t.sessions = map[string]bool{}
	}
	t.sessions[id] = false
}

func (t *tally) end(id string) {
	if _, seen := t.sessions[id]; !seen {
		for other := range t.sessions {
			if strings.HasPrefix(other, unseenPrefix) {
				id = other
			}
		}
	}
	delete(t.sessions, id)
}

func (t *tally) pay(logged time.Time) {
	if len(t.owed) > 0 {
		t.forgive(1)
		return
	}
	t.expireEarly(logged)
	if len(t.early) < maxRelays {
		t.early = append(t.early, logged)
	}
}

func (t *tally) owe(logged, arrived time.Time) {
	t.expireEarly(logged)
	switch {
	case len(t.early) > 0:
		t.early = t.early[1:]
	case len(t.owed) < maxRelays:
		t.owed = append(t.owed, arrived)
	default:
		t.blind = true
	}
}

// expireEarly keeps an open line that the gateway never matched from hiding a lost one later.
func (t *tally) expireEarly(now time.Time) {
	t.early = slices.DeleteFunc(t.early, func(logged time.Time) bool { return now.Sub(logged).Abs() > lateness })
}

func (t *tally) forgive(lines int) {
	t.owed = t.owed[min(lines, len(t.owed)):]
	t.overdue = t.overdue && len(t.owed) > 0
}

// observe takes the sandbox's status. A stop, a suspension, an exit and a new start all write no close lines.
func (t *tally) observe(sandbox *openshell.Sandbox) {
	stopped := sandbox.Phase == openshell.PhaseStopped || sandbox.Phase == openshell.PhaseSuspended || sandbox.Exited()
	if stopped || t.restartedAs(sandbox) {
		*t = tally{mark: t.mark}
	}
	t.stopped = stopped
	if sandbox.InstanceID != "" {
		t.instance = sandbox.InstanceID
	}
}

func (t *tally) restartedAs(sandbox *openshell.Sandbox) bool {
	return t.instance != "" && sandbox.InstanceID != "" && t.instance != sandbox.InstanceID
}

// due is when the oldest line that is owed will be too late.
func (t *tally) due() time.Time {
	if len(t.owed) == 0 || t.overdue {
		return time.Time{}
	}
	return t.owed[0].Add(lateness)
}

// known reports whether the count can be shown. A line that is owed, but not yet late, only makes it lag.
func (t *tally) known(now time.Time) bool {
	if due := t.due(); !due.IsZero() && !now.Before(due) {
		t.overdue = true
	}
	return !t.blind && !t.overdue && !slices.Contains(slices.Collect(maps.Values(t.sessions)), true)
}

// exact reports whether every line is accounted for.
func (t *tally) exact(now time.Time) bool { return t.known(now) && len(t.owed) == 0 }

func (t *tally) dropSuspects() {
	maps.DeleteFunc(t.sessions, func(_ string, suspect bool) bool { return suspect })
}

// settle takes an independent count of the sessions, which was read during a probe.
func (t *tally) settle(count int, during *echo) {
	seen := max(len(during.opened)-1, 0)
	for id, suspect := range during.sessions {
		if count == 0 || suspect {
			delete(t.sessions, id)
		} else {
			seen++
		}
	}
	for i := 0; seen < min(count, maxRelays); i++ {
		id := unseenPrefix + strconv.Itoa(i)
		if _, taken := t.sessions[id]; !taken {
			t.add(id)
			seen++
		}
	}
	t.forgive(during.owed)
	t.blind = max(count, len(t.sessions)) >= maxRelays
}
