package simulator_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

var _ = describeEach("Providers", func(r *rig) {
	create := func(name, profile, variable string) error {
		_, err := r.client.CreateProvider(ctx, openshell.NewProvider{Name: name, Type: profile, Credentials: openshell.Credentials{variable: "first"}})
		return err
	}
	rotate := func(value string) {
		must(r.client.UpdateProvider(ctx, "key", openshell.Credentials{"KEY": value}, nil))
	}
	endpoint := openshell.Endpoint{Host: "model.example.com", Port: 443, Protocol: "rest", Access: "full"}

	BeforeEach(func() {
		Expect(r.client.ImportProfile(ctx, &openshell.Profile{ID: "model", Endpoints: []openshell.Endpoint{endpoint}})).To(Succeed())
		Expect(create("key", "model", "KEY")).To(Succeed())
		Expect(r.client.AttachProvider(ctx, "dev", "key")).To(Succeed())
	})

	It("gives new processes a placeholder, and running ones nothing", func() {
		placeholder := r.run("echo $KEY")
		Expect(placeholder).To(HavePrefix("openshell:resolve:env:"))
		Expect(r.sim.Resolve("dev", placeholder)).To(Equal("first"))
		Expect(r.sim.MainProcessKeys("dev")).To(BeEmpty())
	})

	It("tells of a rotation once it is applied, and leaves a running process its key for 8 updates", func() {
		r.restartSandbox("dev")
		r.sim.HoldLoads()
		rotate("second")
		line := fmt.Sprintf("refreshed [revision:%d ", must(r.client.SandboxConfig(ctx, r.dev)).ProviderRevision)
		logged := func() bool { return strings.Contains(strings.Join(r.log(), "\n"), line) }
		Expect(logged()).To(BeFalse())
		Expect(r.client.ProviderLoaded(ctx, "dev", "key")).To(BeFalse())
		r.sim.ReleaseLoads()
		Expect(logged()).To(Equal(r.legacy))
		Expect(r.client.ProviderLoaded(ctx, "dev", "key")).To(Equal(!r.legacy))
		Expect(r.sim.Keys("dev")).To(HaveKeyWithValue("KEY", "second"))
		for i := range 7 {
			Expect(r.sim.MainProcessKeys("dev")).To(HaveKeyWithValue("KEY", "first"))
			rotate(fmt.Sprint(i))
		}
		Expect(r.sim.MainProcessKeys("dev")).To(HaveKeyWithValue("KEY", "6"))
	})

	It("does not revive a removed key for a running process", func() {
		r.restartSandbox("dev")
		Expect(r.sim.UpdateProvider("key", openshell.Credentials{"KEY": "", "OTHER": "x"})).To(Succeed())
		rotate("back")
		Expect(r.sim.ProviderKeys("key")).To(HaveKeyWithValue("KEY", "back"))
		Expect(r.sim.MainProcessKeys("dev")).To(BeEmpty())
	})

	It("refuses what would break an attachment", func() {
		Expect(r.client.StopSandbox(ctx, "dev")).To(Succeed())
		Expect(r.client.DeleteProvider(ctx, "key")).To(MatchError(openshell.ErrPrecondition))
		Expect(r.client.DeleteProfile(ctx, "model")).To(MatchError(openshell.ErrPrecondition))
		Expect(create("twin", "model", "KEY")).To(Succeed())
		Expect(r.client.AttachProvider(ctx, "dev", "twin")).To(MatchError(openshell.ErrPrecondition))
		blind := must(r.sim.Sandbox("dev")).Spec.Policy
		blind.Rules = allowing(openshell.Endpoint{Host: endpoint.Host})
		Expect(r.client.SetPolicy(ctx, "dev", blind)).Error().To(MatchError(openshell.ErrPrecondition))

		Expect(r.client.DetachProvider(ctx, "dev", "key")).To(Succeed())
		Expect(r.client.DeleteProfile(ctx, "model")).To(Succeed())
		Expect(r.client.DeleteProvider(ctx, "key")).To(Succeed())
	})

	It("updates a profile only from its current version", func() {
		profile := must(r.client.GetProfile(ctx, "model"))
		Expect(r.client.ImportProfile(ctx, &openshell.Profile{ID: "model"})).To(MatchError(openshell.ErrAlreadyExists))
		Expect(r.client.UpdateProfile(ctx, profile)).To(Succeed())
		Expect(r.client.UpdateProfile(ctx, profile)).To(MatchError(ContainSubstring("concurrently")))
	})

	if r.legacy {
		It("ships profiles, and revokes every key for a provider with none", func() {
			Expect(r.client.ListProfiles(ctx)).To(ContainElement(HaveField("ID", "claude-code")))
			Expect(create("lost", "unknown", "OTHER")).To(Succeed())
			Expect(r.sim.AttachProvider("dev", "lost")).To(Succeed())
			Expect(r.sim.Keys("dev")).To(BeEmpty())
			Expect(r.sim.DetachProvider("dev", "lost")).To(Succeed())
			Expect(r.sim.Keys("dev")).To(HaveKey("KEY"))
		})
	} else {
		It("ships no profile, and takes no provider without one", func() {
			Expect(create("lost", "claude-code", "OTHER")).To(MatchError(openshell.ErrInvalid))
		})
	}
})
