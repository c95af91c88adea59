package simulator_test

import (
	"context"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

func TestSimulator(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "Simulator")
}

var ctx = context.Background()

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func start(options simulator.Options) *simulator.Simulator {
	GinkgoHelper()
	sim := must(simulator.Start(options))
	DeferCleanup(sim.Close)
	return sim
}

func connect(sim *simulator.Simulator) openshell.Client {
	GinkgoHelper()
	client := must(dial.Dial(ctx, dial.Config{Endpoint: sim.Endpoint()}))
	DeferCleanup(client.Close)
	return client
}

// rig is a simulator with a client and one sandbox, which is named dev.
type rig struct {
	sim    *simulator.Simulator
	client openshell.Client
	dev    openshell.Ref
	legacy bool
}

func (r *rig) run(script string) string {
	GinkgoHelper()
	var output strings.Builder
	must(r.client.Exec(ctx, r.dev, openshell.Command{Args: []string{"sh", "-c", script}, Stdout: &output}))
	return strings.TrimSpace(output.String())
}

func (r *rig) log() (messages []string) {
	GinkgoHelper()
	for _, line := range must(r.client.SandboxLog(ctx, r.dev)) {
		messages = append(messages, line.Message)
	}
	return messages
}

func (r *rig) restartSandbox(name string) {
	GinkgoHelper()
	Expect(r.client.StopSandbox(ctx, name)).To(Succeed())
	Expect(r.client.StartSandbox(ctx, name)).To(Succeed())
}

func describeEach(subject string, specs func(*rig)) bool { //nolint:unparam // The result lets it stand at the top level.
	return Describe(subject, func() {
		for _, version := range simulator.Versions {
			Context("on "+version, func() {
				r := &rig{legacy: strings.HasPrefix(version, "0.0.")}
				BeforeEach(func() { r.setUp(version) })
				specs(r)
			})
		}
	})
}

func (r *rig) setUp(version string) {
	r.sim = start(simulator.Options{Version: version})
	r.client = connect(r.sim)
	spec := openshell.SandboxSpec{Env: map[string]string{"PROMPT_COMMAND": "echo hook-$((6*7))"}}
	r.dev = must(r.client.CreateSandbox(ctx, openshell.NewSandbox{Name: "dev", Spec: spec})).Ref
}
