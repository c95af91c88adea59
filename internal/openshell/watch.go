package openshell

import "time"

// LogCapacity is how many lines a gateway keeps for each sandbox.
const LogCapacity = 2000

// WatchOptions says how much of the past a watch replays.
type WatchOptions struct {
	// LogTail is the number of earlier log lines. The wire cannot say "none", so zero gives one.
	LogTail uint32
	// EventTail is the number of earlier platform events.
	EventTail uint32
}

// Watch is a stream of one sandbox's events.
type Watch interface {
	// Next blocks for the next event. However the stream ends, that proves nothing about the sandbox: ask GetSandbox.
	Next() (Event, error)
}

// Event has exactly one field set.
type Event struct {
	Sandbox  *Sandbox
	Log      *LogLine
	Platform *PlatformEvent
	// Gap reports that the gateway skipped events because they were read too slowly.
	Gap bool
}

// LogSource says who wrote a log line.
type LogSource string

// The writers of a sandbox's log.
const (
	SourceGateway LogSource = "gateway"
	SourceSandbox LogSource = "sandbox"
)

// LogLine is one entry of a sandbox's log. Message can hold text that the workload chose, newlines included.
type LogLine struct {
	Time                   time.Time
	Source                 LogSource
	Level, Target, Message string
}

// PlatformEvent is an event from what the sandbox runs on, such as a failed image pull.
type PlatformEvent struct {
	Time            time.Time
	Warning         bool
	Reason, Message string
}
