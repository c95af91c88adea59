// Package connection turns a Gateway resource into a live client: credentials, pooling and identity.
package connection

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"golang.org/x/oauth2"
	corev1 "k8s.io/api/core/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
)

// The keys of a credentials Secret, beside tls.crt and tls.key.
const (
	CAKey    = "ca.crt"
	TokenKey = "token"
)

// ErrInvalidSecret means that a credentials Secret cannot be used as it is.
var ErrInvalidSecret = errors.New("invalid credentials")

// Target is all that it takes to reach a gateway.
type Target struct {
	Endpoint, Workspace string
	// Credentials is the data of the credentials Secret, or nil when there is none.
	Credentials map[string][]byte
	// OIDC, unless nil, trades the client in Credentials for tokens.
	OIDC *v1alpha1.OIDC
}

// Config checks the credentials and returns what to dial. Its errors name keys, never values.
func (t Target) Config(now time.Time) (dial.Config, error) {
	config := dial.Config{Endpoint: strings.TrimSuffix(t.Endpoint, "/"), Workspace: t.Workspace}
	if t.Credentials == nil {
		return config, nil
	}
	// cert-manager leaves ca.crt empty for a public issuer.
	ca, cert, key := t.Credentials[CAKey], t.Credentials[corev1.TLSCertKey], t.Credentials[corev1.TLSPrivateKeyKey]
	hasCA, hasCert, hasKey := Text(ca) != "", Text(cert) != "", Text(key) != ""
	_, namesCA := t.Credentials[CAKey]
	token, hasToken := t.Credentials[TokenKey]
	if !namesCA && !hasCert && !hasKey && !hasToken && t.OIDC == nil {
		return config, fmt.Errorf("%w: add ca.crt, tls.crt with tls.key, or token; clientID and clientSecret need spec.external.oidc", ErrInvalidSecret)
	}

	config.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	if hasCA {
		config.TLS.RootCAs = x509.NewCertPool()
		if !config.TLS.RootCAs.AppendCertsFromPEM(withoutBOM(ca)) {
			return config, fmt.Errorf("%w: ca.crt must hold a PEM certificate", ErrInvalidSecret)
		}
	}
	if hasCert || hasKey {
		pair, err := tls.X509KeyPair(withoutBOM(cert), withoutBOM(key))
		if err != nil {
			return config, fmt.Errorf("%w: tls.crt and tls.key must hold a PEM certificate and its key", ErrInvalidSecret)
		}
		if err := checkClientCertificate(pair.Leaf, now); err != nil {
			return config, err
		}
		config.TLS.Certificates = []tls.Certificate{pair}
	}
	if t.OIDC != nil {
		var err error
		config.Token, err = tokens(t.OIDC, t.Credentials)
		return config, err
	}
	if hasToken {
		text := Text(token)
		if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
			return config, fmt.Errorf("%w: token must hold the bearer token alone, on one line", ErrInvalidSecret)
		}
		config.Token = oauth2.StaticTokenSource(&oauth2.Token{AccessToken: text})
	}
	return config, nil
}

// checkClientCertificate finds what a gateway would refuse with an alert that names no cause.
func checkClientCertificate(certificate *x509.Certificate, now time.Time) error {
	switch {
	case now.After(certificate.NotAfter):
		return fmt.Errorf("%w: tls.crt ended at %s", openshell.ErrCertificateExpired, certificate.NotAfter.UTC().Format(time.RFC3339))
	case now.Before(certificate.NotBefore):
		return fmt.Errorf("%w: tls.crt is not valid until %s; wait, or check the clock of its issuer", openshell.ErrCertificateExpired, certificate.NotBefore.UTC().Format(time.RFC3339))
	case certificate.Version < 3:
		return fmt.Errorf("%w: tls.crt is an X.509 version %d certificate, and OpenShell takes only version 3; issue it with an extension, such as extendedKeyUsage=clientAuth", ErrInvalidSecret, certificate.Version)
	default:
		return nil
	}
}

// Fingerprint changes whenever the target has to be dialled anew. fmt prints maps in key order.
func (t Target) Fingerprint() [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %q %#v", t.Endpoint, t.Workspace, t.Credentials, t.OIDC))
}

// Text returns a Secret's value without what editors and `echo` put around it.
func Text(value []byte) string { return strings.TrimSpace(string(withoutBOM(value))) }

func withoutBOM(value []byte) []byte { return []byte(strings.TrimPrefix(string(value), "\ufeff")) }
