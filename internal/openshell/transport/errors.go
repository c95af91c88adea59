package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// failure hides its cause's text, which can change from one try to the next and would then rewrite a status each time.
type failure struct {
	kind  error
	text  string
	cause error
}

func (f *failure) Error() string { return f.kind.Error() + ": " + f.text }

func (f *failure) Unwrap() []error { return []error{f.kind, f.cause} }

var (
	errLost    = fmt.Errorf("%w: the connection was lost", openshell.ErrUnreachable)
	errTimeout = &failure{openshell.ErrUnreachable, "no answer in time", context.DeadlineExceeded}
)

var kinds = map[codes.Code]error{
	codes.NotFound:           openshell.ErrNotFound,
	codes.AlreadyExists:      openshell.ErrAlreadyExists,
	codes.InvalidArgument:    openshell.ErrInvalid,
	codes.OutOfRange:         openshell.ErrInvalid,
	codes.FailedPrecondition: openshell.ErrPrecondition,
	codes.Aborted:            openshell.ErrPrecondition,
	codes.ResourceExhausted:  openshell.ErrPrecondition,
	codes.Unavailable:        openshell.ErrUnreachable,
	codes.DeadlineExceeded:   openshell.ErrUnreachable,
	codes.Canceled:           openshell.ErrUnreachable,
	codes.Unauthenticated:    openshell.ErrUnauthenticated,
	codes.PermissionDenied:   openshell.ErrForbidden,
}

// errFailed is the kind of every other code: the gateway broke, and may not next time.
var errFailed = errors.New("gateway error")

// explain turns the error of a call into one of package openshell's.
func (c *connection) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	answer := status.Convert(err)
	kind, known := kinds[answer.Code()]
	if !known {
		kind = errFailed
	}
	if !known || errors.Is(kind, openshell.ErrUnreachable) {
		// The gateway has the deadline too, and can give up a moment before our timer fires.
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < time.Millisecond {
			return errTimeout
		}
		if ctx.Err() != nil {
			return explainContext(ctx.Err())
		}
		if cause := c.recorder.failure(); cause != nil {
			return explainBreak(cause)
		}
	}
	return fmt.Errorf("%w: %s", kind, socketPair.ReplaceAllString(answer.Message(), ""))
}

func explainContext(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errTimeout
	}
	return err
}

// explainBreak names the reason for a failed handshake or a lost connection.
func explainBreak(err error) error {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return &failure{openshell.ErrCertificateExpired, fmt.Sprintf("the gateway's certificate is valid from %s to %s; renew it, or check the clocks",
			invalid.Cert.NotBefore.UTC().Format(time.RFC3339), invalid.Cert.NotAfter.UTC().Format(time.RFC3339)), err}
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &failure{openshell.ErrUntrusted, strings.TrimPrefix(untrusted.Err.Error(), "x509: "), err}
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return &failure{openshell.ErrUnreachable, "it does not speak TLS; use http:// in the endpoint, or another port", err}
	}
	// crypto/tls reports the peer's alerts in this form, and does not export their type.
	alert, ok := errors.AsType[*net.OpError](err)
	if !ok || alert.Op != "remote error" {
		return errLost
	}
	switch text := alert.Err.Error(); {
	case text == "tls: expired certificate":
		return &failure{openshell.ErrCertificateExpired, "the client certificate is outside its dates; renew it", err}
	case strings.Contains(text, "certificate"), text == "tls: error decrypting message", text == "tls: handshake failure":
		return &failure{openshell.ErrUnauthenticated, "the gateway wants a client certificate from its own CA (" + text + ")", err}
	default:
		return &failure{openshell.ErrUnreachable, text, err}
	}
}

func (t target) explainDial(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	return &failure{openshell.ErrUnreachable, "connecting to " + t.address + ": " + stable(err), err}
}

// explainGreeting explains the failure of a connection's first call.
func (t target) explainGreeting(err error) error {
	switch {
	case errors.Is(err, errLost) && !t.secure:
		return &failure{openshell.ErrUnreachable, t.address + " closed the connection; if it uses TLS, use https:// in the endpoint", err}
	case errors.Is(err, errFailed), errors.Is(err, openshell.ErrNotFound):
		return fmt.Errorf("%w: %s does not answer as an OpenShell gateway (%s)", openshell.ErrUnreachable, t.address, err.Error())
	default:
		return err
	}
}

var socketPair = regexp.MustCompile(`(?:read|write) (?:tcp|udp)\d? \S+->\S+ `)

// stable words a network error without the local port, or whichever of a name's addresses was tried.
func stable(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return "no such host " + lookup.Name
		}
		return "cannot look up " + lookup.Name
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return errTimeout.text
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	return socketPair.ReplaceAllString(err.Error(), "")
}
