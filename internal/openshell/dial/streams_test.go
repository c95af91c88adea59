package dial_test

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing/iotest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dial"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

var _ = inEachDialect("Streams", func(version string) {
	var (
		gateway *simulator.Simulator
		client  openshell.Client
		dev     openshell.Ref
	)
	BeforeEach(func() { gateway, client, dev = withSandbox(version) })

	It("block neither calls nor one another, beyond the 200 that a connection holds", func() {
		const count = 450
		watching, cancel := context.WithCancel(ctx)
		defer cancel()
		var watches []openshell.Watch
		for range count {
			watches = append(watches, must(client.WatchSandbox(watching, dev, openshell.WatchOptions{})))
		}
		Expect(gateway.Watches(dev.Name)).To(Equal(count))
		Expect(client.GetSandbox(ctx, dev.Name)).To(HaveField("Ref", dev))
		Expect(client.Exec(ctx, dev, openshell.Command{Args: []string{"true"}})).To(BeZero())

		Expect(gateway.Log(dev.Name, "marker")).To(Succeed())
		for _, watch := range watches {
			for event := must(watch.Next()); event.Log == nil || event.Log.Message != "marker"; {
				event = must(watch.Next())
			}
		}
		cancel()
		Eventually(gateway.Watches).WithArguments(dev.Name).Should(BeZero())
		Expect(client.GetSandbox(ctx, dev.Name)).To(HaveField("Ref", dev))
	})

	It("never skip a watch's events in silence", func() {
		watch := must(client.WatchSandbox(ctx, dev, openshell.WatchOptions{}))
		Expect(gateway.OverrunWatches(dev.Name)).To(Succeed())
		Eventually(func() bool {
			event, err := watch.Next()
			return event.Gap || err != nil
		}).Should(BeTrue())
	})

	DescribeTable("give an error, and no exit code, for an exec that is cut by", func(cut func()) {
		output, result := gbytes.NewBuffer(), make(chan error, 1)
		go func() {
			result <- errorOf(client.Exec(ctx, dev, openshell.Command{Args: []string{"sh", "-c", "echo started; sleep 600"}, Stdout: output}))
		}()
		Eventually(output).Should(gbytes.Say("started"))
		cut()
		Eventually(result).Should(Receive(MatchError(openshell.ErrUnreachable)))
	},
		Entry("the gateway's end", func() { gateway.Down() }),
		Entry("the loss of the supervisor", func() { Expect(gateway.ReconnectSupervisor(dev.Name)).To(Succeed()) }),
		Entry("Close", func() { client.Close() }),
	)

	It("give an error for an exec whose stream ends well, but with no exit code", func() {
		client := must(connect(dial.Config{Endpoint: serveEmptyStreams(version)}))
		Expect(errorOf(client.Exec(ctx, dev, openshell.Command{Args: []string{"true"}}))).To(MatchError(ContainSubstring("no exit code")))
	})

	It("give an error for a watch that ends before its first event", func() {
		client := must(connect(dial.Config{Endpoint: serveEmptyStreams(version)}))
		Expect(errorOf(client.WatchSandbox(ctx, dev, openshell.WatchOptions{}))).To(MatchError(openshell.ErrUnreachable))
	})

	It("do not pass a broken input off as a whole one", func() {
		broken := errors.New("disk failed")
		stdin := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(broken))
		Expect(errorOf(client.Exec(ctx, dev, openshell.Command{Args: []string{"cat"}, Stdin: stdin}))).To(MatchError(broken))
	})
})

// serveEmptyStreams is a gateway that lets a client in, and ends every stream at once with OK.
func serveEmptyStreams(version string) (endpoint string) {
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		switch method, _ := grpc.MethodFromServerStream(stream); method {
		case wire.Path("Health"):
			return stream.SendMsg(&commonpb.HealthResponse{Version: version})
		case wire.Path("GetWorkspace"):
			return stream.SendMsg(&emptypb.Empty{})
		default:
			return stream.RecvMsg(&emptypb.Empty{})
		}
	}))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = server.Serve(listener) }()
	DeferCleanup(server.Stop)
	return "http://" + listener.Addr().String()
}
