package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/creack/pty"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/openshell-operator/openshell-operator/test/simulator"
)

var escapes = regexp.MustCompile(`\x1b\[[0-?]*[@-~]|\x1b\(.|\x1b.|[\r\a\x0f]`)

// terminal is `kubectl openshell connect` on a real pty.
type terminal struct {
	*stage
	args   string
	keys   *os.File
	screen transcript
	ended  chan error
}

func (s *stage) connect(sandbox string) *terminal {
	t := &terminal{stage: s, args: "openshell connect " + sandbox, ended: make(chan error, 1)}
	if s.err != nil {
		return t
	}
	connect := s.command(t.args)
	keys, err := pty.StartWithSize(connect, &pty.Winsize{Cols: 200, Rows: 50})
	if err != nil {
		s.fail(err)
		return t
	}
	t.keys = keys
	s.cleanups = append(s.cleanups, keys.Close)
	go func() {
		_, _ = io.Copy(&t.screen, keys) // a pty ends with an error
		t.ended <- connect.Wait()
	}()
	t.await(simulator.Prompt)
	return t
}

func (t *terminal) await(text string) {
	t.until(fmt.Sprintf("show %q", text), func() bool { return strings.Contains(t.screen.String(), text) })
}

// enter types a line, and waits for its answer and the next prompt.
func (t *terminal) enter(line, answer string) {
	t.press(line)
	t.until(fmt.Sprintf("answer %q", answer), func() bool {
		_, after, answered := strings.Cut(t.screen.String(), answer)
		return answered && strings.Contains(after, simulator.Prompt)
	})
}

// exit leaves the shell, which has to end well: a shell that was cut does not.
func (t *terminal) exit() {
	t.press("exit")
	if t.until("end", func() bool { return len(t.ended) > 0 }); t.err == nil {
		t.fail(<-t.ended)
	}
}

func (t *terminal) press(line string) {
	if t.err == nil {
		_, err := t.keys.WriteString(line + "\r")
		t.fail(err)
	}
}

func (t *terminal) until(what string, done func() bool) {
	if t.err == nil && wait.PollUntilContextTimeout(t.ctx, 20*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) { return done(), nil }) != nil {
		t.fail(fmt.Errorf("kubectl %s did not %s, but showed %q", t.args, what, t.screen.String()))
	}
}

func (t *terminal) print() {
	if t.err != nil {
		return
	}
	fmt.Println("$ kubectl", t.args)
	for line := range strings.Lines(escapes.ReplaceAllString(t.screen.String(), "")) {
		if line = strings.TrimRight(line, " \n"); line != "" {
			fmt.Println("│", line)
		}
	}
}
