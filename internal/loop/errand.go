package loop

import "context"

// Errand is a slow call made off the worker. Passes over one object never overlap, so it needs no lock.
type Errand[T any] struct {
	id     string
	done   chan struct{}
	result T
}

// Do starts call, unless the errand is under way, and calls wake when it ends. It hands over the result once, to a
// later Do with the same id. The result of an errand with another id is dropped.
func (e *Errand[T]) Do(ctx context.Context, id string, wake func(), call func(context.Context) T) (result T, finished bool) {
	if e.Running() {
		return result, false
	}
	if e.done != nil && e.id == id {
		e.done = nil
		return e.result, true
	}
	done := make(chan struct{})
	e.id, e.done = id, done
	go func() {
		e.result = call(ctx)
		close(done)
		wake()
	}()
	return result, false
}

// Running reports whether a call is under way.
func (e *Errand[T]) Running() bool {
	select {
	case <-e.done:
		return false
	default:
		return e.done != nil
	}
}

// Unclaimed reports whether a call has been started whose result nobody has taken.
func (e *Errand[T]) Unclaimed() bool { return e.done != nil }

// Drop forgets the result of a call that has ended, so that a later Do makes the call anew.
func (e *Errand[T]) Drop() {
	if !e.Running() {
		e.done = nil
	}
}
