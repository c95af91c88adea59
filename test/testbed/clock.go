package testbed

import (
	"context"
	"time"

	"k8s.io/utils/clock"
	clocktesting "k8s.io/utils/clock/testing"
)

// Clock keeps real time, and jumps ahead with Step. So short pauses pass by themselves, and a spec skips long ones.
type Clock struct{ *clocktesting.FakeClock }

// NewClock returns a Clock that runs until ctx ends.
func NewClock(ctx context.Context) *Clock {
	last := time.Now()
	c := &Clock{clocktesting.NewFakeClock(last)}
	go func() {
		ticker := time.NewTicker(10 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case now := <-ticker.C:
				c.Step(now.Sub(last))
				last = now
			case <-ctx.Done():
				return
			}
		}
	}()
	return c
}

// AfterFunc calls f on a goroutine of its own, as a real clock does. The fake one calls it with its lock held.
func (c *Clock) AfterFunc(d time.Duration, f func()) clock.Timer {
	return c.FakeClock.AfterFunc(d, func() { go f() })
}

// StepTo jumps to a time, unless it has passed.
func (c *Clock) StepTo(t time.Time) { c.Step(max(t.Sub(c.Now()), 0)) }
