package cliconfig

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/connect"
	"github.com/openshell-operator/openshell-operator/internal/plugin/tunnel"
)

const probeTimeout = 3 * time.Second

// Plan returns a Gateway's entry, once it has tried the endpoint and the credentials in it. forwarded means that the
// entry leads to a loopback port, because the gateway cannot be reached from outside its cluster.
func Plan(ctx context.Context, router connect.Router, gateway *v1alpha1.Gateway, chosen *url.URL) (entry Entry, forwarded bool, err error) {
	target, err := router.Target(ctx, gateway)
	if err != nil {
		return entry, false, err
	}
	own, err := connect.Endpoint(gateway)
	if err != nil {
		return entry, false, err
	}
	server := router.Cluster.Config.Host
	entry = Entry{
		Name:     gateway.Namespace + "." + gateway.Name,
		Source:   fmt.Sprintf("%s %s/%s", server, gateway.Namespace, gateway.Name),
		Endpoint: own, Credentials: target.Credentials, OIDC: connect.OIDC(gateway),
	}

	dialer := connect.Router{Access: connect.Access{Route: connect.RouteDirect}}.Dial
	if chosen != nil {
		entry.Endpoint = chosen
	} else if forwarded = needsForward(ctx, router.Route, own); forwarded {
		entry.Endpoint = &url.URL{Scheme: own.Scheme, Host: fmt.Sprintf("127.0.0.1:%d", tunnel.GatewayPort(server, gateway))}
		dialer = func(ctx context.Context, _ string) (net.Conn, error) { return router.Dial(ctx, connect.Address(own)) }
	}
	if entry.Endpoint.Scheme == "http" && own.Scheme == "https" {
		return entry, false, errors.New("the gateway uses TLS, so --endpoint must start with https://")
	}

	target.Endpoint = entry.Endpoint.String()
	switch err := try(ctx, target, dialer, gateway); {
	case err == nil, entry.NeedsLogin() && errors.Is(err, openshell.ErrUnauthenticated):
		return entry, forwarded, nil
	case errors.Is(err, openshell.ErrUntrusted) && (forwarded || chosen != nil):
		return entry, false, fmt.Errorf("%w; add %s to the certificate (spec.managed.extraServerNames does), or give an --endpoint that it names", err, entry.Endpoint.Hostname())
	default:
		return entry, false, fmt.Errorf("trying %s: %w", entry.Endpoint, err)
	}
}

func needsForward(ctx context.Context, route connect.Route, endpoint *url.URL) bool {
	if route != connect.RouteAuto || !connect.NamesService(endpoint) {
		return route == connect.RoutePortForward
	}
	conn, err := (&net.Dialer{Timeout: probeTimeout}).DialContext(ctx, "tcp", connect.Address(endpoint))
	if err == nil {
		conn.Close()
	}
	return err != nil
}

func try(ctx context.Context, target connection.Target, dialer func(context.Context, string) (net.Conn, error), gateway *v1alpha1.Gateway) error {
	// A Secret with only an OIDC client holds nothing for the CLI.
	if held := target.Credentials; held[connection.CAKey] == nil && held[connection.TokenKey] == nil && held[corev1.TLSCertKey] == nil {
		target.Credentials = nil
	}
	client, err := connect.Open(ctx, target, dialer)
	if err != nil {
		return err
	}
	defer client.Close()
	return connect.Identify(ctx, client, gateway)
}
