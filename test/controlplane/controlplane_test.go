package controlplane_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/test/controlplane"
)

func TestControlPlane(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Control plane")
}

var plane *controlplane.ControlPlane

var _ = BeforeSuite(func() {
	var err error
	plane, err = controlplane.Start()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(plane.Stop)
})

// canI answers "yes" or "no". kubectl fails on "no", so its error says nothing more.
func canI(ctx context.Context, args ...string) string {
	answer, _ := plane.Run(ctx, append([]string{"auth", "can-i"}, args...)...)
	return answer
}

var _ = Describe("The shipped RBAC", func() {
	It("lets the operator lead, and does not make it an administrator", func(ctx SpecContext) {
		operator := "--kubeconfig=" + plane.OperatorKubeconfig
		Expect(canI(ctx, operator, "create", "leases", "-n", controlplane.OperatorNamespace)).To(HavePrefix("yes"))
		Expect(canI(ctx, operator, "create", "leases", "-n", "default")).To(HavePrefix("no"))
		Expect(canI(ctx, operator, "create", "pods", "-n", "default")).To(HavePrefix("no"))
	})

	It("lets a namespace's editors write Sandboxes, but only read Gateways", func(ctx SpecContext) {
		Expect(plane.Run(ctx, "create", "rolebinding", "editor", "--clusterrole=edit", "--user=editor")).Error().NotTo(HaveOccurred())
		Eventually(canI, "30s").WithContext(ctx).WithArguments("--as=editor", "create", "sandboxes.openshell-operator.dev").Should(HavePrefix("yes"))
		Eventually(canI, "30s").WithContext(ctx).WithArguments("--as=editor", "get", "gateways.openshell-operator.dev").Should(HavePrefix("yes"))
		Expect(canI(ctx, "--as=editor", "create", "gateways.openshell-operator.dev")).To(HavePrefix("no"))
	})
})
