// Package cliconfig writes a gateway's entry in the configuration of OpenShell's own CLI.
package cliconfig

import (
	"bytes"
	"encoding/json"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/plugin/connect"
)

const (
	metadataFile = "metadata.json"
	tokenFile    = "oidc_token.json"
	tlsDirectory = "mtls/"
)

var tlsKeys = []string{connection.CAKey, corev1.TLSCertKey, corev1.TLSPrivateKeyKey}

// Entry is one gateway, as the CLI needs to know it.
type Entry struct {
	Name string
	// Source identifies the cluster and the Gateway, and so tells this entry from another of the same name.
	Source   string
	Endpoint *url.URL
	// Credentials may hold anything. Only certificates and a token are written, never an OIDC client's secret.
	Credentials map[string][]byte
	OIDC        *v1alpha1.OIDC
}

// metadata is the CLI's format. It ignores Source, and drops it if it rewrites the entry, which is then no longer ours.
type metadata struct {
	Name     string `json:"name"`
	Endpoint string `json:"gateway_endpoint"`
	Remote   bool   `json:"is_remote"`
	Port     int    `json:"gateway_port"`
	AuthMode string `json:"auth_mode"`
	Issuer   string `json:"oidc_issuer,omitempty"`
	Audience string `json:"oidc_audience,omitempty"`
	Scopes   string `json:"oidc_scopes,omitempty"`
	Source   string `json:"openshell_operator_source"`
}

// token is the only form in which the CLI sends a plain bearer token. With no expiry, it never asks an issuer.
type token struct {
	AccessToken string `json:"access_token"`
	Issuer      string `json:"issuer"`
	ClientID    string `json:"client_id"`
}

// NeedsLogin reports whether the person still has to get a token through the CLI.
func (e Entry) NeedsLogin() bool { return e.OIDC != nil && e.Credentials[connection.TokenKey] == nil }

// files returns each file that the entry stands for. A nil content means that the file must not exist.
func (e Entry) files() (map[string][]byte, error) {
	files := map[string][]byte{}
	complete := true
	for _, key := range tlsKeys {
		files[tlsDirectory+key] = bytes.TrimPrefix(e.Credentials[key], []byte("\ufeff"))
		complete = complete && e.Credentials[key] != nil
	}

	host, port, _ := net.SplitHostPort(connect.Address(e.Endpoint))
	m := metadata{Name: e.Name, Endpoint: strings.TrimSuffix(e.Endpoint.String(), "/"), Source: e.Source}
	m.Remote = host != "localhost" && !net.ParseIP(host).IsLoopback()
	m.Port, _ = strconv.Atoi(port)
	if e.OIDC != nil {
		m.Issuer, m.Audience, m.Scopes = e.OIDC.Issuer, e.OIDC.Audience, strings.Join(e.OIDC.Scopes, " ")
	}

	var err error
	switch bearer := e.Credentials[connection.TokenKey]; {
	case e.NeedsLogin():
		// A token from an earlier login is the person's, and stays.
		m.AuthMode = "oidc"
	case bearer != nil:
		m.AuthMode = "oidc"
		files[tokenFile], err = json.Marshal(token{AccessToken: connection.Text(bearer), Issuer: m.Issuer})
	case e.Endpoint.Scheme == "http":
		m.AuthMode, files[tokenFile] = "plaintext", nil
	case complete:
		m.AuthMode, files[tokenFile] = "mtls", nil
	default:
		err = errors.New("over https the openshell CLI needs a token, or else all of ca.crt, tls.crt and tls.key; add them to the Gateway's Secret")
	}
	if err == nil {
		files[metadataFile], err = json.MarshalIndent(m, "", "  ")
	}
	return files, err
}
