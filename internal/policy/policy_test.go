package policy_test

import (
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
	"github.com/openshell-operator/openshell-operator/internal/policy"
)

const at = "network_policies.api.endpoints[0]"

var _ = Describe("A policy file", func() {
	everything := testdata("everything.yaml")

	It("can set every field", func() {
		p, warnings, err := policy.Parse([]byte(everything))
		Expect(err).NotTo(HaveOccurred())
		Expect(warnings).To(ConsistOf(MatchError(ContainSubstring("params: a 0.0.x sandbox can match only name"))))
		Expect(json.Marshal(p)).To(MatchJSON(testdata("everything.json")))
		Expect(unsetFields(p)).To(BeEmpty())
	})

	It("crosses the wire of each generation unchanged", func() {
		p := parsed(everything)
		current, err := dialect.Encode[v01pb.SandboxPolicy](p)
		Expect(err).NotTo(HaveOccurred())
		Expect(dialect.Decode[openshell.Policy](current)).To(Equal(p))

		_, err = dialect.Encode[v00pb.SandboxPolicy](p)
		Expect(err).To(MatchError(ContainSubstring("versions: this generation has no such field")))
		p.Rules["tools"].Endpoints[0].MCP.Versions = nil
		legacy, err := dialect.Encode[v00pb.SandboxPolicy](p)
		Expect(err).NotTo(HaveOccurred())
		Expect(dialect.Decode[openshell.Policy](legacy)).To(Equal(p))
	})

	DescribeTable("reads the same, as does a profile, when saved with", func(save func(string) string) {
		Expect(parsed(save(everything))).To(Equal(parsed(everything)))
		Expect(parsedProfile(save(testdata("profile.yaml")))).To(Equal(parsedProfile(testdata("profile.yaml"))))
	},
		Entry("a BOM", func(f string) string { return "\uFEFF" + f }),
		Entry("CRLF", func(f string) string { return strings.ReplaceAll(f, "\n", "\r\n") }),
		Entry("a leading ---", func(f string) string { return "---\n" + f }),
		Entry("a trailing ---", func(f string) string { return f + "---\n" }),
		Entry("all of these", func(f string) string { return "\uFEFF" + strings.ReplaceAll("---\n"+f+"---\n", "\n", "\r\n") }),
		Entry("anchors", func(f string) string {
			return strings.Replace(strings.ReplaceAll(f, "port: 443", "port: *https"), "*https", "&https 443", 1)
		}),
	)

	It("takes an alias for a whole rule", func() {
		p := parsed(strings.Replace(withEndpoint(), "api:", "api: &rule", 1) + "  copy: *rule\n")
		Expect(p.Rules["copy"].Name).To(Equal("copy"))
		Expect(p.Rules["copy"].Endpoints).To(Equal(p.Rules["api"].Endpoints))
	})

	It("reads the older words for automatic TLS as automatic", func() {
		Expect(parsed(withEndpoint("tls: terminate"))).To(Equal(parsed(withEndpoint())))
		Expect(parsed(withEndpoint("tls: passthrough"))).To(Equal(parsed(withEndpoint())))
	})

	DescribeTable("is refused, with the place and the fix, for", func(file, message string) {
		p, _, err := policy.Parse([]byte(file))
		Expect(p).To(BeNil())
		Expect(err).To(BeAssignableToTypeOf(&policy.Problem{}))
		Expect(err).To(MatchError(HavePrefix(message)))
	},
		Entry("a misspelt value", withEndpoint("enforcement: enforced"), "line 8: "+at+`.enforcement: unknown value "enforced"; use enforce or audit`),
		Entry("the same under a BOM and CRLF", "\uFEFF"+strings.ReplaceAll(withEndpoint("access: readonly"), "\n", "\r\n"), "line 8: "+at+".access: unknown value"),
		Entry("a misspelt method", withEndpoint("protocol: rest", "access: full", "deny_rules: [{method: DELET}]"), "line 10: "+at+".deny_rules[0].method: unknown method"),
		Entry("an unknown key", withEndpoint("acess: full"), "line 8: "+at+".acess: unknown key; use access, "),
		Entry("a value of late releases", withEndpoint("enforcement: enforce-credential-bound"), "line 8: "+at+`.enforcement: "enforce-credential-bound": newer releases`),
		Entry("a preset", "preset: {name: npm}\nnetwork_policies: {}\n", "line 1: preset: this file is a preset; list it under spec.policy.presets"),
		Entry("a no-break space", "version:\u00a01\nnetwork_policies: {}\n", "line 1: a no-break space"),
		Entry("a tab", "version: 1\nnetwork_policies:\n\tapi: {}\n", "line 3: a tab"),
		Entry("a Markdown fence", "```yaml\nversion: 1\n```\n", "line 1: a Markdown fence"),
		Entry("a key with control characters", "version: 1\n\"a\\e[2J\": 1\n", `line 2: "a\x1b[2J": unknown key`),
		Entry("a duplicate key", withEndpoint("port: 80"), "line 8: "+at+".port: duplicate key, first on line 7"),
		Entry("a duplicate rule", withEndpoint()+"  api: {}\n", "line 8: network_policies.api: duplicate key, first on line 3"),
		Entry("a merge key", withEndpoint("<<: {tls: skip}"), "line 8: "+at+`."<<": OpenShell has no merge keys`),
		Entry("a value left out", withEndpoint("enforcement:"), "line 8: "+at+".enforcement: has no value"),
		Entry("a quoted port", withEndpoint(`ports: ["80"]`), "line 8: "+at+".ports[0]: must be a whole number from 1 to 65535"),
		Entry("a port out of range", withEndpoint("ports: [65536]"), "line 8: "+at+".ports[0]: must be a whole number"),
		Entry("a URL as host", strings.Replace(withEndpoint(), "api.example", "https://example", 1), "line 6: "+at+`.host: "https://example.com" must be a host name alone`),
		Entry("a wide wildcard", strings.Replace(withEndpoint(), "api.example.com", `"*.com"`, 1), "line 6: "+at+`.host: "*.com" is too wide`),
		Entry("a misplaced wildcard", strings.Replace(withEndpoint(), "api.example", "api.ex*", 1), "line 6: "+at+`.host: "api.ex*.com" has a misplaced wildcard`),
		Entry("enforced SQL", withEndpoint("protocol: sql", "access: full", "enforcement: enforce"), "line 10: "+at+".enforcement: must be audit"),
		Entry("a tool outside MCP", withEndpoint("protocol: rest", "rules: [{allow: {tool: a}}]"), "line 9: "+at+".rules[0].allow.tool: needs protocol: mcp"),
		Entry("a tool with no method", withEndpoint("protocol: mcp", "rules: [{allow: {tool: a}}]"), "line 9: "+at+".rules[0].allow: method is missing"),
		Entry("a tool with another method", withEndpoint("protocol: mcp", "rules: [{allow: {method: ping, tool: a}}]"), "line 9: "+at+".rules[0].allow.method: must be tools/call"),
		Entry("a glob of MCP methods", withEndpoint("protocol: mcp", "rules: [{allow: {method: 'res*'}}]"), "line 9: "+at+".rules[0].allow.method: must be a whole name"),
		Entry("a glob of JSON-RPC methods", withEndpoint("protocol: json-rpc", "rules: [{allow: {method: 'a*'}}]"), "line 9: "+at+".rules[0].allow.method: must be * or"),
		Entry("a path in a JSON-RPC rule", withEndpoint("protocol: json-rpc", "rules: [{allow: {method: a, path: /}}]"), "line 9: "+at+".rules[0].allow.path: cannot be combined"),
		Entry("a bad range", withEndpoint("allowed_ips: [10.0.0.0/33]"), "line 8: "+at+".allowed_ips[0]: "),
		Entry("access beside rules", withEndpoint("protocol: rest", "access: full", "rules: [{allow: {method: GET}}]"), "line 9: "+at+".access: cannot be combined with rules"),
		Entry("a protocol that allows nothing", withEndpoint("protocol: rest"), "line 8: "+at+".protocol: needs access or rules"),
		Entry("a matcher that no sandbox can load", withEndpoint("protocol: rest", "rules: [{allow: {query: {q: {glob: a, any: [b]}}}}]"), "line 9: "+at+".rules[0].allow.query.q.glob: unknown key"),
		Entry("a rule of the gateway's own", "version: 1\nnetwork_policies: {_provider_x: {}}", "line 2: network_policies._provider_x: keys that begin"),
		Entry("a relative path", "version: 1\nfilesystem_policy: {read_only: [usr]}", `line 2: filesystem_policy.read_only[0]: "usr" must be an absolute path`),
		Entry("a writable root", "version: 1\nfilesystem_policy: {read_write: [/]}", "line 2: filesystem_policy.read_write[0]: / cannot be writable"),
		Entry("root as user", "version: 1\nprocess: {run_as_user: 0}", `line 2: process.run_as_user: "0" must be sandbox`),
		Entry("no version", "process: {}", "line 1: version is missing"),
		Entry("another version", "version: 2", "line 1: version: must be 1"),
		Entry("two documents", "version: 1\n---\nversion: 1\n", "line 2: a second YAML document"),
		Entry("bad YAML", "version: 1\nprocess:\n  run_as_user: a: b\n", "line 3: not valid YAML"),
		Entry("nothing", "# to do\n", "the file is empty"),
		Entry("its size", "version: 1\n"+strings.Repeat("#", policy.MaxSize), "the file has 262155 bytes; keep it within 256 KiB"),
		Entry("its size with aliases expanded", aliasBomb(), "the file expands past 256 KiB"),
		Entry("an alias that holds itself", "version: 1\nprocess: &a [*a]\n", "line 2: nested more than 64 deep"),
	)

	It("takes the wildcards that a sandbox can load", func() {
		for _, host := range []string{"*.example.com", "**.example.com", "api-*.example.com", "*-api.*.example.com"} {
			Expect(parsed(strings.Replace(withEndpoint(), "api.example.com", "'"+host+"'", 1)).Rules["api"].Endpoints[0].Host).To(Equal(host))
		}
	})

	It("may be exactly 256 KiB", func() {
		Expect(parsed("version: 1\n" + strings.Repeat("#", policy.MaxSize-11)).Version).To(BeEquivalentTo(1))
	})

	DescribeTable("gets a warning for", func(file, message string) {
		_, warnings, err := policy.Parse([]byte(file))
		Expect(err).NotTo(HaveOccurred())
		Expect(warnings).To(ConsistOf(MatchError(HavePrefix(message))))
	},
		Entry("access without protocol", withEndpoint("access: read-only"), "line 8: "+at+".access: has no effect without protocol"),
		Entry("rules without protocol", withEndpoint("rules: [{allow: {method: GET}}]"), "line 8: "+at+".rules: has no effect without protocol"),
		Entry("rules that are only logged", withEndpoint("protocol: rest", "access: read-only"), "line 6: "+at+": only logs"),
		Entry("rules on traffic that is not read", withEndpoint("protocol: rest", "access: read-only", "tls: skip"), "line 10: "+at+".tls: skip leaves"),
		Entry("a restriction of another protocol", withEndpoint("protocol: rest", "enforcement: enforce", "rules: [{allow: {method: POST, operation_type: query}}]"),
			"line 10: "+at+".rules[0].allow.operation_type: has no effect with protocol: rest"),
		Entry("a port that ports overrides", withEndpoint("ports: [80]"), "line 7: "+at+".port: has no effect beside ports"),
		Entry("a rule with no binaries", strings.Replace(withEndpoint(), "{path: /usr/bin/curl}", "", 1), "line 3: network_policies.api: allows nothing"),
	)

	DescribeTable("is refused by name on a release that lacks a field", func(file, field, lacking, having string) {
		p := parsed(file)
		Expect(p.SupportedBy(release(lacking))).To(MatchError(HavePrefix(at + "." + field + " needs OpenShell " + having)))
		Expect(p.SupportedBy(release(having))).To(Succeed())
	},
		Entry(nil, withEndpoint("credential_binding: {provider: p}"), "credential_binding", "0.0.102", "0.0.103"),
		Entry(nil, withEndpoint("allow_uninspected_credentials: true"), "allow_uninspected_credentials", "0.0.109", "0.0.110"),
		Entry(nil, withEndpoint("protocol: mcp", "mcp: {versions: [2025-06-18], allow_all_known_mcp_methods: true}"), "mcp.versions", "0.0.116", "0.1.0"),
	)
})

func aliasBomb() string {
	file := "version: 1\na0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		file += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	return file
}
