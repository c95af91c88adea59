package managed

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("The schema of a Gateway", func() {
	create := func(spec string) error {
		return cluster.Client.Create(context.Background(), object("{apiVersion: openshell-operator.dev/v1alpha1, kind: Gateway, metadata: {namespace: default, name: main}, spec: {"+spec+"}}"), client.DryRunAll)
	}
	const login = `issuer: "https://login.example.com", credentialsSecretRef: {name: login}`

	It("takes what can run", func() {
		for _, spec := range []string{
			"managed: {version: 0.1.10}",
			"managed: {version: 0.1.0-rc.1}",
			"managed: {version: 0.0.99, allowPrivilegedSandboxes: true}",
			"managed: {version: 0.1.10, extraServerNames: ['*.example.com', 192.0.2.1, '2001:db8::1'], quota: {pods: 10, requests.storage: 1Ti}}",
			"managed: {version: 0.1.10, oidc: {" + login + ", adminRole: a, userRole: u}}",
		} {
			Expect(create(spec)).To(Succeed(), spec)
		}
	})

	It("refuses the rest, and says how to fix it", func() {
		for spec, fix := range map[string]string{
			"workspace: a": "exactly one of external and managed",
			"managed: {version: 0.1.10}, external: {endpoint: 'https://a'}":                               "exactly one of external and managed",
			"managed: {version: v0.1.10}":                                                                 "no leading v",
			"managed: {version: latest}":                                                                  "must be a release",
			"managed: {version: 0.2.0}":                                                                   "must be a release",
			"managed: {version: 0.0.98, allowPrivilegedSandboxes: true}":                                  "must be a release",
			"managed: {version: 0.0.116}":                                                                 "set allowPrivilegedSandboxes",
			"managed: {version: 0.0.116, allowPrivilegedSandboxes: true, images: {sandboxRuntime: r}}":    "remove images.sandboxRuntime",
			"managed: {version: 0.1.10, images: {gateway: 'a b'}}":                                        "no spaces",
			"managed: {version: 0.1.10, storage: {size: 1GB}}":                                            "must be a quantity",
			"managed: {version: 0.1.10, extraServerNames: ['https://a:1']}":                               "no scheme or port",
			"managed: {version: 0.1.10, oidc: {" + login + ", adminRole: a}}":                             "both adminRole and userRole",
			"managed: {version: 0.1.10, oidc: {issuer: 'http://a', credentialsSecretRef: {name: login}}}": "must be an https:// URL",
			"external: {endpoint: 'https://a', oidc: {issuer: 'https://a'}}":                              "oidc needs credentialsSecretRef",
		} {
			Expect(create(spec)).To(MatchError(ContainSubstring(fix)), spec)
		}
	})

	It("refuses an edit that would lose the sandboxes", func() {
		gateway := newGateway("suspend: true\n" + specFor("0.0.116"))
		w.Create(gateway)
		Expect(patch(gateway, "managed: {version: 0.1.10}")).To(MatchError(ContainSubstring("cannot move between 0.0.x and 0.1.x")))
		Expect(patch(gateway, "managed: {database: {secretRef: {name: db}}}")).To(MatchError(ContainSubstring("database cannot be added or removed")))
		Expect(patch(gateway, "managed: null, external: {endpoint: 'https://a'}")).To(MatchError(ContainSubstring("external and managed is immutable")))
		Expect(patch(gateway, "managed: {version: 0.0.111}")).To(Succeed())
	})
})
