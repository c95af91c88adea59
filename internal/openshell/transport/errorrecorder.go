package transport

import (
	"context"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc/credentials"
)

// errorRecorder keeps the first error of a connection, of which gRPC passes on only the text.
type errorRecorder struct {
	credentials.TransportCredentials

	once   sync.Once
	failed chan struct{}
	err    error
}

func newErrorRecorder(security credentials.TransportCredentials) *errorRecorder {
	return &errorRecorder{TransportCredentials: security, failed: make(chan struct{})}
}

func (r *errorRecorder) Clone() credentials.TransportCredentials { return r }

func (r *errorRecorder) ClientHandshake(ctx context.Context, authority string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := r.TransportCredentials.ClientHandshake(ctx, authority, raw)
	if err != nil {
		r.record(err)
		return nil, nil, err
	}
	return recordedConn{conn, r}, info, nil
}

func (r *errorRecorder) record(err error) {
	r.once.Do(func() {
		r.err = err
		close(r.failed)
	})
}

// failure is nil while the connection is sound.
func (r *errorRecorder) failure() error {
	select {
	case <-r.failed:
		return r.err
	default:
		return nil
	}
}

type recordedConn struct {
	net.Conn
	recorder *errorRecorder
}

func (c recordedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err != nil {
		c.recorder.record(err)
	}
	return n, err
}

// Write lets the reader fail first. Under TLS 1.3 a server refuses our certificate only after the handshake, so
// a write can meet a broken pipe while the alert that says why is still unread.
func (c recordedConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	if err != nil {
		select {
		case <-c.recorder.failed:
		case <-time.After(time.Second):
			c.recorder.record(err)
		}
	}
	return n, err
}

func (c recordedConn) Close() error {
	c.recorder.record(net.ErrClosed)
	return c.Conn.Close()
}
