// Package connect leads from a resource's name to its gateway and its sandbox, and says why when it cannot.
package connect

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// Final is a reason why a sandbox cannot be reached that waiting will not change.
type Final struct{ error }

func (f Final) Unwrap() error { return f.error }

func final(format string, args ...any) error { return Final{fmt.Errorf(format, args...)} }

// NewFinal makes an error Final.
func NewFinal(err error) error { return Final{err} }

// IsFinal reports whether an error is Final.
func IsFinal(err error) bool { return errors.As(err, &Final{}) }

// notYet is a reason that should pass by itself.
type notYet struct{ error }

func waiting(format string, args ...any) error { return notYet{fmt.Errorf(format, args...)} }

// passing reports whether an error is worth waiting out although nothing has worked yet.
func passing(err error) bool {
	return !IsFinal(err) && (errors.As(err, &notYet{}) || errors.Is(err, openshell.ErrUnreachable) || errors.Is(err, openshell.ErrPrecondition))
}

// errGone means that the gateway no longer has the sandbox with the id on record.
var errGone = errors.New("the sandbox is gone from its gateway")

var errNoPortForward = errors.New("the gateway is inside the cluster, and you may not port-forward to it")

// LacksRight reports whether an error is a missing Kubernetes right.
func LacksRight(err error) bool {
	return apierrors.IsForbidden(err) || errors.Is(err, errNoPortForward)
}
