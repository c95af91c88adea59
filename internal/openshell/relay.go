package openshell

import (
	"regexp"
	"strconv"
	"strings"
)

// RelayKind is what a log line says about the relays into a sandbox.
type RelayKind int

// A session is an SSH relay: a shell, an exec or a copy. A connection is a TCP relay.
const (
	RelayNone RelayKind = iota
	SessionOpened
	// SessionEnded covers both a close and a failure.
	SessionEnded
	ConnectionOpened
	ConnectionEnded
	// RelayAnswered is the gateway's own line for each relay of either kind, whether or not it opened.
	RelayAnswered
	SupervisorConnected
)

// RelayEvent is a log line, understood. Sessions have an ID, and connections only a Port.
type RelayEvent struct {
	Kind RelayKind
	ID   string
	Port uint16
}

const channel = ` \(channel_id=([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}), target=unix:`

// A denial quotes the program's path, which the workload chooses, newlines included. So each pattern
// is anchored to the whole message. The first group is set for an open, and the second names the relay.
var (
	networkSession = regexp.MustCompile(`\ANET:(?:(OPEN) \[INFO\] \[msg:ssh relay open|` +
		`CLOSE \[INFO\] \[msg:ssh relay closed|FAIL \[LOW\] \[msg:ssh relay bridge failed)` + channel)
	eventSession = regexp.MustCompile(`\AEVENT (?:\[INFO\] ssh relay (?:(open)|closed)|\[LOW\] ssh relay bridge failed)` + channel)
	connection   = regexp.MustCompile(`\ANET:(?:(OPEN) \[INFO\]|CLOSE \[INFO\]|FAIL \[LOW\]) (?:127(?:\.\d{1,3}){3}|::1):(\d{1,5})/tcp\z`)
)

// Relay reads the line as a relay event. Most lines are RelayNone.
func (l LogLine) Relay(dialect Dialect) RelayEvent {
	switch {
	case l.Source == SourceGateway:
		return RelayEvent{Kind: gatewayKind(l.Message)}
	case l.Source != SourceSandbox:
		return RelayEvent{}
	case strings.Contains(l.Message, "ssh relay "):
		return sessionEvent(l.Message, dialect)
	case strings.HasSuffix(l.Message, "/tcp"):
		return connectionEvent(l.Message)
	default:
		return RelayEvent{}
	}
}

func gatewayKind(message string) RelayKind {
	switch message {
	case "supervisor session: relay opened successfully", "supervisor session: relay open failed":
		return RelayAnswered
	case "supervisor session: accepted":
		return SupervisorConnected
	default:
		return RelayNone
	}
}

func sessionEvent(message string, dialect Dialect) RelayEvent {
	// It is not known which 0.1.x release changed the wording, and a missed open cuts a session, so 0.1.x gets both.
	match := networkSession.FindStringSubmatch(message)
	if match == nil && dialect == Dialect01 {
		match = eventSession.FindStringSubmatch(message)
	}
	if match == nil {
		return RelayEvent{}
	}
	event := RelayEvent{Kind: SessionEnded, ID: strings.Clone(match[2])}
	if match[1] != "" {
		event.Kind = SessionOpened
	}
	return event
}

func connectionEvent(message string) RelayEvent {
	match := connection.FindStringSubmatch(message)
	if match == nil {
		return RelayEvent{}
	}
	port, err := strconv.ParseUint(match[2], 10, 16)
	if err != nil {
		return RelayEvent{}
	}
	event := RelayEvent{Kind: ConnectionEnded, Port: uint16(port)}
	if match[1] != "" {
		event.Kind = ConnectionOpened
	}
	return event
}
