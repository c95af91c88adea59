package testbed

import (
	"fmt"
	"strings"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// ProfileFile is a profile for the host ID.example.com, which needs the key ID_KEY and may have ID_ORG.
func ProfileFile(id string) string {
	return fmt.Sprintf(`id: %s
display_name: A model API
credentials:
  - {name: key, env_vars: [%[2]s_KEY], required: true}
  - {name: org, env_vars: [%[2]s_ORG]}
endpoints:
  - {host: %[1]s.example.com, port: 443, protocol: rest, access: read-write, enforcement: enforce}
`, id, strings.ToUpper(id))
}

// AddProfile puts a file in a ConfigMap of the given name, and adds it to a Gateway's profiles.
func (w *World) AddProfile(gateway *v1alpha1.Gateway, name, file string) *corev1.ConfigMap {
	ginkgo.GinkgoHelper()
	configMap := &corev1.ConfigMap{ObjectMeta: w.Meta(name), Data: map[string]string{"profile.yaml": file}}
	w.Create(configMap)
	ref := v1alpha1.ConfigMapKeyReference{LocalReference: v1alpha1.LocalReference{Name: name}, Key: "profile.yaml"}
	w.Edit(gateway, func() {
		gateway.Spec.ProviderProfiles = append(gateway.Spec.ProviderProfiles, v1alpha1.ProviderProfile{ConfigMapKeyRef: ref})
	})
	return configMap
}

// NewProvider returns a Provider whose type and Secret have its name, and that Secret. Neither is created yet.
func (w *World) NewProvider(name string, gateway *v1alpha1.Gateway, key string) (*v1alpha1.Provider, *corev1.Secret) {
	return &v1alpha1.Provider{ObjectMeta: w.Meta(name), Spec: v1alpha1.ProviderSpec{
			GatewayRef: v1alpha1.LocalReference{Name: gateway.Name}, Type: name, CredentialsSecretRef: v1alpha1.LocalReference{Name: name},
		}},
		&corev1.Secret{ObjectMeta: w.Meta(name), Data: map[string][]byte{strings.ToUpper(name) + "_KEY": []byte(key)}}
}

// ReadyProvider creates a Provider with its profile and its Secret, and waits until the gateway has the key.
func (w *World) ReadyProvider(name string, gateway *v1alpha1.Gateway, key string) (*v1alpha1.Provider, *corev1.Secret) {
	ginkgo.GinkgoHelper()
	w.AddProfile(gateway, name, ProfileFile(name))
	provider, secret := w.NewProvider(name, gateway, key)
	w.Create(secret, provider)
	Eventually(w.Live(provider)).Should(BeReady())
	return provider, secret
}

// WithProviders is an edit that sets a Sandbox's providerRefs.
func WithProviders(names ...string) func(*v1alpha1.Sandbox) {
	return func(sandbox *v1alpha1.Sandbox) {
		sandbox.Spec.ProviderRefs = nil
		for _, name := range names {
			sandbox.Spec.ProviderRefs = append(sandbox.Spec.ProviderRefs, v1alpha1.LocalReference{Name: name})
		}
	}
}

// ExpectEvent waits for an Event with a reason, whose note holds a text.
func (w *World) ExpectEvent(object client.Object, reason, text string) {
	ginkgo.GinkgoHelper()
	Eventually(w.Events(object)).Should(ContainElement(And(HavePrefix(reason+":"), ContainSubstring(text))))
}
