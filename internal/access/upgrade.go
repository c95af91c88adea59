package access

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"k8s.io/streaming/pkg/httpstream"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

const (
	// idleTimeout is the kubelet's.
	idleTimeout   = 4 * time.Hour
	streamTimeout = 30 * time.Second
	// lastWords is how long a session that has been cut has to say why. A stalled client would hold it for ever.
	lastWords = 2 * time.Second
)

func requireUpgrade(r request) error {
	if !httpstream.IsUpgradeRequest(r.Request) {
		return protocol.Errorf(openshell.ErrInvalid, "this subresource needs an upgrade to SPDY or a WebSocket")
	}
	return nil
}

// tiedWriter ties an upgraded connection to a session: the end of either ends the other. The streaming libraries tell
// nobody that a client has gone.
type tiedWriter struct {
	http.ResponseWriter
	session *session
	// silence, unless zero, is how long the client may go without sending anything.
	silence time.Duration
}

func (w tiedWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	raw, buffered, err := http.NewResponseController(w.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	context.AfterFunc(w.session.ctx, func() { time.AfterFunc(lastWords, func() { raw.Close() }) })
	conn := &tiedConn{Conn: raw, reader: buffered.Reader, cut: w.session.cut, silence: w.silence}
	return conn, bufio.NewReadWriter(bufio.NewReaderSize(conn, 16), buffered.Writer), nil
}

type tiedConn struct {
	net.Conn
	reader  io.Reader
	cut     context.CancelCauseFunc
	silence time.Duration
}

func (c *tiedConn) Read(p []byte) (int, error) {
	if c.silence > 0 {
		_ = c.SetReadDeadline(time.Now().Add(c.silence)) // the read meets the same failure
	}
	n, err := c.reader.Read(p)
	if err != nil {
		c.cut(err)
	}
	return n, err
}

func (c *tiedConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	if err != nil {
		c.cut(err)
	}
	return n, err
}

func (c *tiedConn) Close() error {
	c.cut(net.ErrClosed)
	return c.Conn.Close()
}
