package accessclient

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	channel "k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
)

// errNoWebSocket means that SPDY may get through where a WebSocket did not. Nothing has been run.
var errNoWebSocket = errors.New("the connection was not upgraded to a WebSocket")

// overWebSocket speaks v5.channel.k8s.io. client-go's executor would end a command whose output waits a minute to be read.
func (c *Client) overWebSocket(ctx context.Context, options protocol.Options, streams remotecommand.StreamOptions) (int, error) {
	options.Confirm = true
	conn, err := c.dialWebSocket(ctx, options)
	if err != nil {
		return 0, NotEntered{err}
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	socket := &webSocket{conn: conn}
	if err := socket.send([]byte{channel.StreamErr, 0}); err != nil {
		return 0, broken(ctx, err)
	}
	go socket.ping(ctx)
	if streams.Stdin != nil {
		go socket.input(streams.Stdin)
	}
	if streams.Tty {
		go socket.resizes(streams.TerminalSizeQueue)
	}
	return socket.receive(ctx, streams)
}

func (c *Client) dialWebSocket(ctx context.Context, options protocol.Options) (*websocket.Conn, error) {
	base, err := c.upgradeTransport()
	if err != nil {
		return nil, err
	}
	dialer := &webSocketDialer{Dialer: websocket.Dialer{
		NetDialContext: base.DialContext, Proxy: base.Proxy, TLSClientConfig: base.TLSClientConfig,
		Subprotocols: []string{channel.StreamProtocolV5Name}, WriteBufferSize: 64 << 10,
	}}
	transport, err := rest.HTTPWrappersForConfig(c.config, dialer)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url(protocol.Exec, options).String(), nil)
	if err != nil {
		return nil, err
	}
	_, err = c.send(transport, request, protocol.Exec) //nolint:bodyclose // the body of a handshake is in memory
	// The API server wants the right to get for a WebSocket. An answer of no known kind may be a proxy's.
	refusal, refused := errors.AsType[*protocol.Error](err)
	if err == nil && dialer.conn == nil || refused && (refusal.Kind == nil || errors.Is(refusal, protocol.ErrDenied)) {
		return nil, errNoWebSocket
	}
	return dialer.conn, err
}

// webSocketDialer is a RoundTripper, so that client-go can add the login.
type webSocketDialer struct {
	websocket.Dialer
	conn *websocket.Conn
}

func (d *webSocketDialer) RoundTrip(request *http.Request) (response *http.Response, err error) {
	d.conn, response, err = d.DialContext(request.Context(), strings.Replace(request.URL.String(), "http", "ws", 1), request.Header)
	if errors.Is(err, websocket.ErrBadHandshake) {
		return response, nil
	}
	return response, err
}

// webSocket carries one command. The first byte of a message is its channel. A failure to send is left to receive to report.
type webSocket struct {
	conn    *websocket.Conn
	sending sync.Mutex
}

func (s *webSocket) send(message []byte) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	return s.conn.WriteMessage(websocket.BinaryMessage, message)
}

func (s *webSocket) ping(ctx context.Context) {
	for ticks := time.Tick(pingPeriod); ; {
		select {
		case <-ticks:
			_ = s.conn.WriteControl(websocket.PingMessage, nil, time.Time{})
		case <-ctx.Done():
			return
		}
	}
}

func (s *webSocket) input(stdin io.Reader) {
	if _, err := io.Copy(channelWriter{s, channel.StreamStdIn}, stdin); err == nil {
		_ = s.send([]byte{channel.StreamClose, channel.StreamStdIn})
	}
}

func (s *webSocket) resizes(sizes remotecommand.TerminalSizeQueue) {
	for size := sizes.Next(); size != nil; size = sizes.Next() {
		_ = json.NewEncoder(channelWriter{s, channel.StreamResize}).Encode(size)
	}
}

func (s *webSocket) receive(ctx context.Context, streams remotecommand.StreamOptions) (int, error) {
	heard := func(string) error {
		if !streams.Tty {
			return nil
		}
		return s.conn.SetReadDeadline(time.Now().Add(terminalSilence))
	}
	s.conn.SetPongHandler(heard)
	for {
		_ = heard("") // the read meets the same failure
		_, message, err := s.conn.ReadMessage()
		switch {
		case err != nil:
		case len(message) < 2:
		case message[0] == channel.StreamStdOut:
			_, err = streams.Stdout.Write(message[1:])
		case message[0] == channel.StreamStdErr && !streams.Tty:
			_, err = streams.Stderr.Write(message[1:])
		case message[0] == channel.StreamErr:
			return exitCode(message[1:])
		}
		if err != nil {
			return 0, broken(ctx, err)
		}
	}
}

func exitCode(message []byte) (int, error) {
	var status metav1.Status
	switch err := json.Unmarshal(message, &status); {
	case err != nil, status.Status == metav1.StatusSuccess:
		return 0, err
	case status.Reason == channel.NonZeroExitCodeReason && status.Details != nil && len(status.Details.Causes) > 0:
		return strconv.Atoi(status.Details.Causes[0].Message)
	default:
		return 0, protocol.FromStream(status.Message)
	}
}

type channelWriter struct {
	socket  *webSocket
	channel byte
}

func (w channelWriter) Write(data []byte) (int, error) {
	return len(data), w.socket.send(append([]byte{w.channel}, data...))
}
