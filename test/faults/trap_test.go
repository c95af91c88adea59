package faults_test

import (
	"fmt"
	"slices"

	"github.com/openshell-operator/openshell-operator/test/simulator"
)

// write is the nth call of one kind that changes something, in Kubernetes or on a gateway. Leases and Events are
// left out: nothing reads an Event, and a lease is renewed for ever.
type write struct {
	kind string
	nth  int
}

func (w write) String() string { return fmt.Sprintf("%s #%d", w.kind, w.nth) }

// moment is when a trap springs.
type moment string

const (
	justBefore moment = "just before"
	justAfter  moment = "just after"
	// With the reply lost, the operator lives on to do one more thing about it.
	replyLost moment = "with the reply lost to"
)

var moments = []moment{justBefore, justAfter, replyLost}

// trap crashes the operator at a write, which is the next one if none is named.
type trap struct {
	moment moment
	at     write
	sprung bool
}

// arm sets the trap, and counts writes from here.
func (s *stage) arm(t trap) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trap, s.writes = t, nil
}

// disarm reports whether the trap has sprung.
func (s *stage) disarm() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trap.moment = ""
	return s.trap.sprung
}

func (s *stage) written() []write {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.writes)
}

// write lets one write through, unless the trap is set for it.
func (s *stage) write(kind string, send func() error) error {
	this, moment := s.count(kind)
	s.note("  %s %s", moment, this)
	switch moment {
	case "":
		return send()
	case justBefore:
		s.crash()
	case justAfter:
		_ = send()
		s.crash()
	case replyLost:
		_ = send()
	}
	return simulator.ErrUnavailable
}

func (s *stage) count(kind string) (write, moment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	this := write{kind, 1}
	for _, earlier := range s.writes {
		if earlier.kind == kind {
			this.nth++
		}
	}
	s.writes = append(s.writes, this)

	set := s.trap
	if set.moment == "" || set.at != this && set.at != (write{}) {
		return this, ""
	}
	s.trap = trap{sprung: true}
	if set.moment == replyLost {
		s.trap.moment = justAfter
	}
	return this, set.moment
}
