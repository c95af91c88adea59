// Package transport carries gRPC calls to one run of one gateway. It sets deadlines, logs in, keeps streams
// apart from calls, and turns every failure into one of package openshell's errors.
package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"path"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
)

const (
	// CallTimeout bounds a call, and the wait for a watch's first event.
	CallTimeout = 30 * time.Second
	// A stop waits out the pod's grace period.
	stopTimeout    = 2 * time.Minute
	connectTimeout = 15 * time.Second
	probeTimeout   = 5 * time.Second
)

// Options are described by dial.Config.
type Options struct {
	Endpoint string
	TLS      *tls.Config
	Token    oauth2.TokenSource
	Dialer   func(ctx context.Context, address string) (net.Conn, error)
	Observe  func(method, code string, elapsed time.Duration)

	FewStreams bool
}

// Link is what the generated clients of both dialects call through.
type Link struct {
	options Options
	target  target
	version openshell.Version

	calls   *connection
	streams pool
	probing atomic.Bool

	// usable ends when no call or stream may start any more, and open when those under way must end too.
	usable, open  context.Context
	retire, close context.CancelFunc
}

var _ grpc.ClientConnInterface = (*Link)(nil)

// Open connects and asks for the gateway's version.
func Open(ctx context.Context, options Options) (*Link, error) {
	target, err := parseEndpoint(options.Endpoint)
	if err != nil {
		return nil, err
	}
	l := &Link{options: options, target: target}
	l.open, l.close = context.WithCancel(context.Background())
	l.usable, l.retire = context.WithCancel(l.open)
	l.streams.connect = l.connectForStreams

	var version string
	if l.calls, version, err = l.connect(ctx); err == nil {
		l.version, err = openshell.ParseVersion(version)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	context.AfterFunc(l.calls.usable, l.retire)
	return l, nil
}

// Version is what the gateway reported to Open.
func (l *Link) Version() openshell.Version { return l.version }

// Done closes when no further call can be made.
func (l *Link) Done() <-chan struct{} { return l.usable.Done() }

// Close ends every call and stream.
func (l *Link) Close() { l.close() }

// CheckVersion closes the Link if another release answers now.
func (l *Link) CheckVersion(ctx context.Context) error {
	var health commonpb.HealthResponse
	if err := l.Invoke(ctx, "Health", &commonpb.HealthRequest{}, &health); err != nil {
		return err
	}
	return l.expectVersion(health.GetVersion())
}

func (l *Link) expectVersion(reported string) error {
	if version, err := openshell.ParseVersion(reported); err == nil && version.String() == l.version.String() {
		return nil
	}
	l.Close()
	return fmt.Errorf("%w: its version changed from %s to %q", openshell.ErrUnreachable, l.version, reported)
}

// Invoke implements grpc.ClientConnInterface.
func (l *Link) Invoke(ctx context.Context, method string, request, reply any, _ ...grpc.CallOption) error {
	method = path.Base(method)
	if l.usable.Err() != nil || !l.calls.acquire(unlimited) {
		return fmt.Errorf("%s: %w", method, errLost)
	}
	defer l.calls.release()

	timeout := CallTimeout
	if method == "StopSandbox" {
		timeout = stopTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	ctx, err := l.login(ctx)
	if err == nil {
		err = l.invoke(ctx, l.calls, method, request, reply)
	}
	if errors.Is(err, errTimeout) {
		go l.probe()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	return nil
}

func (l *Link) invoke(ctx context.Context, conn *connection, method string, request, reply any) error {
	start := time.Now()
	err := conn.channel.Invoke(ctx, wire.Path(method), request, reply)
	l.observe(method, status.Code(err), start)
	return conn.explain(ctx, err)
}

// probe tells a slow call from a gateway that has hung but still answers pings, as its proxy would.
func (l *Link) probe() {
	if !l.probing.CompareAndSwap(false, true) {
		return
	}
	defer l.probing.Store(false)
	ctx, cancel := context.WithTimeout(l.open, probeTimeout)
	defer cancel()
	// Health needs no token, unless a proxy wants one, and a slow issuer is not a dead gateway.
	err := l.invoke(ctx, l.calls, "Health", &commonpb.HealthRequest{}, &commonpb.HealthResponse{})
	if errors.Is(err, openshell.ErrUnreachable) {
		l.Close()
	}
}

func (l *Link) observe(method string, code codes.Code, start time.Time) {
	if l.options.Observe != nil {
		l.options.Observe(method, code.String(), time.Since(start))
	}
}
