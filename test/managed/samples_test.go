package managed

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/project"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = Describe("The samples", func() {
	// apply does what a sample's comments tell a person to, and gives each Gateway a simulator.
	apply := func(directory string) {
		tools := must(project.InstallTools("kustomize"))
		built := must(exec.CommandContext(w.Ctx, filepath.Join(tools, "kustomize"), "build", directory).Output())
		for manifest := range strings.SplitSeq(string(built), "\n---\n") {
			sample := object(manifest)
			sample.SetNamespace(w.Namespace)
			Expect(w.Client.Create(w.Ctx, sample, client.FieldValidation(metav1.FieldValidationStrict))).To(Succeed())
		}
		for name, variable := range map[string]string{"anthropic": "ANTHROPIC_API_KEY", "nvidia": "NVIDIA_API_KEY"} {
			w.Create(&corev1.Secret{ObjectMeta: w.Meta(name), StringData: map[string]string{variable: "a-key"}})
		}
		var gateways v1alpha1.GatewayList
		Expect(w.Client.List(w.Ctx, &gateways, client.InNamespace(w.Namespace))).To(Succeed())
		for _, gateway := range gateways.Items {
			if gateway.Spec.Managed != nil {
				newNode(&gateway)
				continue
			}
			endpoint := w.Simulator(simulator.Options{}).Endpoint()
			w.Edit(&gateway, func() { gateway.Spec.External.Endpoint = endpoint })
		}
	}
	// The external sample's address is a placeholder, which is replaced before any operator sees it.
	BeforeEach(func() { w.Operator.Stop() })

	expectReady := func(directory string) {
		apply(directory)
		w.Operator.Start()
		flawless := And(testbed.BeReady(), Not(testbed.HaveCondition(v1alpha1.ConditionPolicyWarning, metav1.ConditionTrue, "")))
		Eventually(func(g Gomega) {
			gateways, providers, sandboxes := &v1alpha1.GatewayList{}, &v1alpha1.ProviderList{}, &v1alpha1.SandboxList{}
			for _, list := range []client.ObjectList{gateways, providers, sandboxes} {
				g.Expect(w.Client.List(w.Ctx, list, client.InNamespace(w.Namespace))).To(Succeed())
				for _, resource := range must(meta.ExtractList(list)) {
					g.Expect(resource).To(flawless)
				}
			}
			g.Expect(sandboxes.Items).To(HaveEach(HaveField("Status.Phase", v1alpha1.PhaseReady)))
		}).WithTimeout(2 * time.Minute).Should(Succeed())
	}

	root := project.Path("config/samples")
	It("become Ready together", func() { expectReady(root) })
	entries, _ := os.ReadDir(root) // the spec above fails if there is no such directory
	for _, entry := range entries {
		if entry.IsDir() {
			It("become Ready alone: "+entry.Name(), func() { expectReady(filepath.Join(root, entry.Name())) })
		}
	}
})
