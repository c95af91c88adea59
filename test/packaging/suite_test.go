// Package packaging specifies the ways to install the operator: config/default and the chart.
package packaging

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/ssa/utils"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/test/controlplane"
	"github.com/openshell-operator/openshell-operator/test/project"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

func TestPackaging(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Packaging")
}

var (
	cluster *testbed.Cluster
	tools   string
)

var _ = BeforeSuite(func() {
	tools = must(project.InstallTools("helm", "kustomize"))
	cluster = testbed.StartCluster()
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func run(tool string, args ...string) (string, error) {
	cmd := exec.Command(filepath.Join(tools, tool), args...)
	cmd.Dir, cmd.Env = project.Path("."), append(os.Environ(), "KUBECONFIG="+cluster.Kubeconfig)
	var problems bytes.Buffer
	cmd.Stderr = &problems
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %v: %w: %s", tool, args, err, &problems)
	}
	return string(out), nil
}

func template(args ...string) (string, error) {
	return run("helm", append([]string{"template", "openshell-operator", "config/chart", "--namespace", controlplane.OperatorNamespace}, args...)...)
}

// objects maps "Kind name" to each object, and "Kind namespace/name" if it has a namespace.
func objects(manifests string, err error) map[string]*unstructured.Unstructured {
	GinkgoHelper()
	all := map[string]*unstructured.Unstructured{}
	for _, object := range must(utils.ReadObjects(strings.NewReader(must(manifests, err)))) {
		all[object.GetKind()+" "+strings.TrimPrefix(client.ObjectKeyFromObject(object).String(), "/")] = object
	}
	return all
}

func manager(all map[string]*unstructured.Unstructured) appsv1.Deployment {
	GinkgoHelper()
	return deployment(all, "openshell-operator")
}

func deployment(all map[string]*unstructured.Unstructured, name string) appsv1.Deployment {
	GinkgoHelper()
	var deployment appsv1.Deployment
	object := all["Deployment "+controlplane.OperatorNamespace+"/"+name]
	Expect(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, &deployment, true)).To(Succeed())
	return deployment
}
