// Package accessclient reaches one sandbox through the access API, with the person's own Kubernetes login.
package accessclient

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// ErrUnavailable means that the API server has no replica of the access API to pass a request to. Nothing has been run.
var ErrUnavailable = protocol.Errorf(openshell.ErrUnreachable, "the access API is not available")

// NotEntered is the error of a command that failed before its connection was upgraded. Nothing has been run or read.
type NotEntered struct{ error }

func (e NotEntered) Unwrap() error { return e.error }

// While one replica makes way for another, a request can go to the wrong one.
const (
	retries       = 8
	retryInterval = 250 * time.Millisecond
)

const (
	pingPeriod = 5 * time.Second
	// terminalSilence is how long a terminal waits for an answer to its pings before it takes the network for lost.
	terminalSilence = 30 * time.Second
)

// Client speaks for one Sandbox. The Ref that its methods take only guards against reaching a later sandbox.
type Client struct {
	config  *rest.Config
	http    *http.Client
	server  *url.URL
	sandbox types.NamespacedName
	// purpose is the right with which it asks for the sandbox's state.
	purpose protocol.Subresource
}

// New makes no request.
func New(config *rest.Config, sandbox types.NamespacedName, purpose protocol.Subresource) (*Client, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	httpClient, err := rest.HTTPClientFor(config)
	return &Client{config: config, http: httpClient, server: server, sandbox: sandbox, purpose: purpose}, err
}

// Installed reports whether the cluster has the access API, even if that is down.
func (c *Client) Installed(ctx context.Context) (bool, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.server.JoinPath(protocol.Root).String(), nil)
	if err != nil {
		return false, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return false, fmt.Errorf("looking for the access API: %w", err)
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK || response.StatusCode >= http.StatusInternalServerError, nil
}

// GetSandbox returns the little that the access API tells of the sandbox.
func (c *Client) GetSandbox(ctx context.Context, _ string) (*openshell.Sandbox, error) {
	body, err := c.request(ctx, c.purpose, protocol.Options{DryRun: true})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	var state protocol.State
	if err := json.NewDecoder(body).Decode(&state); err != nil {
		return nil, broken(ctx, err)
	}
	return &openshell.Sandbox{Ref: openshell.Ref{Name: state.Name, ID: state.ID}, Phase: state.Phase, InstanceID: state.Instance, Annotations: state.Annotations}, nil
}

// KeepAwake sets the annotation keep-awake-until.
func (c *Client) KeepAwake(ctx context.Context, until time.Time) error {
	body, err := c.request(ctx, c.purpose, protocol.Options{KeepAwakeUntil: until.UTC().Format(time.RFC3339)})
	if err != nil {
		return err
	}
	return body.Close()
}

func (c *Client) url(subresource protocol.Subresource, options protocol.Options) *url.URL {
	address := c.server.JoinPath(subresource.Path(c.sandbox.Namespace, c.sandbox.Name))
	address.RawQuery = options.Query()
	return address
}

func (c *Client) request(ctx context.Context, subresource protocol.Subresource, options protocol.Options) (io.ReadCloser, error) {
	method := http.MethodPost
	if subresource == protocol.Log {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, c.url(subresource, options).String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := c.send(c.http.Transport, request, subresource)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

// upgradeTransport is for one connection that is upgraded, which HTTP/2 cannot do. It has no login yet but a certificate.
func (c *Client) upgradeTransport() (*http.Transport, error) {
	trust, err := rest.TLSConfigFor(c.config)
	if err != nil {
		return nil, err
	}
	trust = cmp.Or(trust, &tls.Config{MinVersion: tls.VersionTLS12})
	trust.NextProtos = []string{"http/1.1"}
	transport := &http.Transport{TLSClientConfig: trust, Proxy: http.ProxyFromEnvironment, DialContext: c.config.Dial, MaxIdleConnsPerHost: -1}
	if c.config.Proxy != nil {
		transport.Proxy = c.config.Proxy
	}
	return transport, nil
}

// send turns a refusal into an error, and tries again while nothing can have been run.
func (c *Client) send(transport http.RoundTripper, request *http.Request, subresource protocol.Subresource) (*http.Response, error) {
	for try := 0; ; try++ {
		response, err := (&http.Client{Transport: transport}).Do(request)
		if err != nil {
			return nil, broken(request.Context(), errors.Unwrap(err))
		}
		if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusSwitchingProtocols {
			return response, nil
		}
		if err = c.refusal(response, subresource); !errors.Is(err, ErrUnavailable) || try == retries {
			return nil, err
		}
		select {
		case <-time.After(retryInterval):
		case <-request.Context().Done():
		}
	}
}

func (c *Client) refusal(response *http.Response, subresource protocol.Subresource) error {
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status code alone will do
	status := metav1.Status{Message: strings.TrimSpace(response.Status + " " + string(text))}
	_ = json.Unmarshal(text, &status) // a proxy's answer is plain text
	switch response.StatusCode {
	case http.StatusForbidden:
		return protocol.Errorf(protocol.ErrDenied, "%s", subresource.Missing(c.sandbox.Namespace, c.sandbox.Name))
	case http.StatusUnauthorized:
		return fmt.Errorf("your login was refused: %s", status.Message)
	case http.StatusServiceUnavailable:
		return ErrUnavailable
	default:
		return protocol.FromStatus(status.Reason, status.Message)
	}
}

func broken(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return &protocol.Error{Kind: openshell.ErrUnreachable, Message: fmt.Sprintf("no connection to the access API: %v", err)}
}
