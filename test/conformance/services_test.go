package conformance_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

var _ = onEachGateway("A service", func(g *gateway) {
	var (
		sandbox *openshell.Sandbox
		web     openshell.Service
	)
	BeforeAll(func() {
		sandbox = g.create(g.request())
		web = must(g.ExposeService(ctx, sandbox.Name, "web", 8080))
		g.await(sandbox.Name, openshell.PhaseReady)
	})

	It("can be exposed before its sandbox is ready, and has a URL of its own", func() {
		Expect(web).To(And(HaveField("Sandbox", sandbox.Ref), HaveField("Name", "web"), HaveField("Port", uint16(8080))))
		Expect(web.URL).To(MatchRegexp(`^https?://` + workspace + "--" + sandbox.Name + `--web\.`))
	})

	It("is listed for its sandbox and for the workspace", func() {
		Expect(g.ListServices(ctx, sandbox.Name)).To(ConsistOf(web))
		Expect(g.ListServices(ctx, "")).To(ContainElement(web))
		Expect(g.dial("default").ListServices(ctx, "")).NotTo(ContainElement(web))
	})

	It("keeps its URL when its port changes", func() {
		web.Port = 9090
		Expect(g.ExposeService(ctx, sandbox.Name, "web", web.Port)).To(Equal(web))
		Expect(g.ListServices(ctx, sandbox.Name)).To(ConsistOf(web))
	})

	DescribeTable("is refused with", func(name string, port int) {
		Expect(errorOf(g.ExposeService(ctx, sandbox.Name, name, uint16(port)))).To(MatchError(openshell.ErrInvalid))
	},
		Entry("port 0", "zero", 0),
		Entry("a capital", "Web", 80),
		Entry("two hyphens in a row", "a--b", 80),
		Entry("a name of 20 characters", "abcdefghijklmnopqrst", 80),
	)

	It("is deleted alone", func() {
		must(g.ExposeService(ctx, sandbox.Name, "other", web.Port))
		Expect(g.DeleteService(ctx, sandbox.Name, "other")).To(Succeed())
		Expect(g.DeleteService(ctx, sandbox.Name, "other")).To(MatchError(openshell.ErrNotFound))
		Expect(g.ListServices(ctx, sandbox.Name)).To(ConsistOf(web))
	})

	It("goes with its sandbox", func() {
		g.remove(sandbox.Name)
		Eventually(func() ([]openshell.Service, error) { return g.ListServices(ctx, "") }).ShouldNot(ContainElement(web))
	})
})
