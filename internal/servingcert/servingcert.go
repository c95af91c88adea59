// Package servingcert makes, renews and serves the certificate with which a program answers the API server.
package servingcert

import (
	"context"
	"crypto/tls"
	"time"

	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// mountPath is where a Deployment mounts the Secret. The rotator gives up unless it appears there.
const mountPath = "/etc/webhook"

// Getter is tls.Config.GetCertificate.
type Getter = func(*tls.ClientHelloInfo) (*tls.Certificate, error)

// Add keeps a certificate for a Service in the Secret of the same name, and puts its CA in the object that calls it.
func Add(mgr manager.Manager, service types.NamespacedName, caller rotator.WebhookInfo) (Getter, error) {
	return fromSecret(mgr.GetAPIReader(), service), rotator.AddRotator(mgr, &rotator.CertRotator{
		SecretKey: service, CertDir: mountPath, CAName: "openshell-operator", DNSName: service.Name + "." + service.Namespace + ".svc",
		Webhooks: []rotator.WebhookInfo{caller}, IsReady: make(chan struct{}), RequireLeaderElection: true,
	})
}

// fromSecret reads the Secret itself, because its mount lags by a minute or more.
func fromSecret(live client.Reader, key types.NamespacedName) Getter {
	recent := utilcache.NewExpiring()
	return func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		if certificate, found := recent.Get(key); found {
			return certificate.(*tls.Certificate), nil
		}
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		var secret corev1.Secret
		if err := live.Get(ctx, key, &secret); err != nil {
			return nil, err
		}
		certificate, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
		if err != nil {
			return nil, err
		}
		recent.Set(key, &certificate, 10*time.Second)
		return &certificate, nil
	}
}
