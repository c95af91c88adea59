package simulator

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/openshell-operator/openshell-operator/test/simulator/internal/workload"
)

// Prompt is what a sandbox's shells show.
const Prompt = workload.Prompt

// Shell is a person's session: a real interactive bash on a pty.
type Shell struct {
	*Relay
	process *workload.Process

	mu     sync.Mutex
	screen strings.Builder
}

// Shell opens a shell in a sandbox, and waits for its first prompt.
func (s *Simulator) Shell(name string) (*Shell, error) {
	relay, err := s.OpenSession(name)
	if err != nil {
		return nil, err
	}
	shell := &Shell{Relay: relay}
	s.gateway.do(func() {
		if !relay.Open() {
			err = errExecCut
			return
		}
		shell.process, err = s.gateway.host.Start(relay.sandbox.id(), workload.Command{
			Args: defaultCommand,
			// A dumb terminal gets no escape codes, and a wide one no wrapped lines.
			Env:      relay.sandbox.environment(map[string]string{"TERM": "dumb"}),
			Terminal: &workload.Size{Columns: 500, Rows: 50},
			Login:    true,
		})
	})
	if err != nil {
		relay.Close()
		return nil, err
	}
	go shell.follow()
	for deadline := time.Now().Add(30 * time.Second); !strings.Contains(shell.Output(), Prompt); time.Sleep(time.Millisecond) {
		if !relay.Open() || time.Now().After(deadline) {
			relay.Close()
			return nil, fmt.Errorf("the shell showed no prompt, but %q", shell.Output())
		}
	}
	return shell, nil
}

func (sh *Shell) follow() {
	defer sh.process.Kill()
	for {
		select {
		case chunk, more := <-sh.process.Output():
			if !more {
				sh.Close()
				return
			}
			sh.mu.Lock()
			sh.screen.WriteString(strings.ReplaceAll(string(chunk.Data), "\r", ""))
			sh.mu.Unlock()
		case <-sh.done:
			return
		}
	}
}

// Type enters a line, which the terminal echoes. It goes nowhere once the relay has ended.
func (sh *Shell) Type(line string) {
	if sh.Open() {
		_, _ = io.WriteString(sh.process.Input(), line+"\n")
	}
}

// Output is all that the terminal has shown, without carriage returns.
func (sh *Shell) Output() string {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	return sh.screen.String()
}
