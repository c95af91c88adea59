package policy_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
	"github.com/openshell-operator/openshell-operator/internal/policy"
)

var _ = Describe("A profile file", func() {
	const head = "id: models\ndisplay_name: Models\n"
	var p *openshell.Profile
	BeforeEach(func() { p = parsedProfile(testdata("profile.yaml")) })

	It("can set every field but the gateway's own", func() {
		Expect(unsetFields(p, parsed(testdata("everything.yaml")))).To(ConsistOf("Profile.ResourceVersion", "Profile.Source", "Profile.Scope"))
		Expect(p.Category).To(Equal("source-control"))
		Expect(p.Binaries).To(Equal([]openshell.Binary{{Path: "/usr/bin/curl"}, {Path: "/usr/bin/node"}}))
		Expect(*p.Credentials[0].Refresh.RefreshBefore).To(Equal(5 * time.Minute))
		Expect(*p.Credentials[0].Refresh.MaxLifetime).To(Equal(time.Hour))
	})

	It("crosses the wire of each generation unchanged", func() {
		current, err := dialect.Encode[v01pb.ProviderProfile](p)
		Expect(err).NotTo(HaveOccurred())
		Expect(dialect.Decode[openshell.Profile](current)).To(Equal(p))

		Expect(p.SupportedBy(release("0.0.116"))).To(MatchError(HavePrefix("files needs OpenShell 0.1.3")))
		p.Files, p.Credentials[0].StablePlaceholder, p.Credentials[1].TokenGrantOwners = nil, false, nil
		Expect(p.SupportedBy(release("0.0.116"))).To(Succeed())
		legacy, err := dialect.Encode[v00pb.ProviderProfile](p)
		Expect(err).NotTo(HaveOccurred())
		Expect(legacy.GetCredentials()[0].GetRefresh().GetRefreshBeforeSeconds()).To(BeEquivalentTo(300))
		Expect(dialect.Decode[openshell.Profile](legacy)).To(Equal(p))
	})

	DescribeTable("is refused, with the place and the fix, for", func(file, message string) {
		_, _, err := policy.ParseProfile([]byte(file))
		Expect(err).To(MatchError(HavePrefix(message)))
	},
		Entry("no id", "display_name: Models", "line 1: id is missing"),
		Entry("a bad id", "id: My_Models", `line 1: id: "My_Models" must be lower-case`),
		Entry("an unknown key in a credential", head+"credentials: [{name: a, env: [A]}]", "line 3: credentials[0].env: unknown key"),
		Entry("a key of late releases", head+"environment: {}", "line 3: environment: newer releases of OpenShell take this"),
		Entry("a value of late releases", head+"credentials: [{name: a, auth_style: path_subtree}]", `line 3: credentials[0].auth_style: "path_subtree": newer releases`),
		Entry("a duplicate key", head+"id: other", "line 3: id: duplicate key, first on line 1"),
		Entry("a misspelt value", head+"credentials: [{name: key, auth_style: baerer}]", `line 3: credentials[0].auth_style: unknown value "baerer"`),
		Entry("a bad variable", head+"credentials: [{name: key, env_vars: [api-key]}]", `line 3: credentials[0].env_vars[0]: "api-key" must be a variable name`),
		Entry("a duration given twice", head+"credentials: [{name: key, refresh: {strategy: static, max_lifetime: 1s, max_lifetime_seconds: 1}}]",
			"line 3: credentials[0].refresh.max_lifetime_seconds: is given twice"),
		Entry("its size with aliases expanded", aliasBomb(), "the file expands past 256 KiB"),
	)

	It("equals what a gateway holds for it, until one of them changes", func() {
		stored := parsedProfile(testdata("profile.yaml"))
		stored.ResourceVersion, stored.Scope, stored.Annotations = 3, openshell.ScopeWorkspace, map[string]string{"owner": "us"}
		stored.Endpoints[0].Ports = []uint32{443}
		Expect(policy.SameProfile(p, stored)).To(BeTrue())
		stored.Endpoints[0].Access = "full"
		Expect(policy.SameProfile(p, stored)).To(BeFalse())
	})

	It("says which keys a provider needs", func() {
		Expect(policy.CheckKeys(p, []string{"MODEL_API_KEY"})).To(Succeed())
		Expect(policy.CheckKeys(p, []string{"MODEL_SESSION"})).To(MatchError(`a key is missing; "example-models" takes MODEL_KEY or MODEL_API_KEY`))
		Expect(policy.CheckKeys(p, []string{"MODEL_KEY", "OTHER"})).To(MatchError(HavePrefix(`key "OTHER" is not in the profile`)))
		Expect(policy.CheckKeys(p, []string{"api-key"})).To(MatchError(HavePrefix(`key "api-key" is not a variable name`)))
	})
})
