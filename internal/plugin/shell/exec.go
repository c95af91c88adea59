package shell

import (
	"context"
	"errors"
	"fmt"

	"github.com/openshell-operator/openshell-operator/internal/drain"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/connect"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

// ErrCut means that a command's outcome is unknown.
var ErrCut = errors.New("the command may or may not have finished, and was not run again")

// Exec sends a command once, whatever becomes of it, and returns its exit code. Drain notices go to notify.
func Exec(ctx context.Context, sandbox *connect.Sandbox, found *connect.Found, command openshell.Command, notify console.Say) (int, error) {
	defer background(ctx, func(ctx context.Context) { sandbox.Notices(ctx, notify) })()
	code, err := found.Client.Exec(ctx, found.Ref, command)
	switch {
	case err == nil, ctx.Err() != nil, connect.Refused(err), connect.NotEntered(err), errors.Is(err, openshell.ErrPrecondition):
		return code, err
	case errors.Is(err, openshell.ErrInvalid), errors.Is(err, openshell.ErrForbidden), errors.Is(err, openshell.ErrUnauthenticated):
		return 0, fmt.Errorf("the gateway refused the command: %w", err)
	case errors.Is(err, openshell.ErrUnreachable):
		err = diagnose(ctx, sandbox)
	}
	return 0, fmt.Errorf("%w; %w", err, ErrCut)
}

// ExecOnTerminal is Exec with a pty.
func ExecOnTerminal(ctx context.Context, sandbox *connect.Sandbox, found *connect.Found, command openshell.Command, terminal *console.Terminal) (int, error) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	command.Env = map[string]string{drain.FollowerVariable: "plugin"}
	command.Stdin, command.Stdout, command.Stderr, command.Terminal = terminal.Keys(ctx), terminal, nil, terminal.Remote(ctx)
	return Exec(ctx, sandbox, found, command, terminal.Alert)
}

// Attach follows the main process, and returns its exit code if it ends. Drain notices go to notify.
func Attach(ctx context.Context, sandbox *connect.Sandbox, found *connect.Found, attachment openshell.Attachment, notify console.Say) (int, error) {
	defer background(ctx, func(ctx context.Context) { sandbox.Notices(ctx, notify) })()
	code, err := found.Client.Attach(ctx, found.Ref, attachment)
	if errors.Is(err, openshell.ErrUnreachable) {
		err = diagnose(ctx, sandbox)
	}
	return code, err
}
