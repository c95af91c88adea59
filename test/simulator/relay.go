package simulator

import (
	"fmt"
	"slices"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func (g *gateway) sshSocket() string {
	if g.options.Sidecar {
		return "@openshell-sidecar-ssh"
	}
	return "/run/openshell/ssh.sock"
}

// Relay is one client's connection into a sandbox.
type Relay struct {
	gateway *gateway
	sandbox *sandbox
	id      string
	// port is zero for an SSH relay.
	port uint16
	done chan struct{}
	cut  bool
}

// relayEvent is how the supervisor words a step in a relay's life.
type relayEvent struct{ activity, severity, verb, cause string }

var (
	relayOpened = relayEvent{activity: "OPEN", severity: "INFO", verb: "open"}
	relayClosed = relayEvent{activity: "CLOSE", severity: "INFO", verb: "closed"}
	relayFailed = relayEvent{activity: "FAIL", severity: "LOW", verb: "bridge failed", cause: ": relay inbound errored: h2 protocol error"}
)

func (r *Relay) line(event relayEvent) string {
	if r.port != 0 {
		return fmt.Sprintf("NET:%s [%s] 127.0.0.1:%d/tcp", event.activity, event.severity, r.port)
	}
	text := fmt.Sprintf("ssh relay %s (channel_id=%s, target=unix:%s)%s", event.verb, r.id, r.gateway.sshSocket(), event.cause)
	if !r.gateway.release.legacy {
		return fmt.Sprintf("EVENT [%s] %s", event.severity, text)
	}
	if limit := 120; len(text) > limit {
		text = text[:limit] + "..."
	}
	return fmt.Sprintf("NET:%s [%s] [msg:%s]", event.activity, event.severity, text)
}

func (sb *sandbox) checkReachable() error {
	if sb.phase() != ready {
		return precondition("sandbox is not ready")
	}
	if !sb.connected {
		return status.Error(codes.Unavailable, "supervisor relay failed: supervisor session not connected")
	}
	return nil
}

func (g *gateway) openRelay(sb *sandbox, port uint16) (*Relay, error) {
	if err := sb.checkReachable(); err != nil {
		return nil, err
	}
	relay := &Relay{gateway: g, sandbox: sb, id: uuid.NewString(), port: port, done: make(chan struct{})}
	sb.relays = append(sb.relays, relay)
	g.supervisorLine(sb, "relay opened successfully")
	sb.append(g.newLine(sb, "gateway", "INFO", "openshell_server::supervisor_session", "relay stream: claimed pending relay, bridging"))
	g.sandboxLine(sb, relay.line(relayOpened))
	if port == 0 {
		g.sandboxLine(sb, "SSH:OPEN [INFO] ALLOWED")
	}
	return relay, nil
}

// logRefusedRelay logs a relay whose target did not answer: it opens and fails, and is never claimed.
func (g *gateway) logRefusedRelay(sb *sandbox, port uint16) {
	relay := &Relay{gateway: g, port: port}
	g.supervisorLine(sb, "relay open failed")
	g.sandboxLine(sb, relay.line(relayOpened))
	g.sandboxLine(sb, relay.line(relayFailed))
}

func (sb *sandbox) sessions() (count int) {
	for _, relay := range sb.relays {
		if relay.port == 0 {
			count++
		}
	}
	return count
}

// ID is the channel id that the log shows.
func (r *Relay) ID() string { return r.id }

// Close ends the relay from the client's side.
func (r *Relay) Close() {
	r.gateway.do(func() {
		if r.Open() {
			close(r.done)
			r.sandbox.relays = slices.DeleteFunc(r.sandbox.relays, func(other *Relay) bool { return other == r })
			r.gateway.sandboxLine(r.sandbox, r.line(relayClosed))
		}
	})
}

// Open reports whether the relay still works.
func (r *Relay) Open() bool {
	select {
	case <-r.done:
		return false
	default:
		return true
	}
}

// Cut reports whether the relay was ended under its client, who would see "Broken pipe".
func (r *Relay) Cut() bool { return !r.Open() && r.cut }

// OpenSession opens an SSH relay with no process behind it.
func (s *Simulator) OpenSession(name string) (*Relay, error) { return s.OpenConnection(name, 0) }

// OpenConnection opens a TCP relay with no socket behind it.
func (s *Simulator) OpenConnection(name string, port uint16) (*Relay, error) {
	return read(s, name, func(sb *sandbox) (*Relay, error) { return s.gateway.openRelay(sb, port) })
}

// Sessions is the true number of open SSH relays, whatever the log says.
func (s *Simulator) Sessions(name string) int {
	count, _ := read(s, name, func(sb *sandbox) (int, error) { return sb.sessions(), nil })
	return count
}
