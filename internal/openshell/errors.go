package openshell

import (
	"errors"
	"fmt"
)

// The kinds of failure, for errors.Is. An error's text adds the call and the gateway's own words, and never a credential.
var (
	// ErrNotFound means that the gateway has no such object.
	ErrNotFound = errors.New("not found")
	// ErrAlreadyExists means that the name is taken.
	ErrAlreadyExists = errors.New("already exists")
	// ErrInvalid means that the gateway will refuse this request every time.
	ErrInvalid = errors.New("refused as invalid")
	// ErrPrecondition means that the gateway refuses the request in its present state.
	ErrPrecondition = errors.New("refused for now")
	// ErrUnreachable covers a failed dial, a lost connection and a timeout. The request may still have taken effect.
	ErrUnreachable = errors.New("gateway unreachable")
	// ErrUntrusted means that the gateway's certificate is not from the given CA, or not for this host.
	ErrUntrusted = errors.New("gateway certificate not trusted")
	// ErrCertificateExpired means that the gateway's certificate, or ours, is outside its dates.
	ErrCertificateExpired = errors.New("certificate outside its dates")
	// ErrUnauthenticated means that the gateway refused our token or client certificate, or wanted one.
	ErrUnauthenticated = errors.New("login refused")
	// ErrForbidden means that the login worked, but lacks the right.
	ErrForbidden = errors.New("permission denied")
	// ErrNotStarted means that the sandbox's shell never got as far as running a command.
	ErrNotStarted = errors.New("the command did not start")
	// ErrUnsupportedVersion means that the gateway's release speaks neither dialect.
	ErrUnsupportedVersion = errors.New("unsupported gateway version")
)

// UnsupportedError reports a field or call that the gateway's release lacks.
type UnsupportedError struct {
	// Field is named as the user writes it, such as "command".
	Field string
	// Since is the first release that has it.
	Since string
	Have  Version
}

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("%s needs OpenShell %s or later, and the gateway runs %s; remove it or upgrade the gateway", e.Field, e.Since, e.Have)
}

// IgnoreNotFound returns nil for ErrNotFound, and any other error as it is.
func IgnoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}
