package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire"
)

// streamsBesideCalls can all stall without filling the connection's window.
const streamsBesideCalls = 4

// NewStream implements grpc.ClientConnInterface.
func (l *Link) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	s := &stream{link: l, method: path.Base(method), opened: time.Now()}
	if err := s.open(ctx, desc); err != nil {
		return nil, fmt.Errorf("%s: %w", s.method, err)
	}
	return s, nil
}

func (l *Link) connectForStreams() (*connection, error) {
	if l.usable.Err() != nil {
		return nil, errLost
	}
	conn, version, err := l.connect(l.usable)
	if errors.Is(err, context.Canceled) {
		return nil, errLost
	} else if err != nil {
		return nil, err
	}
	return conn, l.expectVersion(version)
}

type stream struct {
	grpc.ClientStream
	ctx      context.Context
	link     *Link
	conn     *connection
	method   string
	opened   time.Time
	answered bool
}

func (s *stream) open(ctx context.Context, desc *grpc.StreamDesc) (err error) {
	if s.ctx, err = s.link.login(ctx); err != nil {
		return err
	}
	release := sync.OnceFunc(func() { s.link.streams.release(s.conn) })
	if calls := s.link.calls; s.link.options.FewStreams && calls.acquire(streamsBesideCalls) {
		s.conn, release = calls, sync.OnceFunc(calls.release)
	} else if s.conn, err = s.link.streams.acquire(ctx); err != nil {
		return err
	}
	s.ClientStream, err = s.conn.channel.NewStream(s.ctx, desc, wire.Path(s.method), grpc.OnFinish(func(error) { release() }))
	if err != nil {
		err = s.conn.explain(ctx, err)
		release()
	}
	return err
}

func (s *stream) SendMsg(message any) error { return s.explain(s.ClientStream.SendMsg(message)) }

func (s *stream) RecvMsg(message any) error {
	err := s.ClientStream.RecvMsg(message)
	if !s.answered {
		s.answered = true
		code := status.Code(err)
		if errors.Is(err, io.EOF) {
			code = codes.OK
		}
		s.link.observe(s.method, code, s.opened)
	}
	return s.explain(err)
}

func (s *stream) explain(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return fmt.Errorf("%s: %w", s.method, s.conn.explain(s.ctx, err))
}
