package conformance_test

import (
	"strings"

	"github.com/google/uuid"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

var _ = onEachGateway("Refusals", func(g *gateway) {
	type request = openshell.NewSandbox
	DescribeTable("leave no sandbox behind for", func(spoil func(*request), kind error) {
		bad := g.request()
		spoil(&bad)
		_, err := g.CreateSandbox(ctx, bad)
		if err == nil {
			DeferCleanup(g.remove, bad.Name)
		}
		Expect(err).To(MatchError(kind))
		Expect(g.ListSandboxes(ctx)).NotTo(ContainElement(HaveField("Name", bad.Name)))
	},
		Entry("a name of 20 characters", func(r *request) { r.Name = strings.Repeat("a", 20) }, openshell.ErrInvalid),
		Entry("a name with a capital", func(r *request) { r.Name = "Dev" }, openshell.ErrInvalid),
		Entry("a name with two hyphens in a row", func(r *request) { r.Name = "a--b" }, openshell.ErrInvalid),
		Entry("a label with a slash", func(r *request) { r.Labels = map[string]string{"owner": "a/b"} }, openshell.ErrInvalid),
		Entry("a bad variable name", func(r *request) { r.Spec.Env = map[string]string{"a-b": "c"} }, openshell.ErrInvalid),
		Entry("a reserved variable", func(r *request) { r.Spec.Env = map[string]string{"OPENSHELL_X": "c"} }, openshell.ErrInvalid),
		Entry("a newline in a value", func(r *request) { r.Spec.Env = map[string]string{"A": "b\nc"} }, openshell.ErrInvalid),
		Entry("a missing provider", func(r *request) { r.Spec.Providers = []string{"missing"} }, openshell.ErrPrecondition),
		Entry("a writable root", func(r *request) {
			r.Spec.Policy = &openshell.Policy{Version: 1, Filesystem: &openshell.Filesystem{ReadWrite: []string{"/"}}}
		}, openshell.ErrInvalid),
	)

	It("say that a missing object is not found", func() {
		ref := openshell.Ref{Name: uniqueName(), ID: uuid.NewString()}
		for call, err := range map[string]error{
			"GetSandbox":     errorOf(g.GetSandbox(ctx, ref.Name)),
			"DeleteSandbox":  errorOf(g.DeleteSandbox(ctx, ref.Name)),
			"WatchSandbox":   errorOf(g.WatchSandbox(ctx, ref, openshell.WatchOptions{})),
			"Exec":           errorOf(g.Exec(ctx, ref, openshell.Command{Args: []string{"true"}})),
			"Forward":        errorOf(g.Forward(ctx, ref, 8080)),
			"SetPolicy":      errorOf(g.SetPolicy(ctx, ref.Name, &openshell.Policy{Version: 1})),
			"PolicyRevision": errorOf(g.PolicyRevision(ctx, ref.Name, 0)),
			"SandboxConfig":  errorOf(g.SandboxConfig(ctx, ref)),
			"ExposeService":  errorOf(g.ExposeService(ctx, ref.Name, "web", 8080)),
			"DeleteService":  g.DeleteService(ctx, ref.Name, "web"),
			"GetProvider":    errorOf(g.GetProvider(ctx, ref.Name)),
			"UpdateProvider": errorOf(g.UpdateProvider(ctx, ref.Name, openshell.Credentials{"KEY": "value"}, nil)),
			"DeleteProvider": g.DeleteProvider(ctx, ref.Name),
			"GetProfile":     errorOf(g.GetProfile(ctx, ref.Name)),
			"DeleteProfile":  g.DeleteProfile(ctx, ref.Name),
		} {
			Expect(err).To(MatchError(openshell.ErrNotFound), call)
		}
	})

	It("never pass a missing workspace off as a missing sandbox", func() {
		elsewhere := g.dial(uniqueName())
		Expect(errorOf(elsewhere.WorkspaceID(ctx))).To(MatchError(openshell.ErrNotFound))
		Expect(errorOf(elsewhere.GetSandbox(ctx, "dev"))).To(MatchError(openshell.ErrPrecondition))
		Expect(errorOf(elsewhere.CreateSandbox(ctx, g.request()))).To(MatchError(openshell.ErrPrecondition))
	})

	It("keep a workspace and its id", func() {
		id := must(g.WorkspaceID(ctx))
		Expect(errorOf(g.CreateWorkspace(ctx))).To(MatchError(openshell.ErrAlreadyExists))
		Expect(g.dial(workspace).WorkspaceID(ctx)).To(Equal(id))
		Expect(g.dial("default").WorkspaceID(ctx)).NotTo(BeElementOf("", id))
	})
})
