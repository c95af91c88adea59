package access

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	channel "k8s.io/apimachinery/pkg/util/remotecommand"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	"k8s.io/streaming/pkg/httpstream/wsstream"
	utilexec "k8s.io/utils/exec"
)

// serveWebSocket serves v5.channel.k8s.io, which cri-streaming lacks. It is the first WebSocket protocol whose input can end.
func (e execution) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	o, ctx := e.options, e.session.ctx
	conn := wsstream.NewConn(map[string]wsstream.ChannelProtocolConfig{channel.StreamProtocolV5Name: {Binary: true, Channels: []wsstream.ChannelType{
		channel.StreamStdIn: wsstream.ReadChannel, channel.StreamStdOut: wsstream.WriteChannel, channel.StreamStdErr: wsstream.WriteChannel,
		channel.StreamErr: wsstream.ReadWriteChannel, channel.StreamResize: wsstream.ReadChannel,
	}}})
	// The library logs an error for each client that leaves, and for each message on a closed channel.
	_, streams, err := conn.Open(w, r.WithContext(logr.NewContext(ctx, logr.Discard())))
	if err != nil {
		return // it has answered
	}
	defer conn.Close()
	stdin, status, resize := streams[channel.StreamStdIn], streams[channel.StreamErr], streams[channel.StreamResize]
	if o.Confirm && !e.confirmed(status) {
		return
	}
	// A message that nobody reads would hold up the connection. Closing a channel drops them, and leaves it open for writing.
	if status.Close(); !o.Stdin {
		stdin.Close()
	}
	if !o.TTY {
		resize.Close()
	}
	err = e.ExecInContainer(ctx, "", "", "", o.Command, stdin, streams[channel.StreamStdOut], streams[channel.StreamStdErr], o.TTY, decodeSizes(ctx, resize), 0)
	stdin.Close()
	resize.Close()
	if json.NewEncoder(status).Encode(exitStatus(err)) == nil && o.Confirm {
		<-ctx.Done()
	}
}

func (e execution) confirmed(status io.ReadCloser) bool {
	timeout := time.AfterFunc(streamTimeout, func() { e.session.cut(context.DeadlineExceeded) })
	defer timeout.Stop()
	defer context.AfterFunc(e.session.ctx, func() { status.Close() })()
	_, err := io.ReadFull(status, make([]byte, 1))
	return err == nil
}

func decodeSizes(ctx context.Context, stream io.Reader) <-chan remotecommand.TerminalSize {
	decoded := make(chan remotecommand.TerminalSize)
	go func() {
		defer close(decoded)
		var size remotecommand.TerminalSize
		for decoder := json.NewDecoder(stream); decoder.Decode(&size) == nil; {
			select {
			case decoded <- size:
			case <-ctx.Done():
			}
		}
	}()
	return decoded
}

func exitStatus(err error) metav1.Status {
	if err == nil {
		return metav1.Status{Status: metav1.StatusSuccess}
	}
	status := metav1.Status{Status: metav1.StatusFailure, Message: err.Error()}
	if exit, exited := errors.AsType[utilexec.CodeExitError](err); exited {
		status.Reason = channel.NonZeroExitCodeReason
		status.Details = &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: channel.ExitCodeCauseType, Message: strconv.Itoa(exit.Code)}}}
	}
	return status
}
