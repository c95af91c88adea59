// Package dial connects to a gateway of either generation, and holds all that a Client does alike for both.
package dial

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"

	"golang.org/x/oauth2"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/transport"
	v00 "github.com/openshell-operator/openshell-operator/internal/openshell/v00"
	v01 "github.com/openshell-operator/openshell-operator/internal/openshell/v01"
)

// Config says where a gateway is and how to log in.
type Config struct {
	// Endpoint is https://host[:port] or http://host[:port].
	Endpoint string
	// Workspace need not exist yet. Empty means "default".
	Workspace string
	// TLS is for an https Endpoint. Nil trusts the system's roots.
	TLS *tls.Config
	// Token, unless nil, is asked on each call. Its errors stay visible to errors.As.
	Token oauth2.TokenSource
	// Dialer, unless nil, replaces TCP. Its context bounds the dial only.
	Dialer func(ctx context.Context, address string) (net.Conn, error)
	// Observe, unless nil, hears of each call with its gRPC code. A stream counts until its first answer.
	Observe func(method, code string, elapsed time.Duration)
	// FewStreams lets the first streams share the connection of the calls, which spares a short program a second handshake.
	FewStreams bool
}

// Dial connects, picks the dialect and checks the login. The context bounds only that.
func Dial(ctx context.Context, config Config) (openshell.Client, error) {
	link, err := transport.Open(ctx, transport.Options{
		Endpoint: config.Endpoint, TLS: config.TLS, Token: config.Token, Dialer: config.Dialer, Observe: config.Observe, FewStreams: config.FewStreams,
	})
	if err != nil {
		return nil, err
	}
	speak := v01.New
	if link.Version().Dialect() == openshell.Dialect00 {
		speak = v00.New
	}
	c := &client{link: link, workspace: cmp.Or(config.Workspace, "default")}
	c.calls = speak(link, c.workspace)

	// Health takes anyone, so it takes a second call to find a refused login.
	_, err = c.identify(ctx)
	if err != nil && !errors.Is(err, openshell.ErrNotFound) && !errors.Is(err, openshell.ErrForbidden) {
		link.Close()
		return nil, err
	}
	return c, nil
}
