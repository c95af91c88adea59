package connection

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// The keys of a credentials Secret that log in with OIDC.
const (
	ClientIDKey     = "clientID"
	ClientSecretKey = "clientSecret"
	IssuerCAKey     = "oidc-ca.crt"
)

const (
	issuerTimeout = 10 * time.Second
	// assumedLifetime is for a token that comes without one, which would otherwise never be renewed.
	assumedLifetime = time.Minute
)

// issuer gets tokens with the client credentials grant.
type issuer struct {
	url   string
	http  *http.Client
	grant clientcredentials.Config
}

// CheckLogin says what a Secret lacks for a login with OIDC. It makes no request.
func CheckLogin(login *v1alpha1.OIDC, credentials map[string][]byte) error {
	_, err := tokens(login, credentials)
	return err
}

// tokens returns a source that renews its token shortly before it ends. It makes no request until it is asked.
func tokens(login *v1alpha1.OIDC, credentials map[string][]byte) (oauth2.TokenSource, error) {
	grant := clientcredentials.Config{ClientID: Text(credentials[ClientIDKey]), ClientSecret: Text(credentials[ClientSecretKey]), Scopes: login.Scopes}
	if grant.ClientID == "" || grant.ClientSecret == "" {
		return nil, fmt.Errorf("%w: oidc needs the keys clientID and clientSecret", ErrInvalidSecret)
	}
	if login.Audience != "" {
		grant.EndpointParams = url.Values{"audience": {login.Audience}}
	}
	trust := &tls.Config{MinVersion: tls.VersionTLS12}
	if ca := credentials[IssuerCAKey]; Text(ca) != "" {
		trust.RootCAs = x509.NewCertPool()
		if !trust.RootCAs.AppendCertsFromPEM(withoutBOM(ca)) {
			return nil, fmt.Errorf("%w: oidc-ca.crt must hold a PEM certificate", ErrInvalidSecret)
		}
	}
	return oauth2.ReuseTokenSource(nil, &issuer{url: login.Issuer, grant: grant, http: &http.Client{
		Timeout:   issuerTimeout,
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: trust, DisableKeepAlives: true},
		// A redirect could carry the client's secret to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}), nil
}

// Token implements oauth2.TokenSource. Its caller keeps calls apart.
func (i *issuer) Token() (*oauth2.Token, error) {
	if i.grant.TokenURL == "" {
		if err := i.discover(); err != nil {
			return nil, err
		}
	}
	token, err := i.grant.Token(context.WithValue(context.Background(), oauth2.HTTPClient, i.http))
	if err == nil && token.Expiry.IsZero() {
		token.Expiry = time.Now().Add(assumedLifetime)
	}
	return token, err
}

func (i *issuer) discover() error {
	base := strings.TrimSuffix(i.url, "/")
	response, err := i.http.Get(base + "/.well-known/openid-configuration")
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("%w: the certificate of %s is not trusted, so its CA belongs in oidc-ca.crt", openshell.ErrUnauthenticated, base)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests {
		return &oauth2.RetrieveError{Response: response}
	}

	var document struct {
		Issuer        string `json:"issuer"`
		TokenEndpoint string `json:"token_endpoint"`
	}
	switch err := json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&document); {
	case err != nil || response.StatusCode != http.StatusOK:
		return fmt.Errorf("%w: oidc.issuer %s serves no discovery document (HTTP %d)", openshell.ErrUnauthenticated, base, response.StatusCode)
	case strings.TrimSuffix(document.Issuer, "/") != base:
		return fmt.Errorf("%w: oidc.issuer is %s, but the provider calls itself %q", openshell.ErrUnauthenticated, base, document.Issuer)
	case !strings.HasPrefix(document.TokenEndpoint, "https://"):
		return fmt.Errorf("%w: oidc.issuer %s names no https:// token endpoint", openshell.ErrUnauthenticated, base)
	}
	i.grant.TokenURL = document.TokenEndpoint
	return nil
}
