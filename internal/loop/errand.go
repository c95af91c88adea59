package loop

import "context"

// Errand is a slow call made off the worker. Passes over one object never overlap, so it needs no lock.
type Errand[T any] struct {
	done   chan struct{}
	result T
}

// Start makes the call, and calls wake when it ends. It does nothing until an earlier call has been collected.
func (e *Errand[T]) Start(ctx context.Context, wake func(), call func(context.Context) T) {
	if e.done != nil {
		return
	}
	done := make(chan struct{})
	e.done = done
	go func() {
		e.result = call(ctx)
		close(done)
		wake()
	}()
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

// Collect hands over, once, the result of a call that has ended.
func (e *Errand[T]) Collect() (result T, ended bool) {
	if e.done == nil || e.Running() {
		return result, false
	}
	e.done = nil
	return e.result, true
}
