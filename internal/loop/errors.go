package loop

import (
	"errors"
	"fmt"
	"time"
)

// WaitingError is something outside the operator that holds a resource back, and should pass by itself.
// It is an error so that it can be returned from any depth, but it is reported in status and not logged.
type WaitingError struct {
	Reason, Message string
	// RetryAfter is set when no watch will show that it has passed.
	RetryAfter time.Duration
}

func (e *WaitingError) Error() string { return e.Message }

// StalledError is like WaitingError, but a person has to act. Its message says how.
type StalledError struct {
	Reason, Message string
	RetryAfter      time.Duration
}

func (e *StalledError) Error() string { return e.Message }

// Waiting returns a WaitingError.
func Waiting(reason, format string, args ...any) error { return Polling(0, reason, format, args...) }

// Polling returns a WaitingError that asks for another pass after an interval.
func Polling(interval time.Duration, reason, format string, args ...any) error {
	return &WaitingError{Reason: reason, Message: fmt.Sprintf(format, args...), RetryAfter: interval}
}

// Stalled returns a StalledError.
func Stalled(reason, format string, args ...any) error {
	return &StalledError{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Blocker is what status shows of a WaitingError or a StalledError.
type Blocker struct {
	Reason, Message string
	Stalled         bool
	RetryAfter      time.Duration
}

// BlockerOf returns false for any other error.
func BlockerOf(err error) (Blocker, bool) {
	if stalled, ok := errors.AsType[*StalledError](err); ok {
		return Blocker{Reason: stalled.Reason, Message: stalled.Message, Stalled: true, RetryAfter: stalled.RetryAfter}, true
	}
	if waiting, ok := errors.AsType[*WaitingError](err); ok {
		return Blocker{Reason: waiting.Reason, Message: waiting.Message, RetryAfter: waiting.RetryAfter}, true
	}
	return Blocker{}, false
}

// IsBlocked reports whether err is a WaitingError or a StalledError.
func IsBlocked(err error) bool {
	_, blocked := BlockerOf(err)
	return blocked
}

// Err returns the error that a Blocker stands for.
func (b Blocker) Err() error {
	if b.Stalled {
		return &StalledError{b.Reason, b.Message, b.RetryAfter}
	}
	return &WaitingError{b.Reason, b.Message, b.RetryAfter}
}

// Reword puts text around the message of a WaitingError or a StalledError. Other errors pass through.
func Reword(err error, prefix, suffix string) error {
	blocker, blocked := BlockerOf(err)
	if !blocked {
		return err
	}
	blocker.Message = prefix + blocker.Message + suffix
	return blocker.Err()
}
