package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/openshell-operator/openshell-operator/internal/openshell/transport"
	"github.com/openshell-operator/openshell-operator/internal/plugin/cluster"
)

// Route is the way to a sandbox or a gateway. It is a flag's value.
type Route string

// The routes.
const (
	RouteAuto        Route = "auto"
	RouteAccess      Route = "access"
	RouteDirect      Route = "direct"
	RoutePortForward Route = "port-forward"
)

// Routes lists them.
var Routes = []string{string(RouteAuto), string(RouteAccess), string(RouteDirect), string(RoutePortForward)}

func (r *Route) String() string { return string(*r) }

// Type implements pflag.Value.
func (r *Route) Type() string { return "route" }

// Set implements pflag.Value.
func (r *Route) Set(value string) error {
	if *r = Route(value); !slices.Contains(Routes, value) {
		return fmt.Errorf("use one of %s", strings.Join(Routes, ", "))
	}
	return nil
}

// directTimeout bounds a direct dial that has a port-forward as its alternative.
const directTimeout = 3 * time.Second

// Access is what the person has chosen about the way to a gateway.
type Access struct {
	Route Route
	// TokenFile, unless empty, holds their own bearer token.
	TokenFile string
}

// Router connects to gateways.
type Router struct {
	Cluster *cluster.Cluster
	Access
}

// Dial connects to host:port: directly, or by a port-forward if the host names a Service.
func (r Router) Dial(ctx context.Context, address string) (net.Conn, error) {
	service, ok := parseService(address)
	switch {
	case r.Route == RouteAccess:
		return nil, unroutable{errors.New("the access API leads to sandboxes, and this command needs the gateway itself; leave out --route")}
	case r.Route == RoutePortForward && !ok:
		return nil, unroutable{fmt.Errorf("%s does not name a Service, so there is nothing to port-forward to; leave out --route", address)}
	case r.Route == RoutePortForward:
		return r.portForward(ctx, service)
	case r.Route == RouteDirect || !ok:
		return transport.DialTCP(ctx, address)
	}

	// Outside a pod, a Service's full name resolves only over a VPN, and looking it up can take seconds.
	direct := net.Dialer{Timeout: directTimeout}
	if service.certain && os.Getenv("KUBERNETES_SERVICE_HOST") == "" {
		conn, err := r.portForward(ctx, service)
		if errors.As(err, &unroutable{}) || apierrors.IsNotFound(err) {
			if conn, failed := direct.DialContext(ctx, "tcp", address); failed == nil {
				return conn, nil
			}
		}
		return conn, err
	}
	brief, cancel := context.WithTimeout(ctx, directTimeout)
	defer cancel()
	conn, err := transport.DialTCP(brief, address)
	if err == nil {
		return conn, nil
	}
	conn, forwardErr := r.portForward(ctx, service)
	if forwardErr != nil && !service.certain {
		return nil, err
	}
	return conn, forwardErr
}

// Address is an endpoint's host:port.
func Address(endpoint *url.URL) string {
	port := "443"
	if endpoint.Scheme == "http" {
		port = "80"
	}
	return net.JoinHostPort(endpoint.Hostname(), cmp.Or(endpoint.Port(), port))
}

// unroutable is a failure to dial that trying again will not mend, such as a missing right.
type unroutable struct{ error }

func (u unroutable) Unwrap() error { return u.error }

// servicePort is a port of a Service, as an address names it.
type servicePort struct {
	types.NamespacedName
	port int32
	// certain is false for name.namespace, which looks like any other domain.
	certain bool
}

func parseService(address string) (servicePort, bool) {
	host, portText, _ := net.SplitHostPort(address)
	port, err := strconv.ParseUint(portText, 10, 16)
	labels := strings.Split(strings.ToLower(strings.TrimSuffix(host, ".")), ".")
	if err != nil || len(labels) < 2 || len(labels) > 2 && labels[2] != "svc" {
		return servicePort{}, false
	}
	return servicePort{types.NamespacedName{Namespace: labels[1], Name: labels[0]}, int32(port), len(labels) > 2}, true
}

// NamesService reports whether an endpoint could be that of a Service.
func NamesService(endpoint *url.URL) bool {
	_, ok := parseService(Address(endpoint))
	return ok
}
