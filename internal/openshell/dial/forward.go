package dial

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
)

const revokeTimeout = 5 * time.Second

// Forward shows a port that nothing listens on at the first Read.
func (c *client) Forward(ctx context.Context, ref openshell.Ref, port uint16) (openshell.Tunnel, error) {
	return c.openTunnel(ctx, ref, &commonpb.TcpRelayTarget{Host: "127.0.0.1", Port: uint32(port)})
}

func (c *client) SSH(ctx context.Context, ref openshell.Ref) (openshell.Tunnel, error) {
	return c.openTunnel(ctx, ref, nil)
}

// openTunnel takes a token for each tunnel, as one token admits only three at a time.
func (c *client) openTunnel(ctx context.Context, ref openshell.Ref, target *commonpb.TcpRelayTarget) (openshell.Tunnel, error) {
	token, err := c.calls.CreateTunnelToken(ctx, ref)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	end := sync.OnceFunc(func() {
		cancel()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), revokeTimeout)
		defer cancel()
		// A token that cannot be revoked has never left this process, and expires.
		_ = c.calls.RevokeTunnelToken(ctx, token)
	})
	context.AfterFunc(ctx, end)

	frames, err := c.calls.OpenTunnel(ctx, ref, target, token)
	if err != nil && !errors.Is(err, io.EOF) {
		end()
		return nil, err
	}
	return &tunnel{frames: frames, end: end}, nil
}

type tunnel struct {
	frames dialect.Frames
	end    func()
	unread []byte
}

func (t *tunnel) Read(p []byte) (n int, err error) {
	for len(t.unread) == 0 {
		if t.unread, err = t.frames.Receive(); err != nil {
			return 0, err
		}
	}
	n = copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

func (t *tunnel) Write(p []byte) (n int, err error) {
	for chunk := range slices.Chunk(p, maxChunk) {
		if err := t.frames.Transmit(bytes.Clone(chunk)); errors.Is(err, io.EOF) {
			return n, io.ErrClosedPipe
		} else if err != nil {
			return n, err
		}
		n += len(chunk)
	}
	return n, nil
}

func (t *tunnel) CloseWrite() error { return t.frames.CloseSend() }

func (t *tunnel) Close() error {
	t.end()
	return nil
}
