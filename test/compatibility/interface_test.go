package compatibility

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/pflag"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	registry "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/yaml"

	"github.com/openshell-operator/openshell-operator/internal/metrics"
	"github.com/openshell-operator/openshell-operator/internal/plugin/command"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
	"github.com/openshell-operator/openshell-operator/test/project"
)

var _ = It("still has every field, reason, flag, command, metric and chart value of the last release", func() {
	have := publicInterface()
	released := strings.Split(strings.TrimSpace(string(must(os.ReadFile("testdata/7493596/interface.txt")))), "\n")
	Expect(len(released)).To(BeNumerically(">", 400))
	Expect(slices.DeleteFunc(released, func(line string) bool { return slices.Contains(have, line) })).To(BeEmpty(), "these have gone")
})

// publicInterface has a line for each thing that a manifest, a script or a program can rely on.
func publicInterface() (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for _, file := range must(filepath.Glob(project.Path("config/crd/bases/*.yaml"))) {
		var crd apiextensionsv1.CustomResourceDefinition
		Expect(yaml.Unmarshal(must(os.ReadFile(file)), &crd)).To(Succeed())
		for _, version := range crd.Spec.Versions {
			addFields(add, version.Name+"/"+crd.Spec.Names.Kind, version.Schema.OpenAPIV3Schema)
		}
	}
	for _, file := range must(filepath.Glob(project.Path("api/v1alpha1/*.go"))) {
		for _, constant := range regexp.MustCompile(`\t((?:Reason|Event|Condition)\w+|\w+Annotation) += (.+)`).FindAllSubmatch(must(os.ReadFile(file)), -1) {
			add("constant %s = %s", constant[1], constant[2])
		}
	}

	help := must(exec.Command("go", "run", project.Path("cmd/manager"), "--help").CombinedOutput())
	for _, flag := range regexp.MustCompile(`(?m)^  -(\S+)`).FindAllSubmatch(help, -1) {
		add("manager --%s", flag[1])
	}
	plugin := command.New(console.Streams{})
	plugin.PersistentFlags().VisitAll(func(flag *pflag.Flag) { add("plugin --%s", flag.Name) })
	for _, one := range plugin.Commands() {
		add("plugin %s", one.Name())
		one.Flags().VisitAll(func(flag *pflag.Flag) { add("plugin %s --%s", one.Name(), flag.Name) })
	}

	descriptions := make(chan *prometheus.Desc, 1000)
	registry.Registry.(prometheus.Collector).Describe(descriptions)
	new(metrics.Collector).Describe(descriptions)
	close(descriptions)
	for description := range descriptions {
		if match := regexp.MustCompile(`"(openshell_\w+)".*variableLabels: ({.*?})`).FindStringSubmatch(description.String()); match != nil {
			add("metric %s%s", match[1], match[2])
		}
	}

	var values apiextensionsv1.JSONSchemaProps
	Expect(yaml.Unmarshal(must(os.ReadFile(project.Path("config/chart/values.schema.json"))), &values)).To(Succeed())
	addFields(add, "chart", &values)
	return slices.Compact(slices.Sorted(slices.Values(lines)))
}

func addFields(add func(string, ...any), path string, schema *apiextensionsv1.JSONSchemaProps) {
	add("%s", strings.TrimSpace(path+" "+schema.Type))
	for _, value := range schema.Enum {
		add("%s = %s", path, value.Raw)
	}
	for name, field := range schema.Properties {
		addFields(add, path+"."+name, &field)
	}
	if schema.Items != nil {
		addFields(add, path+"[]", schema.Items.Schema)
	}
}
