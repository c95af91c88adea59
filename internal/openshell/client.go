// Package openshell is the operator's view of an OpenShell gateway: plain Go types, typed errors and one Client
// for both wire dialects. Only its subpackages see gRPC; get a Client from package dial.
package openshell

import (
	"context"
	"io"
)

// Client speaks to one workspace of one run of one gateway. It is safe for concurrent use, and sets its own
// deadline on every call that is not a stream.
//
// A Client never reconnects. What answers after a lost connection may be another gateway or another generation,
// and the wrong dialect reads a live sandbox as missing. So the caller dials again when Done closes.
type Client interface {
	Workspaces
	Sandboxes
	Relays
	Policies
	Providers
	Profiles
	Services
	Inference

	// Version is what the gateway reported when it was dialled.
	Version() Version
	// Done closes when the connection for calls is lost, or on Close. Open streams have connections of their
	// own and go on until Close, so a proxy that drops an idle connection does not cut a shell.
	Done() <-chan struct{}
	// Close ends every call and stream.
	Close()
}

// Workspaces reads and creates the Client's workspace.
type Workspaces interface {
	// WorkspaceID returns the workspace's id, which is also the gateway's identity. It asks for the version again
	// too, and closes the Client if that has changed, as it can behind a proxy that keeps the connection open.
	WorkspaceID(ctx context.Context) (string, error)
	// CreateWorkspace creates the workspace and returns its id.
	CreateWorkspace(ctx context.Context) (string, error)
}

// Sandboxes manages sandboxes. ErrNotFound from a call by name is proof of absence: a denial, a missing workspace
// or a change of dialect is reported as another error.
type Sandboxes interface {
	// CreateSandbox returns before the sandbox is ready. It refuses, with an UnsupportedError and before sending
	// anything, a field that the gateway's release would drop.
	CreateSandbox(ctx context.Context, request NewSandbox) (*Sandbox, error)
	GetSandbox(ctx context.Context, name string) (*Sandbox, error)
	// ListSandboxes reads every page of the workspace's sandboxes.
	ListSandboxes(ctx context.Context) ([]Sandbox, error)
	// ListAllSandboxes reads every page of every workspace's sandboxes.
	ListAllSandboxes(ctx context.Context) ([]Sandbox, error)
	// DeleteSandbox starts a delete, which only a later GetSandbox confirms. The gateway deletes by name, whatever the id.
	DeleteSandbox(ctx context.Context, name string) (Deletion, error)
	// StopSandbox blocks until the sandbox has stopped, which can take over 30 seconds.
	StopSandbox(ctx context.Context, name string) error
	StartSandbox(ctx context.Context, name string) error
	// WatchSandbox follows a sandbox's status, platform events and, unfiltered, its log. The first Event holds the
	// Sandbox. Watches share connections with one another, but never with calls. Cancel ctx to end one.
	WatchSandbox(ctx context.Context, ref Ref, options WatchOptions) (Watch, error)
	// SandboxLog returns all that the gateway still holds of the log, oldest first: at most LogCapacity lines.
	SandboxLog(ctx context.Context, ref Ref) ([]LogLine, error)
}

// Relays opens streams into a sandbox. Each one shows in the sandbox's log, and lasts until it ends or ctx does.
type Relays interface {
	// Exec runs a command once and returns its exit code. A stream that is cut short is an error, never an exit code.
	Exec(ctx context.Context, ref Ref, command Command) (int, error)
	// Forward connects to a port on the sandbox's loopback.
	Forward(ctx context.Context, ref Ref, port uint16) (Tunnel, error)
	// SSH connects to the sandbox's SSH server, which asks for no login. It is a session.
	SSH(ctx context.Context, ref Ref) (Tunnel, error)
}

// Tunnel is one TCP connection into a sandbox.
type Tunnel interface {
	io.ReadWriteCloser
	// CloseWrite ends the sending half only.
	CloseWrite() error
}

// Command is a program to run in a sandbox.
type Command struct {
	Args    []string
	Env     map[string]string
	Workdir string
	// NoLoginShell skips the login files, which the workload can edit. 0.0.x runs them regardless.
	NoLoginShell bool
	// Stdin is streamed until it ends. Nil means no input. As with ssh, a Terminal never sees that end.
	// Exec does not wait for a Read that is blocked when the command exits.
	Stdin io.Reader
	// Stdout and Stderr may be nil. With a Terminal, both arrive on Stdout.
	Stdout, Stderr io.Writer
	Terminal       *Terminal
}

// Attachment is a view of a sandbox's main process.
type Attachment struct {
	// Stdin is nil to attach read-only. Only one attachment at a time gets the input.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Terminal       *Terminal
}

// Terminal asks for a pty.
type Terminal struct {
	Size    TerminalSize
	Resizes <-chan TerminalSize
}

// TerminalSize is in characters.
type TerminalSize struct{ Columns, Rows uint16 }
