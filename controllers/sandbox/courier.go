package sandbox

import (
	"time"

	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/session"
)

const (
	// maxRetractions ends the tries in a sandbox that can run no exec at all. Those of a notice end with its drain.
	maxRetractions = 8
	// maxDoublings keeps the pause from overflowing in a long drain.
	maxDoublings = 8
)

// courier carries one text at a time to a sandbox's terminals, and rests after each failure, longer each time.
type courier struct {
	loop.Errand[notice]
	failures  int
	restUntil time.Time
	// retraction takes back the last notice. It is nil once it has got through.
	retraction func() session.Script
}

// collect returns the attempt that has ended, or else an empty one.
func (c *courier) collect(now time.Time) notice {
	attempt, ended := c.Collect()
	switch {
	case ended && attempt.failure != nil:
		c.restUntil = now.Add(min(retryInterval<<min(c.failures, maxDoublings), recheckInterval))
		c.failures++
	case ended:
		c.owe(nil)
	}
	return attempt
}

// owe starts afresh, with a retraction to carry or with none.
func (c *courier) owe(retraction func() session.Script) {
	c.retraction, c.failures, c.restUntil = retraction, 0, time.Time{}
}

// courierRested reports whether it is time for another try, and otherwise sets the alarm for it.
func (p *pass) courierRested() bool {
	until := p.memory.courier.restUntil
	if p.now.Before(until) {
		p.alarm.By(until)
		return false
	}
	return true
}
