// Package shell runs shells and commands in a sandbox.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/drain"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
	"github.com/openshell-operator/openshell-operator/internal/plugin/reach"
)

// loginShell is a shell of its own, so that leaving it does not end the sandbox's main process.
var loginShell = []string{"/bin/sh", "-c", `[ -z "$(command -v bash)" ] || exec bash -l; exec /bin/sh -l`}

// maxFalseStarts is how many shells in a row may fail without a word before connect gives up.
const maxFalseStarts = 5

// ErrGaveUp means that the person stopped waiting for a reconnection.
var ErrGaveUp = errors.New("stopped waiting")

// Connect runs one shell after another, until one exits or the sandbox is gone for good. It returns the exit code.
func Connect(ctx context.Context, sandbox *reach.Sandbox, found *reach.Found, terminal *console.Terminal) (int, error) {
	c := connection{sandbox: sandbox, terminal: terminal}
	if resource, _, _ := sandbox.Resource(); resource.Status.Sessions != nil && *resource.Status.Sessions > 0 {
		terminal.Say("someone is already connected to %q: %s", sandbox.Name, loop.Count(*resource.Status.Sessions, "other session", "other sessions"))
	}
	defer background(ctx, func(ctx context.Context) { sandbox.Notices(ctx, terminal.Alert) })()

	// The person hears of a reconnection only once the new shell has shown that it works.
	var used *reach.Found
	for falseStarts := 0; ; {
		started := false
		code, err := c.shell(ctx, found, func() {
			if used != nil {
				terminal.Say("reconnected to %s. This is a new shell.", reach.Continuity(used, found))
			}
			used, started, falseStarts = found, true, 0
		})
		if err == nil || ctx.Err() != nil {
			return code, err
		}
		if !started {
			if falseStarts++; falseStarts == maxFalseStarts || errors.Is(err, openshell.ErrInvalid) || errors.Is(err, openshell.ErrForbidden) {
				return 0, fmt.Errorf("cannot open a shell in sandbox %q: %w", sandbox.Name, err)
			}
		}
		if found, err = c.reconnect(ctx, started || used == nil && falseStarts == 1); err != nil {
			return 0, err
		}
	}
}

type connection struct {
	sandbox  *reach.Sandbox
	terminal *console.Terminal
}

var errKilled = errors.New("the shell was killed with its sandbox")

// shell returns an error unless the shell ended of its own accord.
func (c connection) shell(ctx context.Context, found *reach.Found, onStart func()) (int, error) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	go func() {
		defer end()
		_ = c.sandbox.Guard(ctx, found, c.terminal.Alert) // reconnect finds the reason afresh
	}()
	code, err := found.Client.Exec(ctx, found.Ref, openshell.Command{
		Args:         loginShell,
		NoLoginShell: true,
		Env:          map[string]string{drain.FollowerVariable: "plugin"},
		Stdin:        c.terminal.Keys(ctx),
		Stdout:       firstWrite{c.terminal, sync.OnceFunc(onStart)},
		Terminal:     c.terminal.Remote(ctx),
	})
	// A stop ends the shell with a signal, which arrives as an ordinary exit code.
	if err == nil && code > 128 {
		check, cancel := context.WithTimeout(context.WithoutCancel(ctx), diagnosisTimeout)
		defer cancel()
		if c.sandbox.Disrupted(check, found) {
			return 0, errKilled
		}
	}
	return code, err
}

// diagnosisTimeout bounds the search for why a session ended, so that the person is not kept guessing.
const diagnosisTimeout = 2 * time.Second

// reconnect drops what is typed meanwhile: it was meant for another shell, and perhaps for another sandbox.
func (c connection) reconnect(ctx context.Context, announce bool) (*reach.Found, error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	defer background(ctx, func(ctx context.Context) {
		if c.terminal.Discard(ctx) {
			end(ErrGaveUp)
		}
	})()

	c.terminal.Reset()
	if announce {
		why := diagnose(ctx, c.sandbox)
		if reach.IsFinal(why) {
			return nil, why
		}
		c.terminal.Alert("%v. Waiting to reconnect; Ctrl-C gives up.", why)
	}
	found, err := c.sandbox.Regain(ctx, c.sandbox.Running, c.terminal.Say)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return found, err
}

// diagnose says why a session was cut.
func diagnose(ctx context.Context, sandbox *reach.Sandbox) error {
	ctx, cancel := context.WithTimeout(ctx, diagnosisTimeout)
	defer cancel()
	_, err := sandbox.Running(ctx)
	return sandbox.Outage(err)
}

// background runs a task until stop, which waits for it.
func background(ctx context.Context, task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { task(ctx) })
	return func() { cancel(); running.Wait() }
}

// firstWrite calls a function before any output.
type firstWrite struct {
	io.Writer
	before func()
}

func (f firstWrite) Write(output []byte) (int, error) {
	f.before()
	return f.Writer.Write(output)
}
