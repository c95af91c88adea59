package operator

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
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/openshell-operator/openshell-operator/internal/placement"
)

// +kubebuilder:rbac:roleName=openshell-operator-managed,groups=admissionregistration.k8s.io,resources=validatingwebhookconfigurations,verbs=list;watch
// +kubebuilder:rbac:roleName=openshell-operator-managed,groups=admissionregistration.k8s.io,resources=validatingwebhookconfigurations,resourceNames=openshell-operator-managed-evictions,verbs=get;update

const (
	// webhookName is that of the webhook's configuration, its Service and its Secret.
	webhookName = "openshell-operator-managed-evictions"
	// certificateDir is where the Deployment mounts that Secret. The rotator gives up unless it appears there.
	certificateDir = "/etc/webhook"
)

// addWebhook serves the eviction webhook on every replica.
func addWebhook(mgr manager.Manager, handler *placement.Webhook, options Options) error {
	server := options.Manager.WebhookServer
	if server == nil {
		secret := types.NamespacedName{Namespace: options.Namespace, Name: webhookName}
		err := rotator.AddRotator(mgr, &rotator.CertRotator{
			SecretKey: secret, CertDir: certificateDir, CAName: "openshell-operator", DNSName: webhookName + "." + options.Namespace + ".svc",
			Webhooks: []rotator.WebhookInfo{{Name: webhookName, Type: rotator.Validating}}, IsReady: make(chan struct{}), RequireLeaderElection: true,
		})
		if err != nil {
			return err
		}
		server = webhook.NewServer(webhook.Options{Port: options.WebhookPort, TLSOpts: []func(*tls.Config){func(config *tls.Config) {
			config.GetCertificate = certificateFrom(mgr.GetAPIReader(), secret)
		}}})
	}
	server.Register(placement.WebhookPath, &webhook.Admission{Handler: handler})
	return mgr.Add(server)
}

// certificateFrom reads the Secret itself. Its mount lags by a minute or more, in which evictions would go undrained.
func certificateFrom(live client.Reader, key types.NamespacedName) func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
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
