// Package shell runs shells and commands in a sandbox.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/drain"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/cluster"
	"github.com/openshell-operator/openshell-operator/internal/plugin/connect"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

// maxFalseStarts is how many shells in a row may fail without a word before connect gives up.
const maxFalseStarts = 5

// ErrGaveUp means that the person stopped waiting for a reconnection.
var ErrGaveUp = errors.New("stopped waiting")

// AnyShell, as Options.Resume, means the only one that there is.
const AnyShell = "any"

// Options choose the shell.
type Options struct {
	// Plain keeps tmux out of it.
	Plain bool
	// Resume, unless empty, is the id of an earlier shell to pick up.
	Resume string
}

// Connect runs a shell until it exits or the sandbox is gone for good, and returns the exit code. After an outage it
// comes back to the same shell if the sandbox has kept that, and otherwise to a new one.
func Connect(ctx context.Context, sandbox *connect.Sandbox, found *connect.Found, terminal *console.Terminal, options Options) (int, error) {
	c := &connection{sandbox: sandbox, terminal: terminal, options: options}
	for falseStarts := 0; ; {
		opening, err := c.prepare(ctx, found)
		if connect.IsFinal(err) {
			return 0, err
		}
		code, started := 0, false
		if err == nil {
			code, started, err = c.shell(ctx, found, opening)
		}
		if err == nil || ctx.Err() != nil {
			return code, err
		}
		if started {
			c.used, falseStarts = found, 0
		} else if !errors.Is(err, openshell.ErrPrecondition) {
			if falseStarts++; falseStarts == maxFalseStarts || connect.Refused(err) || errors.Is(err, openshell.ErrInvalid) || errors.Is(err, openshell.ErrForbidden) {
				return 0, fmt.Errorf("cannot open a shell in sandbox %q: %w", sandbox.Name, err)
			}
		}
		if found, err = c.reconnect(ctx); err != nil {
			return 0, err
		}
	}
}

type connection struct {
	sandbox  *connect.Sandbox
	terminal *console.Terminal
	options  Options

	// used is where the last shell ran, and id is its name if it was a kept one.
	used *connect.Found
	id   string
	// announced is set once the person has heard of the present outage.
	announced bool
	// seen is the resource as it was when its drain's notice was last shown.
	seen *v1alpha1.Sandbox
}

// opening is how to start one shell, and what to say once it has shown that it works.
type opening struct {
	script string
	news   []string
}

func (c *connection) prepare(ctx context.Context, found *connect.Found) (o opening, err error) {
	// The probe would count as a session too.
	resource, _, _ := c.sandbox.Resource()
	kept := tmuxSupport{lack: "leave out --plain"}
	if !c.options.Plain {
		if kept, err = probeTmux(ctx, found); err != nil {
			return o, err
		}
	}
	if c.used == nil && c.options.Resume != "" {
		if c.id, err = kept.choose(c.options.Resume); err != nil {
			return o, connect.NewFinal(err)
		}
	}
	switch {
	case kept.has(c.id):
		o.script = resumeKept
	case kept.lack == "":
		o.script, c.id = startKept, rand.String(5)
	default:
		o.script, c.id = plainShell, ""
	}

	switch {
	case c.used == nil:
		o.news = welcome(resource, kept, o.script == resumeKept)
	case o.script == resumeKept:
		o.news = []string{"reconnected to the same shell."}
	case kept.lack != "" && c.used.ID == found.ID && c.used.InstanceID == found.InstanceID:
		o.news = []string{fmt.Sprintf("reconnected to %s. This is a new shell, and what ran in the old one may still be running. To come back to the same shell, %s.",
			connect.Continuity(c.used, found), kept.lack)}
	default:
		o.news = []string{fmt.Sprintf("reconnected to %s. This is a new shell.", connect.Continuity(c.used, found))}
	}
	return o, nil
}

func welcome(resource *v1alpha1.Sandbox, kept tmuxSupport, resuming bool) (news []string) {
	sessions := ptr.Deref(resource.Status.Sessions, 0)
	if sessions > 0 {
		news = append(news, fmt.Sprintf("someone is already connected to %q: %s%s", resource.Name, loop.Count(sessions, "other session", "other sessions"), resource.Status.SessionUsers()))
	}
	if len(kept.shells) > int(sessions) && !resuming {
		news = append(news, fmt.Sprintf("earlier shells: %s. Pick one up with: %s --resume=ID", kept.list(), cluster.Command("connect", resource)))
	}
	return news
}

var errKilled = errors.New("the shell was killed with its sandbox")

// firstPaint is how long tmux takes to draw the screen, which would wipe out a line that came before.
const firstPaint = 300 * time.Millisecond

// shell returns an error unless the shell ended of its own accord. started reports whether it has shown anything.
func (c *connection) shell(ctx context.Context, found *connect.Found, o opening) (code int, started bool, err error) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	go func() {
		defer end()
		_ = c.sandbox.Guard(ctx, found, c.terminal.Alert) // reconnect finds the reason afresh
	}()
	kept, shown := o.script != plainShell, make(chan struct{})
	tell := func() {
		for _, line := range o.news {
			c.terminal.Say("%s", line)
		}
	}
	defer background(ctx, func(ctx context.Context) {
		select {
		case <-shown:
		case <-ctx.Done():
			return
		}
		if kept {
			time.Sleep(firstPaint)
			tell()
		}
		c.seen = c.sandbox.NoticesSince(ctx, c.seen, c.terminal.Alert)
	})()

	code, err = found.Client.Exec(ctx, found.Ref, openshell.Command{
		Args:         []string{"/bin/sh", "-c", o.script, "/bin/sh", c.id},
		NoLoginShell: true,
		Env:          map[string]string{drain.FollowerVariable: "plugin"},
		Stdin:        c.terminal.Keys(ctx),
		Stdout: firstWrite{c.terminal, sync.OnceFunc(func() {
			if !kept {
				tell()
			}
			close(shown)
		})},
		Terminal: c.terminal.Remote(ctx),
	})
	select {
	case <-shown:
		started, c.announced = true, false
	default:
	}
	// A stop ends the shell with a signal, which arrives as an ordinary exit code.
	if err == nil && (code > 128 || kept && code != 0) {
		check, cancel := context.WithTimeout(context.WithoutCancel(ctx), diagnosisTimeout)
		defer cancel()
		if c.sandbox.Disrupted(check, found) {
			return 0, started, errKilled
		}
	}
	return code, started, err
}

// diagnosisTimeout bounds the search for why a session ended, so that the person is not kept guessing.
const diagnosisTimeout = 2 * time.Second

// reconnect drops what is typed meanwhile: it was meant for another shell, and perhaps for another sandbox.
func (c *connection) reconnect(ctx context.Context) (*connect.Found, error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	defer background(ctx, func(ctx context.Context) {
		if c.terminal.Discard(ctx) {
			end(ErrGaveUp)
		}
	})()

	c.terminal.Reset()
	if !c.announced {
		c.announced = true
		why := diagnose(ctx, c.sandbox)
		if connect.IsFinal(why) {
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
func diagnose(ctx context.Context, sandbox *connect.Sandbox) error {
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
