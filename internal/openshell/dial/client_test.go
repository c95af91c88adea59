package dial_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

var _ = inEachDialect("A client", func(version string) {
	var (
		gateway *simulator.Simulator
		client  openshell.Client
		dev     openshell.Ref
	)
	BeforeEach(func() { gateway, client, dev = withSandbox(version) })

	It("reads every page of a list", func() {
		for i := range 2 * dialect.PageSize {
			must(gateway.CreateSandbox(openshell.NewSandbox{Name: fmt.Sprint("s", i)}))
		}
		ids := map[string]bool{}
		for _, sandbox := range must(client.ListSandboxes(ctx)) {
			ids[sandbox.ID] = true
		}
		Expect(ids).To(HaveLen(2*dialect.PageSize + 1))
	})

	It("never reads a denial as absence", func() {
		gateway.Reconfigure(func(o *simulator.Options) { o.DeniedWorkspaces = []string{"default"} })
		Expect(errorOf(client.GetSandbox(ctx, dev.Name))).To(MatchError(openshell.ErrForbidden))
		Expect(errorOf(client.DeleteSandbox(ctx, dev.Name))).To(MatchError(openshell.ErrForbidden))
	})

	It("reads no answer as unreachable, and works again afterwards", func() {
		release := gateway.Block("GetSandbox")
		short, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		defer cancel()
		Expect(errorOf(client.GetSandbox(short, dev.Name))).To(MatchError(openshell.ErrUnreachable))
		release()
		Expect(client.GetSandbox(ctx, dev.Name)).To(HaveField("Ref", dev))
	})

	It("is done once its gateway has gone, and never speaks to the next one", func() {
		Expect(gateway.Rebuild("")).To(Succeed())
		Eventually(client.Done()).Should(BeClosed())
		gateway.ResetCalls()
		Expect(errorOf(client.GetSandbox(ctx, dev.Name))).To(MatchError(openshell.ErrUnreachable))
		Expect(errorOf(client.WatchSandbox(ctx, dev, openshell.WatchOptions{}))).To(MatchError(openshell.ErrUnreachable))
		Expect(gateway.Calls()).To(BeEmpty())
	})

	It("hides a key that the gateway quotes in a refusal", func() {
		gateway.FailNext("CreateProvider", status.Error(codes.InvalidArgument, "bad key hidden-value"))
		_, err := client.CreateProvider(ctx, openshell.NewProvider{Name: "p", Type: "t", Credentials: openshell.Credentials{"KEY": "hidden-value\n"}})
		Expect(err).To(And(MatchError(openshell.ErrInvalid), MatchError(HaveSuffix("bad key [redacted]"))))
	})
})

var _ = Describe("A client", func() {
	It("refuses by name what the release lacks, and sends nothing", func() {
		gateway, client, dev := withSandbox("0.0.99")
		create := func(spec openshell.SandboxSpec) error {
			return errorOf(client.CreateSandbox(ctx, openshell.NewSandbox{Name: "new", Spec: spec}))
		}
		Expect(create(openshell.SandboxSpec{Command: []string{"agent"}})).To(MatchError(HavePrefix("command needs OpenShell 0.0.111")))
		Expect(create(openshell.SandboxSpec{RestartPolicy: openshell.RestartAlways})).To(MatchError(HavePrefix("restartPolicy needs OpenShell 0.1.3")))
		Expect(client.StopSandbox(ctx, dev.Name)).To(BeAssignableToTypeOf(&openshell.UnsupportedError{}))
		Expect(gateway.Mutations()).To(BeEmpty())
	})

	It("reports a delete that may have leaked the pod", func() {
		gateway, client, dev := withSandbox("0.0.116")
		gateway.LeakEarlyDeletes(time.Hour)
		Expect(client.DeleteSandbox(ctx, dev.Name)).To(Equal(openshell.Deletion{MayHaveLeaked: true}))
	})

	It("tells an observer of each call and its code", func() {
		var seen []string
		observe := func(method, code string, _ time.Duration) { seen = append(seen, method+" "+code) }
		client := must(connect(dial.Config{Endpoint: start(simulator.Options{}).Endpoint(), Observe: observe}))
		Expect(errorOf(client.GetSandbox(ctx, "missing"))).To(MatchError(openshell.ErrNotFound))
		Expect(seen).To(ContainElements("Health OK", "GetSandbox NotFound"))
	})
})
