package conformance_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/policy"
)

const profileFile = `
display_name: Example models
category: inference
annotations: {example.com/owner: suite}
credentials:
  - {name: key, env_vars: [MODEL_KEY], required: true, auth_style: bearer, header_name: authorization}
  - name: extra
    env_vars: [MODEL_EXTRA]
    refresh: {strategy: external, refresh_before_seconds: 300}
endpoints:
  - {host: models.example.com, port: 443, protocol: rest, access: read-write, enforcement: enforce}
binaries: [/usr/bin/curl]
discovery: {credentials: [key]}
`

func newProfile() *openshell.Profile {
	GinkgoHelper()
	profile, _, err := policy.ParseProfile([]byte(profileFile + "id: " + uniqueName()))
	Expect(err).NotTo(HaveOccurred())
	return profile
}

func (g *gateway) importProfile() *openshell.Profile {
	GinkgoHelper()
	profile := newProfile()
	Expect(g.ImportProfile(ctx, profile)).To(Succeed())
	DeferCleanup(func() { Expect(g.DeleteProfile(ctx, profile.ID)).To(beGoneOrSucceed()) })
	return profile
}

var _ = onEachGateway("A profile", func(g *gateway) {
	var profile *openshell.Profile
	BeforeEach(func() { profile = g.importProfile() })

	It("reads back as it was imported, in its workspace only", func() {
		stored := must(g.GetProfile(ctx, profile.ID))
		Expect(policy.SameProfile(profile, stored)).To(BeTrue(), "%+v", stored)
		Expect(stored.Annotations).To(Equal(profile.Annotations))
		Expect(stored.Scope).To(Equal(openshell.ScopeWorkspace))
		Expect(g.ListProfiles(ctx)).To(ContainElement(*stored))
		Expect(errorOf(g.dial("default").GetProfile(ctx, profile.ID))).To(MatchError(openshell.ErrNotFound))
	})

	It("is imported once", func() {
		Expect(g.ImportProfile(ctx, profile)).To(MatchError(openshell.ErrAlreadyExists))
	})

	It("is replaced whole, at its current version only", func() {
		profile.ResourceVersion = must(g.GetProfile(ctx, profile.ID)).ResourceVersion
		profile.Endpoints[0].Access, profile.Annotations = "read-only", map[string]string{"example.com/other": "value"}
		Expect(g.UpdateProfile(ctx, profile)).To(Succeed())
		stored := must(g.GetProfile(ctx, profile.ID))
		Expect(policy.SameProfile(profile, stored)).To(BeTrue(), "%+v", stored)
		Expect(stored.Annotations).To(Equal(profile.Annotations))
		Expect(stored.ResourceVersion).To(BeNumerically(">", profile.ResourceVersion))
		Expect(g.UpdateProfile(ctx, profile)).To(MatchError(openshell.ErrPrecondition))
	})

	It("is refused with the gateway's findings", func() {
		bad := newProfile()
		bad.Credentials[1].EnvVars = bad.Credentials[0].EnvVars
		Expect(g.ImportProfile(ctx, bad)).To(And(MatchError(openshell.ErrInvalid), MatchError(ContainSubstring("duplicate"))))
		Expect(errorOf(g.GetProfile(ctx, bad.ID))).To(MatchError(openshell.ErrNotFound))
	})

	It("is gone after a delete", func() {
		Expect(g.DeleteProfile(ctx, profile.ID)).To(Succeed())
		Expect(errorOf(g.GetProfile(ctx, profile.ID))).To(MatchError(openshell.ErrNotFound))
	})

	It("cannot replace one that is built in", func() {
		g.onlyOn00()
		Expect(must(g.GetProfile(ctx, "claude-code")).Scope).NotTo(Equal(openshell.ScopeWorkspace))
		clash := newProfile()
		clash.ID = "claude-code"
		Expect(g.ImportProfile(ctx, clash)).To(MatchError(openshell.ErrInvalid))
		Expect(g.DeleteProfile(ctx, clash.ID)).To(MatchError(openshell.ErrPrecondition))
	})
})
