package ownership_test

import (
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

func sandboxAt(namespace, gateway, name string) *v1alpha1.Sandbox {
	return &v1alpha1.Sandbox{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       v1alpha1.SandboxSpec{GatewayRef: v1alpha1.LocalReference{Name: gateway}},
	}
}

var _ = Describe("Derived names", func() {
	// Gateways and clusters store these. A change here strands every sandbox that exists.
	DescribeTable("never change", func(namespace, gateway, name, want string) {
		sandbox := sandboxAt(namespace, gateway, name)
		Expect(ownership.SandboxName(sandbox)).To(Equal(want))

		for _, variable := range []string{"HOME", "HOSTNAME", "POD_NAMESPACE", "XDG_STATE_HOME", "OPENSHELL_GATEWAY"} {
			GinkgoT().Setenv(variable, "elsewhere")
		}
		sandbox.UID = "restored"
		Expect(ownership.SandboxName(sandbox)).To(Equal(want))
	},
		Entry(nil, "default", "main", "dev", "dev-rygwhl7m"),
		Entry(nil, "team", "main", "dev", "dev-u3ncd33t"),
		Entry(nil, "default", "main", "a-very.long--name-for-a-sandbox", "a-very-lon-kufnb3fu"),
		Entry(nil, "default", "main", "ninechars-x", "ninechars-frqh5thh"),
	)

	It("never change for labels and for what is kept beside a Gateway", func() {
		gateway := types.NamespacedName{Namespace: "default", Name: "main"}
		Expect(ownership.Owner(sandboxAt("default", "main", "dev"))).To(Equal("rygwhl7m5du75wkh7fvxxnvrnk4mpy5q"))
		Expect(ownership.SentinelName(gateway)).To(Equal("main-sentinel-rbxv5pka"))
		Expect(ownership.CredentialsCopyName(gateway)).To(Equal("teardown-main-rbxv5pkac7ygafimyydu"))
	})

	It("are valid and distinct for any Kubernetes name", func() {
		random := rand.New(rand.NewPCG(3, 4))
		name := func(limit int) string {
			for {
				var text strings.Builder
				for range 1 + random.IntN(1+random.IntN(limit)) {
					text.WriteString([]string{"a", "z", "0", "-", "--", "a.b"}[random.IntN(6)])
				}
				if len(validation.IsDNS1123Subdomain(text.String())) == 0 {
					return text.String()
				}
			}
		}
		owners := map[string]string{}
		for range 5000 {
			sandbox := sandboxAt(name(8), name(8), name(150))
			remote, path := ownership.SandboxName(sandbox), sandbox.Namespace+"/"+sandbox.GatewayName()+"/"+sandbox.Name
			Expect(validation.IsDNS1123Label(remote)).To(BeEmpty(), remote)
			Expect(len(remote) <= 19 && !strings.Contains(remote, "--")).To(BeTrue(), remote)
			Expect(owners[remote]).To(BeElementOf("", path))
			owners[remote] = path

			key := types.NamespacedName{Namespace: sandbox.Namespace, Name: sandbox.Name}
			Expect(validation.IsDNS1123Label(ownership.SentinelName(key))).To(BeEmpty())
			Expect(validation.IsDNS1123Label(ownership.CredentialsCopyName(key))).To(BeEmpty())
		}
	})
})
