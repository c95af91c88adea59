package simulator_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

const service = "/openshell.v1.OpenShell/"

func rawConnection(sim *simulator.Simulator) *grpc.ClientConn {
	conn := must(grpc.NewClient(sim.Address(), grpc.WithTransportCredentials(insecure.NewCredentials())))
	DeferCleanup(conn.Close)
	return conn
}

func withUnknownField(message proto.Message) proto.Message {
	message.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
	return message
}

var _ = Describe("The wire", func() {
	scope := &v01pb.WorkspaceSelector{Selection: &v01pb.WorkspaceSelector_Workspace{Workspace: "default"}}
	restarting := &v01pb.SandboxSpec{RestartPolicy: v01pb.SandboxRestartPolicy_SANDBOX_RESTART_POLICY_ALWAYS}

	DescribeTable("refuses", func(version, method string, request proto.Message, code codes.Code) {
		sim := start(simulator.Options{Version: version})
		must(sim.CreateSandbox(openshell.NewSandbox{Name: "dev"}))
		Expect(status.Code(rawConnection(sim).Invoke(ctx, service+method, request, &emptypb.Empty{}))).To(Equal(code))
	},
		Entry("a field that no release has", "0.1.7", "GetSandbox", withUnknownField(&v01pb.GetSandboxRequest{Name: "dev", WorkspaceScope: scope}), codes.InvalidArgument),
		Entry("a field of a later 0.1.x", "0.1.2", "CreateSandbox", &v01pb.CreateSandboxRequest{WorkspaceScope: scope, Spec: restarting}, codes.InvalidArgument),
		Entry("a field of a later 0.0.x", "0.0.110", "CreateSandbox", &v00pb.CreateSandboxRequest{Spec: &v00pb.SandboxSpec{Command: []string{"true"}}}, codes.InvalidArgument),
		Entry("a call of a later release", "0.0.104", "StopSandbox", &v00pb.StopSandboxRequest{Name: "dev"}, codes.Unimplemented),
		Entry("the new dialect, as if the sandbox were gone", "0.0.116", "GetSandbox", &v01pb.GetSandboxRequest{Name: "dev", WorkspaceScope: scope}, codes.NotFound),
		Entry("the old dialect, as undecodable", "0.1.7", "GetSandbox", &v00pb.GetSandboxRequest{Name: "dev", Workspace: "default"}, codes.Internal),
	)

	It("holds up a call on a connection that has 200 streams", func() {
		sim := start(simulator.Options{})
		must(sim.CreateSandbox(openshell.NewSandbox{Name: "dev"}))
		conn := rawConnection(sim)
		health := func(timeout time.Duration) error {
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			return conn.Invoke(ctx, service+"Health", &commonpb.HealthRequest{}, &emptypb.Empty{})
		}
		watch := func() {
			stream := must(conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, service+"WatchSandbox"))
			Expect(stream.SendMsg(&v01pb.WatchSandboxRequest{Sandbox: "dev", WorkspaceScope: scope})).To(Succeed())
			Expect(stream.RecvMsg(&emptypb.Empty{})).To(Succeed())
		}
		for range 199 {
			watch()
		}
		Expect(health(time.Minute)).To(Succeed())
		watch()
		Expect(status.Code(health(200 * time.Millisecond))).To(Equal(codes.DeadlineExceeded))
	})
})
