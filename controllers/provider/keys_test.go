package provider

import (
	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

var _ = ginkgo.Describe("What outlives a release", func() {
	ginkgo.It("keeps a Provider's remote name", func() {
		provider := &v1alpha1.Provider{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "anthropic.production"}}
		provider.Spec.GatewayRef.Name = "main"
		Expect(ownership.ProviderName(provider)).To(Equal("anthropic-nklwekus"))
	})

	ginkgo.It("keeps the fingerprint, which differs for each provider", func() {
		keys := openshell.Credentials{"B": "2", "A": "1"}
		Expect(fingerprint("one", keys)).To(Equal("3b49020cd3431156"))
		Expect(fingerprint("two", keys)).NotTo(Equal(fingerprint("one", keys)))
	})
})
