//go:build alerts

package metrics_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

var _ = Describe("promtool", func() {
	// promtool runs on a rule file, and on its unit tests.
	promtool := func(rules any, args ...string) {
		GinkgoHelper()
		text, err := yaml.Marshal(rules)
		Expect(err).NotTo(HaveOccurred())
		run := exec.Command("promtool", args...)
		run.Dir = GinkgoT().TempDir()
		Expect(os.WriteFile(filepath.Join(run.Dir, "rules.yaml"), text, 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(run.Dir, "alerts.yaml"), []byte(read("internal/metrics/testdata/alerts.yaml")), 0o600)).To(Succeed())
		output, err := run.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), string(output))
	}

	It("finds that each alert fires for its fault, and none for a blip", func() {
		var rule struct{ Spec any }
		Expect(yaml.Unmarshal([]byte(read("config/prometheus/rules.yaml")), &rule)).To(Succeed())
		promtool(rule.Spec, "test", "rules", "alerts.yaml")
	})

	It("can parse each query of the dashboard", func() {
		var dashboard struct {
			Panels []struct{ Targets []struct{ Expr string } }
		}
		Expect(json.Unmarshal([]byte(read("config/prometheus/dashboard.json")), &dashboard)).To(Succeed())
		var rules []map[string]string
		for _, panel := range dashboard.Panels {
			for _, target := range panel.Targets {
				rules = append(rules, map[string]string{"record": fmt.Sprint("query", len(rules)), "expr": strings.ReplaceAll(target.Expr, "$__rate_interval", "5m")})
			}
		}
		Expect(rules).NotTo(BeEmpty())
		promtool(map[string]any{"groups": []any{map[string]any{"name": "dashboard", "rules": rules}}}, "check", "rules", "rules.yaml")
	})
})
