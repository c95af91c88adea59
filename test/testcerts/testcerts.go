// Package testcerts makes throwaway certificate authorities and certificates. Nothing here can fail on a working
// machine, so it panics rather than return errors.
package testcerts

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// Pair is a certificate and its key, in PEM.
type Pair struct{ Cert, Key []byte }

// CA is a certificate authority.
type CA struct {
	// Cert is in PEM.
	Cert []byte

	parsed   *x509.Certificate
	key      *ecdsa.PrivateKey
	notAfter time.Time
}

const year = 365 * 24 * time.Hour

// NewCA makes an authority that no other trusts.
func NewCA() *CA {
	key := newKey()
	now := time.Now()
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "test CA " + rand.Text()},
		NotBefore:             now.Add(-year),
		NotAfter:              now.Add(year),
		KeyUsage:              x509.KeyUsageCertSign,
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	return &CA{Cert: encode("CERTIFICATE", der), parsed: must(x509.ParseCertificate(der)), key: key, notAfter: template.NotAfter}
}

// Expired returns the same authority, issuing certificates that ran out an hour ago.
func (ca *CA) Expired() *CA {
	expired := *ca
	expired.notAfter = time.Now().Add(-time.Hour)
	return &expired
}

// Server issues a server certificate for the given names and addresses, or else for loopback.
func (ca *CA) Server(hosts ...string) Pair {
	if len(hosts) == 0 {
		hosts = []string{"localhost", "127.0.0.1", "::1"}
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "test server"},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return ca.issue(template)
}

// Client issues a client certificate.
func (ca *CA) Client() Pair {
	return ca.issue(&x509.Certificate{
		Subject:     pkix.Name{CommonName: "test client"},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	})
}

func (ca *CA) issue(template *x509.Certificate) Pair {
	key := newKey()
	template.NotBefore, template.NotAfter = ca.parsed.NotBefore, ca.notAfter
	template.KeyUsage = x509.KeyUsageDigitalSignature
	return Pair{
		Cert: encode("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, ca.parsed, key.Public(), ca.key))),
		Key:  encode("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key))),
	}
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func encode(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
