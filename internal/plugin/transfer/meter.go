package transfer

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const redrawInterval = 200 * time.Millisecond

// meter counts the bytes that are written to it, and shows them on one line.
type meter struct {
	out io.Writer
	// total is zero if it is not known.
	total int64
	start time.Time

	mu       sync.Mutex
	copied   int64
	drawn    time.Time
	finished bool
}

func newMeter(out io.Writer, total int64) *meter {
	return &meter{out: out, total: total, start: time.Now()}
}

func (m *meter) Write(data []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.copied += int64(len(data)); time.Since(m.drawn) >= redrawInterval && !m.finished {
		m.draw("")
	}
	return len(data), nil
}

// finish ends the line, and returns the copy's error as it is.
func (m *meter) finish(err error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.finished = true; err == nil || !m.drawn.IsZero() {
		m.draw("\n")
	}
	return err
}

func (m *meter) draw(end string) {
	m.drawn = time.Now()
	line := size(float64(m.copied))
	if m.total > 0 {
		line += fmt.Sprintf(" of %s (%d%%)", size(float64(m.total)), 100*m.copied/m.total)
	}
	fmt.Fprintf(m.out, "\r%s, %s/s\x1b[K%s", line, size(float64(m.copied)/max(time.Since(m.start).Seconds(), 0.01)), end)
}

func size(bytes float64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%.1f KiB", bytes/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", bytes/(1<<20))
}
