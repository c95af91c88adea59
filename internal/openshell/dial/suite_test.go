package dial_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

var ctx = context.Background()

func TestDial(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "Client")
}

//nolint:unparam // The result lets it be called at the top level, as Describe is.
func inEachDialect(subject string, specs func(version string)) bool {
	return Describe(subject, func() {
		for _, version := range simulator.Versions {
			Context("on "+version, func() { specs(version) })
		}
	})
}

func start(options simulator.Options) *simulator.Simulator {
	GinkgoHelper()
	gateway := must(simulator.Start(options))
	DeferCleanup(gateway.Close)
	return gateway
}

func connect(config dial.Config) (openshell.Client, error) {
	client, err := dial.Dial(ctx, config)
	if err == nil {
		DeferCleanup(client.Close)
	}
	return client, err
}

// withSandbox starts a gateway that has one ready sandbox, and connects to it.
func withSandbox(version string) (*simulator.Simulator, openshell.Client, openshell.Ref) {
	GinkgoHelper()
	gateway := start(simulator.Options{Version: version})
	sandbox := must(gateway.CreateSandbox(openshell.NewSandbox{Name: "dev"}))
	return gateway, must(connect(dial.Config{Endpoint: gateway.Endpoint()})), sandbox.Ref
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func errorOf[T any](_ T, err error) error { return err }
