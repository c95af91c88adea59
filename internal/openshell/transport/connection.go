package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
)

const unlimited = math.MaxInt

var channelOptions = []grpc.DialOption{
	grpc.WithIdleTimeout(0),
	grpc.WithDisableRetry(),
	grpc.WithDisableServiceConfig(),
	grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 10 * time.Second, PermitWithoutStream: true}),
	// Left to itself, gRPC lets each stream that is not being read buffer up to 16 MiB.
	grpc.WithStaticStreamWindowSize(256 << 10),
	grpc.WithStaticConnWindowSize(4 << 20),
	// A page of sandboxes holds each one's policy.
	grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64 << 20)),
}

type target struct {
	address string
	secure  bool
}

func parseEndpoint(endpoint string) (target, error) {
	u, err := url.Parse(endpoint)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		// The endpoint is not quoted, as it might hold a password.
		return target{}, fmt.Errorf("%w: write the endpoint as https://host[:port] or http://host[:port]", openshell.ErrInvalid)
	}
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return target{address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port)), secure: u.Scheme == "https"}, nil
}

// connection is a gRPC channel over a single socket, which is never replaced.
type connection struct {
	channel  *grpc.ClientConn
	recorder *errorRecorder
	// usable ends when the connection takes no new users. It closes once the last one has left.
	usable context.Context
	retire context.CancelFunc
	close  func()

	mu    sync.Mutex
	users int
}

// connect opens a connection and returns the version that answers on it.
func (l *Link) connect(ctx context.Context) (*connection, string, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	ctx, err := l.login(ctx)
	if err != nil {
		return nil, "", err
	}
	conn, err := l.dial(ctx)
	if err != nil {
		return nil, "", err
	}
	var health commonpb.HealthResponse
	if err := l.invoke(ctx, conn, "Health", &commonpb.HealthRequest{}, &health); err != nil {
		conn.retire()
		return nil, "", l.target.explainGreeting(err)
	}
	go conn.retireWhenLost()
	return conn, health.GetVersion(), nil
}

func (l *Link) dial(ctx context.Context) (*connection, error) {
	dial := l.options.Dialer
	if dial == nil {
		dial = DialTCP
	}
	socket, err := dial(ctx, l.target.address)
	if err != nil {
		return nil, l.target.explainDial(err)
	}
	sockets := make(chan net.Conn, 1)
	sockets <- socket
	close(sockets)

	security := insecure.NewCredentials()
	if l.target.secure {
		security = credentials.NewTLS(l.options.TLS)
	}
	conn := &connection{recorder: newErrorRecorder(security)}
	conn.channel, err = grpc.NewClient("passthrough:///"+l.target.address, append([]grpc.DialOption{
		grpc.WithTransportCredentials(conn.recorder),
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
			if socket, first := <-sockets; first {
				return socket, nil
			}
			conn.recorder.record(net.ErrClosed)
			return nil, net.ErrClosed
		}),
	}, channelOptions...)...)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}

	conn.usable, conn.retire = context.WithCancel(l.usable)
	closeNow := func() { _, _ = conn.channel.Close(), socket.Close() }
	forget := context.AfterFunc(l.open, closeNow)
	conn.close = func() { forget(); closeNow() }
	context.AfterFunc(conn.usable, conn.closeIfFinished)
	return conn, nil
}

// retireWhenLost also catches a GOAWAY, after which the streams under way may still finish.
func (c *connection) retireWhenLost() {
	defer c.retire()
	for {
		state := c.channel.GetState()
		if state != connectivity.Connecting && state != connectivity.Ready || !c.channel.WaitForStateChange(c.usable, state) {
			return
		}
	}
}

func (c *connection) acquire(limit int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.usable.Err() != nil || c.users >= limit {
		return false
	}
	c.users++
	return true
}

func (c *connection) release() {
	c.mu.Lock()
	c.users--
	c.mu.Unlock()
	c.closeIfFinished()
}

func (c *connection) idle() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.users == 0
}

func (c *connection) closeIfFinished() {
	if c.usable.Err() != nil && c.idle() {
		// The last release can come from inside gRPC, which closing waits for.
		go c.close()
	}
}
