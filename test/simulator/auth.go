package simulator

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
)

// TLS holds a gateway's certificates, in PEM.
type TLS struct {
	Cert, Key []byte
	// ClientCA makes callers show a certificate, unless they log in with a token. Without one, 0.0.x ends the
	// handshake and 0.1.x answers UNAUTHENTICATED.
	ClientCA []byte
}

func (t *TLS) check() error {
	if t == nil {
		return nil
	}
	_, err := t.config()
	return err
}

func (t *TLS) config() (*tls.Config, error) {
	certificate, err := tls.X509KeyPair(t.Cert, t.Key)
	if err != nil {
		return nil, fmt.Errorf("reading the server certificate: %w", err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}}
	if t.ClientCA != nil {
		config.ClientAuth, config.ClientCAs = tls.VerifyClientCertIfGiven, x509.NewCertPool()
		if !config.ClientCAs.AppendCertsFromPEM(t.ClientCA) {
			return nil, errors.New("the client CA holds no PEM certificate")
		}
	}
	return config, nil
}

func (o Options) wantsToken() bool { return o.Token != "" || o.CheckToken != nil }

func (o Options) wantsCertificate() bool {
	return o.TLS != nil && o.TLS.ClientCA != nil && !o.wantsToken()
}

var plain = insecure.NewCredentials()

// handshaker reads the options anew for each connection.
type handshaker struct {
	credentials.TransportCredentials
	server *server
}

func (h handshaker) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	options := h.server.gateway.currentOptions()
	if options.TLS == nil {
		return plain.ServerHandshake(conn)
	}
	config, err := options.TLS.config()
	if err != nil {
		return nil, nil, err
	}
	if h.server.release.legacy && options.wantsCertificate() {
		config.ClientAuth = tls.RequireAndVerifyClientCert
	}
	config.NextProtos = []string{"h2"}
	secured := tls.Server(conn, config)
	if err := secured.Handshake(); err != nil {
		// Closing over unread bytes resets the connection, which can overtake the alert that says what was wrong.
		_ = conn.SetReadDeadline(time.Now().Add(200 * time.Millisecond))
		_, _ = io.Copy(io.Discard, conn)
		return nil, nil, err
	}
	return secured, credentials.TLSInfo{State: secured.ConnectionState()}, nil
}

func authenticate(ctx context.Context, options Options) error {
	if options.wantsCertificate() && !hasCertificate(ctx) {
		return status.Error(codes.Unauthenticated, "missing client certificate")
	}
	if !options.wantsToken() {
		return nil
	}
	token, found := strings.CutPrefix(strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), ","), "Bearer ")
	if !found {
		return status.Error(codes.Unauthenticated, "missing authorization header")
	}
	refusal := status.Error(codes.Unauthenticated, "invalid token")
	if options.CheckToken == nil {
		if token != options.Token {
			return refusal
		}
		return nil
	}
	err := options.CheckToken(token)
	if _, isStatus := status.FromError(err); isStatus {
		return err
	}
	return refusal
}

func hasCertificate(ctx context.Context) bool {
	caller, ok := peer.FromContext(ctx)
	if !ok {
		return false
	}
	info, ok := caller.AuthInfo.(credentials.TLSInfo)
	return ok && len(info.State.VerifiedChains) > 0
}
