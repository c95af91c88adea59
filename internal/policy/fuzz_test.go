package policy_test

import (
	"errors"
	"strings"
	"testing"
	"unicode"

	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
	"github.com/openshell-operator/openshell-operator/internal/policy"
)

// FuzzParse holds that any file is either refused with one printable line, or can be sent and written back.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		testdata("everything.yaml"), testdata("profile.yaml"), aliasBomb(),
		"\uFEFF---\r\nversion: 1\r\n",
		withEndpoint("tls: terminate", "ports: [80, 443]"),
		withEndpoint("protocol: mcp", "rules: [{allow: {method: tools/call, tool: {any: [a]}, params: {a: {any: x}, '<<': \"b\\n\"}}}]"),
		withEndpoint("protocol: mcp", "mcp: {allow_all_known_mcp_methods: true}", "json_rpc: {max_body_bytes: 1}"),
		"version: 1\nnetwork_middlewares: {m: {middleware: x, endpoints: {include: [a]}, config: {a: [1e-9, -0.0, 1.0, ~, {}]}}}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		g := NewWithT(t)
		if profile, _, err := policy.ParseProfile(file); err != nil {
			expectProblem(g, err)
		} else {
			g.Expect(dialect.Encode[v01pb.ProviderProfile](profile)).NotTo(BeNil())
		}

		p, _, err := policy.Parse(file)
		if err != nil {
			expectProblem(g, err)
			return
		}
		g.Expect(dialect.Encode[v01pb.SandboxPolicy](p)).NotTo(BeNil())
		formatted, err := policy.Format(p)
		g.Expect(err).NotTo(HaveOccurred())
		if len(formatted) <= policy.MaxSize {
			again, _, err := policy.Parse(formatted)
			g.Expect(err).NotTo(HaveOccurred(), "%s", formatted)
			g.Expect(policy.Drift(p, again)).To(BeEmpty(), "%s", formatted)
		}
	})
}

func expectProblem(g Gomega, err error) {
	problem, ok := errors.AsType[*policy.Problem](err)
	g.Expect(ok).To(BeTrue())
	g.Expect(strings.ContainsFunc(problem.Error(), unicode.IsControl)).To(BeFalse(), "%q", problem)
}
