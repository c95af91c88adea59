// Package managed specifies managed gateways, OIDC and GitOps, on a control plane with a stand-in for the node.
package managed

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

func TestManaged(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Managed gateways")
}

var (
	cluster *testbed.Cluster
	w       *testbed.World
)

var _ = BeforeSuite(func() {
	cluster = testbed.StartCluster()
	cluster.InstallAgentSandboxCRD()
})

var _ = BeforeEach(func() {
	w = cluster.NewIdleWorld()
	w.Operator.Options.Dial = testbed.DialNode
	w.Operator.Start()
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func object(manifest string) *unstructured.Unstructured {
	GinkgoHelper()
	var parsed unstructured.Unstructured
	Expect(yaml.Unmarshal([]byte(manifest), &parsed)).To(Succeed())
	return &parsed
}

// newGateway returns the Gateway "main", not yet created, with a spec given as YAML.
func newGateway(spec string) *v1alpha1.Gateway {
	GinkgoHelper()
	gateway := &v1alpha1.Gateway{ObjectMeta: w.Meta("main")}
	Expect(yaml.UnmarshalStrict([]byte(spec), &gateway.Spec)).To(Succeed())
	return gateway
}

func specFor(version string) string {
	return fmt.Sprintf("managed: {version: %s, allowPrivilegedSandboxes: %t}", version, strings.HasPrefix(version, "0.0."))
}

// startGateway creates the Gateway "main", with a node to run it.
func startGateway(spec string) (*v1alpha1.Gateway, *node) {
	GinkgoHelper()
	gateway := newGateway(spec)
	n := newNode(gateway)
	w.Create(gateway)
	return gateway, n
}

func readyGateway(spec string) (*v1alpha1.Gateway, *node) {
	GinkgoHelper()
	gateway, n := startGateway(spec)
	Eventually(w.Live(gateway)).Should(testbed.BeReady())
	return gateway, n
}

// patch merges YAML into a Gateway's spec.
func patch(gateway *v1alpha1.Gateway, spec string) error {
	return w.Client.Patch(w.Ctx, gateway, client.RawPatch(types.MergePatchType, must(yaml.YAMLToJSON([]byte("spec: {"+spec+"}")))))
}

func secret(name string, data map[string]string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: w.Meta(name), StringData: data}
}

func read[T client.Object](object T) T {
	GinkgoHelper()
	must(w.Live(object)())
	return object
}

func exists(object client.Object) (bool, error) {
	_, err := w.Live(object)()
	return err == nil, client.IgnoreNotFound(err)
}

// afterProbe is Live for what the operator finds only when it looks again.
func afterProbe(object client.Object) func() (client.Object, error) {
	return func() (client.Object, error) {
		w.Clock.Step(2 * time.Second)
		return w.Live(object)()
	}
}
