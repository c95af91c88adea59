package transport

import (
	"context"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc/credentials"
)

// witness keeps the first error of a connection, of which gRPC passes on only the text.
type witness struct {
	credentials.TransportCredentials

	once   sync.Once
	failed chan struct{}
	err    error
}

func newWitness(security credentials.TransportCredentials) *witness {
	return &witness{TransportCredentials: security, failed: make(chan struct{})}
}

func (w *witness) Clone() credentials.TransportCredentials { return w }

func (w *witness) ClientHandshake(ctx context.Context, authority string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := w.TransportCredentials.ClientHandshake(ctx, authority, raw)
	if err != nil {
		w.record(err)
		return nil, nil, err
	}
	return witnessedConn{conn, w}, info, nil
}

func (w *witness) record(err error) {
	w.once.Do(func() {
		w.err = err
		close(w.failed)
	})
}

// failure is nil while the connection is sound.
func (w *witness) failure() error {
	select {
	case <-w.failed:
		return w.err
	default:
		return nil
	}
}

type witnessedConn struct {
	net.Conn
	witness *witness
}

func (c witnessedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err != nil {
		c.witness.record(err)
	}
	return n, err
}

// Write lets the reader fail first. Under TLS 1.3 a server refuses our certificate only after the handshake, so
// a write can meet a broken pipe while the alert that says why is still unread.
func (c witnessedConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	if err != nil {
		select {
		case <-c.witness.failed:
		case <-time.After(time.Second):
			c.witness.record(err)
		}
	}
	return n, err
}

func (c witnessedConn) Close() error {
	c.witness.record(net.ErrClosed)
	return c.Conn.Close()
}
