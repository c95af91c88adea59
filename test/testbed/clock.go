package testbed

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/clock"
	clocktesting "k8s.io/utils/clock/testing"
)

// Clock keeps real time, and jumps ahead with Step. So short pauses pass by themselves, and a spec skips long ones.
type Clock struct {
	*clocktesting.FakeClock
	mu sync.Mutex
	// caughtUp is the real time up to which the fake clock has been moved.
	caughtUp time.Time
}

// NewClock returns a Clock whose timers fire until ctx ends. They may be off by 50 ms, since waking dozens of clocks more often is costly.
func NewClock(ctx context.Context) *Clock {
	now := time.Now()
	c := &Clock{FakeClock: clocktesting.NewFakeClock(now), caughtUp: now}
	go wait.Until(func() { c.Now() }, 50*time.Millisecond, ctx.Done())
	return c
}

// Now also fires the timers that are due.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	c.Step(now.Sub(c.caughtUp))
	c.caughtUp = now
	return c.FakeClock.Now()
}

// Since is in step with Now.
func (c *Clock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

// AfterFunc calls f on a goroutine of its own, as a real clock does. The fake one calls it with its lock held.
func (c *Clock) AfterFunc(d time.Duration, f func()) clock.Timer {
	return c.FakeClock.AfterFunc(d, func() { go f() })
}

// StepTo jumps to a time, unless it has passed.
func (c *Clock) StepTo(t time.Time) { c.Step(max(t.Sub(c.Now()), 0)) }
