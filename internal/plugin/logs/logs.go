// Package logs prints and follows a sandbox's log.
package logs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/connect"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

// Options choose lines and their form.
type Options struct {
	Follow bool
	// Tail is the number of earlier lines, or negative for all.
	Tail int
	// Since, unless zero, leaves out earlier lines that are older.
	Since time.Duration
	JSON  bool
}

// Print writes a sandbox's log. When it follows, it outlives the gateway, and repeats no line.
func Print(ctx context.Context, sandbox *connect.Sandbox, found *connect.Found, options Options, out io.Writer, say console.Say) error {
	earlier, err := found.Client.SandboxLog(ctx, found.Ref)
	if err != nil {
		return fmt.Errorf("reading the log of sandbox %q: %w", sandbox.Name, err)
	}
	p := printer{out: out, json: options.JSON}
	for _, line := range earlier {
		p.remember(line)
	}
	for _, line := range options.choose(earlier) {
		if err := p.print(line); err != nil {
			return err
		}
	}
	for options.Follow {
		if err := p.follow(ctx, found, say); err != nil {
			return err
		}
		if _, err := sandbox.Existing(ctx); connect.IsFinal(err) || ctx.Err() != nil {
			return err
		}
		say("the log was cut off; waiting to reconnect")
		next, err := sandbox.Regain(ctx, sandbox.Existing, say)
		if err != nil {
			return err
		}
		say("reconnected to %s", connect.Continuity(found, next))
		found = next
	}
	return nil
}

func (o Options) choose(lines []openshell.LogLine) []openshell.LogLine {
	if o.Since > 0 {
		lines = slices.DeleteFunc(lines, func(line openshell.LogLine) bool { return time.Since(line.Time) > o.Since })
	}
	if o.Tail >= 0 {
		lines = lines[max(len(lines)-o.Tail, 0):]
	}
	return lines
}

// printer remembers lines by value: timestamps are not in order, and two distinct lines can be equal in every field.
type printer struct {
	out    io.Writer
	json   bool
	recent []openshell.LogLine
}

func (p *printer) remember(line openshell.LogLine) {
	p.recent = append(p.recent[max(len(p.recent)-2*openshell.LogCapacity, 0):], comparableLine(line))
}

func comparableLine(line openshell.LogLine) openshell.LogLine {
	line.Time = line.Time.UTC()
	return line
}

// follow returns nil when the watch ends, and an error only when waiting cannot help.
func (p *printer) follow(ctx context.Context, found *connect.Found, say console.Say) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	shown := map[openshell.LogLine]int{}
	for _, line := range p.recent {
		shown[line]++
	}
	watch, err := found.Client.WatchSandbox(ctx, found.Ref, openshell.WatchOptions{LogTail: openshell.LogCapacity})
	for err == nil {
		var event openshell.Event
		switch event, err = watch.Next(); {
		case event.Gap:
			say("the gateway skipped some lines, because they were read too slowly")
		case event.Log == nil:
		case shown[comparableLine(*event.Log)] > 0:
			shown[comparableLine(*event.Log)]--
		default:
			p.remember(*event.Log)
			if err := p.print(*event.Log); err != nil {
				return err
			}
		}
	}
	if errors.Is(err, openshell.ErrForbidden) {
		return err
	}
	return nil
}

// record is a line in JSON.
type record struct {
	Time    time.Time `json:"time"`
	Source  string    `json:"source"`
	Level   string    `json:"level"`
	Target  string    `json:"target,omitempty"`
	Message string    `json:"message"`
}

func (p *printer) print(line openshell.LogLine) error {
	r := record{line.Time.UTC(), console.Clean(string(line.Source)), console.Clean(line.Level), console.Clean(line.Target), console.Clean(line.Message)}
	if p.json {
		return json.NewEncoder(p.out).Encode(r)
	}
	_, err := fmt.Fprintf(p.out, "%s %-7s %-5s %s\n", r.Time.Format("2006-01-02T15:04:05.000Z"), r.Source, r.Level, r.Message)
	return err
}
