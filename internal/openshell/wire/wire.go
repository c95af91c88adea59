// Package wire holds the protobuf messages of both dialects: commonpb what they share, v00pb and v01pb the rest.
//
// OpenShell gives both generations one proto package, and Go's registry cannot hold a name twice. So ours have
// packages of their own, and the generated clients and servers need the real service name put back.
package wire

import (
	"strings"

	"google.golang.org/grpc"
)

// ServiceName is what a gateway of either generation serves.
const ServiceName = "openshell.v1.OpenShell"

// InferenceServiceName is a second service of 0.0.x.
const InferenceServiceName = "openshell.inference.v1.Inference"

// Path is the path of a method, such as Health, on the wire.
func Path(method string) string {
	if strings.HasSuffix(method, "InferenceRoute") {
		return "/" + InferenceServiceName + "/" + method
	}
	return "/" + ServiceName + "/" + method
}

// Service returns a generated service description under the name that clients call.
func Service(generated grpc.ServiceDesc) *grpc.ServiceDesc {
	generated.ServiceName = ServiceName
	return &generated
}
