package console

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// Prefix starts each line that the plugin puts among a sandbox's output.
const Prefix = "[openshell] "

const (
	saveCursor, restoreCursor = "\x1b7", "\x1b8"
	topLeft, clearRestOfLine  = "\x1b[H", "\x1b[K"
	bold, banner, plain       = "\x1b[0;1m", "\x1b[0;1;7m", "\x1b[0m"
	asciiCharacters           = "\x1b(B"
	leaveAlternateScreen      = "\x1b[?1049l"
	// defaultModes shows the cursor, wraps lines and scrolls the whole screen. It turns off application keys,
	// mouse and focus reports, bracketed paste, synchronized output and both extended keyboard protocols.
	defaultModes = plain + asciiCharacters + "\x1b[?25h\x1b[?7h" + saveCursor + "\x1b[r" + restoreCursor +
		"\x1b[?1l\x1b>\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[?2026l\x1b[>4m\x1b[<9u"

	// boundaryWait is how long a notice waits for a program to finish an escape sequence.
	boundaryWait = 500 * time.Millisecond
	// readingTime keeps a full-screen program from painting over a notice before anyone could read it.
	readingTime = 2 * time.Second
)

// Screen is a raw terminal that a remote program and the plugin's notices share. It is safe for concurrent use.
type Screen struct {
	mu      sync.Mutex
	out     io.Writer
	modes   modes
	waiting []notice
	frozen  time.Time
}

type notice struct {
	line string
	// ring is empty, or a bell.
	ring string
}

// NewScreen returns a Screen that draws on out.
func NewScreen(out io.Writer) *Screen { return &Screen{out: out} }

// Write passes a program's output through unchanged.
func (s *Screen) Write(output []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	time.Sleep(time.Until(s.frozen))
	written := 0
	for i, b := range output {
		if s.modes.advance(b); len(s.waiting) > 0 && s.modes.atBoundary() {
			if n, err := s.out.Write(output[:i+1]); err != nil {
				return n, err
			}
			written = i + 1
			s.flush()
		}
	}
	n, err := s.out.Write(output[written:])
	return written + n, err
}

// Say shows a line: in the flow of a shell, or as a banner across the top of a full-screen program.
func (s *Screen) Say(format string, args ...any) { s.show(fmt.Sprintf(format, args...), "") }

// Alert is Say with a bell.
func (s *Screen) Alert(format string, args ...any) { s.show(fmt.Sprintf(format, args...), "\a") }

func (s *Screen) show(text, ring string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = append(s.waiting, notice{Prefix + Clean(text), ring})
	if s.modes.atBoundary() {
		s.flush()
		return
	}
	time.AfterFunc(boundaryWait, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.flush()
	})
}

// Reset undoes what a program that was cut off had no chance to, and starts a new line.
func (s *Screen) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.breakSequence()
	if s.modes.alternateScreen {
		s.draw(leaveAlternateScreen)
	}
	s.draw(defaultModes)
	s.startLine()
	s.frozen = time.Time{}
	s.flush()
}

func (s *Screen) flush() {
	for _, n := range s.waiting {
		s.breakSequence()
		if s.modes.alternateScreen {
			s.draw(saveCursor + topLeft + asciiCharacters + banner + n.line + plain + clearRestOfLine + restoreCursor + n.ring)
			s.frozen = time.Now().Add(readingTime)
		} else {
			s.startLine()
			s.draw(bold + n.line + plain + n.ring + "\r\n")
		}
	}
	s.waiting = nil
}

func (s *Screen) breakSequence() {
	if !s.modes.atBoundary() {
		s.draw(string(rune(cancel)))
	}
}

func (s *Screen) startLine() {
	if s.modes.midLine {
		s.draw("\r\n")
	}
}

// draw ignores a failure, because the program's next Write meets it too.
func (s *Screen) draw(text string) {
	for i := range len(text) {
		s.modes.advance(text[i])
	}
	_, _ = io.WriteString(s.out, text)
}
