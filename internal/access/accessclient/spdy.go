package accessclient

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiremotecommand "k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
	clientspdy "k8s.io/client-go/transport/spdy"
	"k8s.io/client-go/util/exec"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
)

func (c *Client) overSPDY(ctx context.Context, options protocol.Options, streams remotecommand.StreamOptions) (int, error) {
	upgrader := &upgrader{client: c, subresource: protocol.Exec}
	if streams.Tty {
		upgrader.silence = terminalSilence
	}
	executor, err := remotecommand.NewSPDYExecutorForProtocols(upgrader, clientspdy.NewUpgraderForStreaming(upgrader), http.MethodPost,
		c.url(protocol.Exec, options), apiremotecommand.StreamProtocolV4Name)
	if err != nil {
		return 0, err
	}
	err = executor.StreamWithContext(ctx, streams)
	switch exit, exited := errors.AsType[exec.CodeExitError](err); {
	case exited:
		return exit.Code, nil
	case upgrader.refusal != nil:
		return 0, NotEntered{upgrader.refusal}
	case err != nil:
		return 0, protocol.FromStream(err.Error())
	// client-go takes a connection that was lost for a command that succeeded.
	case !upgrader.reported.Load():
		return 0, broken(ctx, errors.New("the stream ended with no exit code"))
	default:
		return 0, nil
	}
}

// upgrader opens one SPDY connection for client-go. It keeps what client-go loses: the kind of a refusal, and whether
// a command's status ever came.
type upgrader struct {
	client      *Client
	subresource protocol.Subresource
	// silence, unless zero, is how long the server may go without sending anything.
	silence time.Duration

	raw     net.Conn
	refusal error
	// reported is set once the server has written to the error stream.
	reported atomic.Bool
}

func (u *upgrader) RoundTrip(request *http.Request) (*http.Response, error) {
	base, err := u.client.upgradeTransport()
	if err != nil {
		return nil, err
	}
	transport, err := rest.HTTPWrappersForConfig(u.client.config, base)
	if err != nil {
		return nil, err
	}
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { u.raw = got.Conn }}
	request = request.Clone(httptrace.WithClientTrace(request.Context(), trace))
	request.Header.Set(httpstream.HeaderConnection, httpstream.HeaderUpgrade)
	request.Header.Set(httpstream.HeaderUpgrade, spdy.HeaderSpdy31)
	response, err := u.client.send(transport, request, u.subresource)
	if u.refusal = err; err != nil {
		return nil, err
	}
	// client-go closes the body, which here is the connection.
	if stream, upgraded := response.Body.(io.ReadWriteCloser); upgraded {
		response.Body = keptOpen{stream}
	}
	return response, nil
}

type keptOpen struct{ io.ReadWriteCloser }

func (keptOpen) Close() error { return nil }

// NewConnection implements httpstream.UpgradeRoundTripper.
func (u *upgrader) NewConnection(response *http.Response) (httpstream.Connection, error) {
	body, upgraded := response.Body.(keptOpen)
	if !upgraded {
		u.refusal = protocol.Errorf(nil, "the connection was not upgraded; a proxy in front of the API server may not allow SPDY")
		return nil, u.refusal
	}
	conn, err := spdy.NewClientConnectionWithPings(upgradedConn{u.raw, body.ReadWriteCloser, u.silence}, pingPeriod)
	return watchedConnection{conn, u}, err
}

// explain prefers the refusal to client-go's text about it.
func (u *upgrader) explain(ctx context.Context, err error) error {
	return cmp.Or(ctx.Err(), u.refusal, protocol.FromStream(err.Error()))
}

// upgradedConn reads through the response's body, which may hold the first bytes.
type upgradedConn struct {
	net.Conn
	body    io.Reader
	silence time.Duration
}

func (c upgradedConn) Read(p []byte) (int, error) {
	if c.silence > 0 {
		_ = c.SetReadDeadline(time.Now().Add(c.silence)) // the read meets the same failure
	}
	n, err := c.body.Read(p)
	if err != nil {
		c.Close()
	}
	return n, err
}

type watchedConnection struct {
	httpstream.Connection
	upgrader *upgrader
}

func (c watchedConnection) CreateStream(headers http.Header) (httpstream.Stream, error) {
	stream, err := c.Connection.CreateStream(headers)
	if err == nil && headers.Get(corev1.StreamType) == corev1.StreamTypeError {
		stream = watchedStream{stream, &c.upgrader.reported}
	}
	return stream, err
}

// Close does not wait for a server that has stopped reading.
func (c watchedConnection) Close() error { return c.upgrader.raw.Close() }

type watchedStream struct {
	httpstream.Stream
	read *atomic.Bool
}

func (s watchedStream) Read(p []byte) (int, error) {
	n, err := s.Stream.Read(p)
	if n > 0 {
		s.read.Store(true)
	}
	return n, err
}
