package console

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// Streams are the process's standard files.
type Streams struct{ In, Out, Err *os.File }

// IsTerminal reports whether a file is a terminal.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Size is a terminal's size, or 80 by 24 if it reports none.
func Size(file *os.File) openshell.TerminalSize {
	columns, rows, _ := term.GetSize(int(file.Fd()))
	return openshell.TerminalSize{Columns: cmp.Or(uint16(max(columns, 0)), 80), Rows: cmp.Or(uint16(max(rows, 0)), 24)}
}

// Terminal is the person's terminal in raw mode.
type Terminal struct {
	*Screen
	*Keyboard
	streams Streams
	before  *term.State
}

// TakeOver puts the terminal in raw mode until Restore.
func TakeOver(streams Streams) (*Terminal, error) {
	before, err := term.MakeRaw(int(streams.In.Fd()))
	if err != nil {
		return nil, fmt.Errorf("putting the terminal in raw mode: %w", err)
	}
	return &Terminal{Screen: NewScreen(streams.Out), Keyboard: NewKeyboard(streams.In), streams: streams, before: before}, nil
}

// Restore gives the terminal back as it was. That fails only for a terminal that is gone.
func (t *Terminal) Restore() {
	t.Reset()
	_ = term.Restore(int(t.streams.In.Fd()), t.before)
}

// Remote asks for a pty that keeps this terminal's size until ctx ends.
func (t *Terminal) Remote(ctx context.Context) *openshell.Terminal {
	signals, sizes := make(chan os.Signal, 1), make(chan openshell.TerminalSize)
	signal.Notify(signals, syscall.SIGWINCH)
	go func() {
		defer signal.Stop(signals)
		for {
			select {
			case <-signals:
			case <-ctx.Done():
				return
			}
			select {
			case sizes <- Size(t.streams.Out):
			case <-ctx.Done():
			}
		}
	}()
	return &openshell.Terminal{Size: Size(t.streams.Out), Resizes: sizes}
}
