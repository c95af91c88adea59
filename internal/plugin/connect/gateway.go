package connect

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
	"github.com/openshell-operator/openshell-operator/internal/plugin/cluster"
)

// Endpoint is where a Gateway's status says that its gateway is.
func Endpoint(gateway *v1alpha1.Gateway) (*url.URL, error) {
	if gateway.Status.Endpoint != "" {
		return url.Parse(gateway.Status.Endpoint)
	}
	if stalled := cluster.Holds(gateway, v1alpha1.ConditionStalled); stalled != nil {
		return nil, fmt.Errorf("gateway %q has never been reached: %s", gateway.Name, stalled.Message)
	}
	return nil, waiting("gateway %q has not been reached yet%s", gateway.Name, cause(gateway))
}

// Open dials the gateway that a Gateway stands for. The caller closes the client.
func (r Router) Open(ctx context.Context, gateway *v1alpha1.Gateway) (openshell.Client, error) {
	target, err := r.Target(ctx, gateway)
	if err != nil {
		return nil, err
	}
	if err := r.addLogin(ctx, gateway, &target); err != nil {
		return nil, err
	}
	return Open(ctx, target, r.Dial)
}

// Open dials a target.
func Open(ctx context.Context, target connection.Target, dialer func(context.Context, string) (net.Conn, error)) (openshell.Client, error) {
	config, err := target.Config(time.Now())
	if err != nil {
		return nil, err
	}
	config.Dialer, config.FewStreams = dialer, true
	client, err := dial.Dial(ctx, config)
	if blocked, ok := errors.AsType[unroutable](err); ok {
		return nil, blocked
	}
	return client, err
}

// Identify fails unless the client speaks to the gateway that the operator knows. An address such as 127.0.0.1 can
// mean one gateway to the operator and another one here.
func Identify(ctx context.Context, client openshell.Client, gateway *v1alpha1.Gateway) error {
	id, err := client.WorkspaceID(ctx)
	if errors.Is(err, openshell.ErrNotFound) || err == nil && id != gateway.Status.Identity {
		return fmt.Errorf("the gateway that answers from here is not the one that the operator knows as %q", gateway.Name)
	}
	return err
}
