package connect

import (
	"context"
	"errors"
	"io"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/access/accessclient"
	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// Client is what a person can do in a sandbox, by either route.
type Client interface {
	GetSandbox(ctx context.Context, name string) (*openshell.Sandbox, error)
	Exec(ctx context.Context, ref openshell.Ref, command openshell.Command) (int, error)
	Attach(ctx context.Context, ref openshell.Ref, attachment openshell.Attachment) (int, error)
	ServeSSH(ctx context.Context, ref openshell.Ref, in io.Reader, out, notices io.Writer) error
	Forward(ctx context.Context, ref openshell.Ref, port uint16) (openshell.Tunnel, error)
	SandboxLog(ctx context.Context, ref openshell.Ref) ([]openshell.LogLine, error)
	WatchSandbox(ctx context.Context, ref openshell.Ref, options openshell.WatchOptions) (openshell.Watch, error)
}

// accessAPI returns nil if the way leads straight to the gateway. A cluster that has the access API never gets another
// route unasked, whether that API refuses or is down.
func (r Router) accessAPI(ctx context.Context, name string, purpose protocol.Subresource) (*accessclient.Client, error) {
	if r.Route != RouteAccess && (r.Route != RouteAuto || r.TokenFile != "") {
		return nil, nil
	}
	client, err := accessclient.New(r.Cluster.Config, r.Cluster.Key(name), purpose)
	if err != nil {
		return nil, err
	}
	switch installed, err := client.Installed(ctx); {
	case installed:
		return client, nil
	case err == nil && r.Route == RouteAccess:
		return nil, errors.New("this cluster has no access API; an administrator turns it on with the chart's access.enabled")
	default:
		return nil, err
	}
}

// Presumed returns the sandbox without asking after it, if status says that it runs and the access API is the way. That API
// makes the same checks for each command. Otherwise it returns nil.
func (s *Sandbox) Presumed() *Found {
	resource, deleted, _ := s.Resource()
	if s.access == nil || deleted || resource.Status.Phase != v1alpha1.PhaseReady || whyIdle(resource) != nil || whyNoExec(resource) != nil {
		return nil
	}
	return &Found{Sandbox: &openshell.Sandbox{Ref: openshell.Ref{Name: resource.Status.RemoteName, ID: resource.Status.ID}}, Client: s.access}
}

// NotEntered reports whether the access API was left before a command could start, so that it can be sent again.
func NotEntered(err error) bool { return errors.As(err, &accessclient.NotEntered{}) }

// Refused reports whether an error means that a command was never started.
func Refused(err error) bool {
	for _, kind := range []error{protocol.ErrDenied, protocol.ErrTooManySessions, protocol.ErrNotOwned, openshell.ErrNotStarted} {
		if errors.Is(err, kind) {
			return true
		}
	}
	return false
}
