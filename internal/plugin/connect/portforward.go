package connect

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"

	"github.com/openshell-operator/openshell-operator/internal/access/accessclient"
)

// portForward connects to a pod of a Service through the API server. It opens no local port for others to find.
func (r Router) portForward(ctx context.Context, service servicePort) (net.Conn, error) {
	pod, port, err := r.backend(ctx, service)
	var conn net.Conn
	if err == nil {
		conn, err = dialPod(ctx, r.Cluster.Config, pod, port)
	}
	if LacksRight(err) {
		return nil, unroutable{fmt.Errorf("%w; ask for a role in namespace %q with get on services, list on pods and create on pods/portforward",
			errNoPortForward, service.Namespace)}
	}
	return conn, err
}

func dialPod(ctx context.Context, config *rest.Config, pod *corev1.Pod, port int32) (net.Conn, error) {
	refusals := &refusals{}
	dialer, err := podDialer(config, pod, refusals)
	if err != nil {
		return nil, err
	}
	// The dialer takes no context, and its streams have no deadlines. A pipe supplies both.
	near, far := net.Pipe()
	opened := make(chan error, 1)
	go func() {
		defer far.Close()
		session, _, err := dialer.Dial(portforward.PortForwardProtocolV1Name)
		if err != nil {
			opened <- cmp.Or(refusals.last, err)
			return
		}
		defer session.Close()
		data, failures, err := accessclient.OpenPort(session, port)
		if opened <- err; err != nil {
			return
		}
		ended := make(chan struct{}, 3)
		go func() { _, _ = io.Copy(far, data); ended <- struct{}{} }()
		go func() { _, _ = io.Copy(data, far); ended <- struct{}{} }()
		go func() {
			if n, _ := io.Copy(io.Discard, failures); n > 0 {
				ended <- struct{}{}
			}
		}()
		<-ended
	}()
	select {
	case err = <-opened:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		near.Close()
		return nil, fmt.Errorf("port-forwarding to pod %s/%s: %w", pod.Namespace, pod.Name, err)
	}
	return near, nil
}

// podDialer tries WebSockets and then SPDY, as kubectl does.
func podDialer(config *rest.Config, pod *corev1.Pod, refusals *refusals) (httpstream.Dialer, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	url := server.JoinPath("/api/v1/namespaces", pod.Namespace, "pods", pod.Name, "portforward")
	websocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, config)
	if err != nil {
		return nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(config)
	if err != nil {
		return nil, err
	}
	refusals.RoundTripper = transport
	legacy := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: refusals}, http.MethodPost, url)
	return portforward.NewFallbackDialerForStreaming(websocket, legacy, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	}), nil
}

// refusals notes a missing right, which the SPDY dialer reports only as text.
type refusals struct {
	http.RoundTripper
	last error
}

func (r *refusals) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.RoundTripper.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusForbidden {
		r.last = errNoPortForward
	}
	return response, err
}
