package transport

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// DialTCP connects to host:port, through HTTPS_PROXY unless NO_PROXY says otherwise or the host is in the cluster.
func DialTCP(ctx context.Context, address string) (net.Conn, error) {
	proxy, err := httpproxy.FromEnvironment().ProxyFunc()(&url.URL{Scheme: "https", Host: address})
	if err != nil {
		return nil, err
	}
	if proxy == nil || inCluster(ctx, address) {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	conn, err := tunnel(ctx, proxy, address)
	if err != nil {
		return nil, fmt.Errorf("through HTTPS_PROXY %s: %s", proxy.Host, stable(err))
	}
	return conn, nil
}

func inCluster(ctx context.Context, address string) bool {
	host, _, _ := net.SplitHostPort(address)
	switch labels := strings.Split(strings.ToLower(strings.TrimSuffix(host, ".")), "."); {
	case net.ParseIP(host) != nil:
		return false
	// name.namespace looks like any other domain, so only the cluster's DNS can tell.
	case len(labels) == 2:
		_, err := net.DefaultResolver.LookupHost(ctx, host+".svc")
		return err == nil
	default:
		return len(labels) == 1 || labels[2] == "svc"
	}
}

func tunnel(ctx context.Context, proxy *url.URL, address string) (net.Conn, error) {
	dial, port := new(net.Dialer).DialContext, "80"
	if proxy.Scheme == "https" {
		dial, port = new(tls.Dialer).DialContext, "443"
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), port)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if password, _ := proxy.User.Password(); proxy.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	_ = request.Write(conn) // the read meets the same failure
	buffered := bufio.NewReader(conn)
	response, err := http.ReadResponse(buffered, request) //nolint:bodyclose // the body is the connection
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("it answered with status %d", response.StatusCode)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return bufferedConn{conn, buffered}, nil
}

// bufferedConn keeps what a gateway has sent right behind the proxy's answer.
type bufferedConn struct {
	net.Conn
	buffered *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.buffered.Read(p) }
