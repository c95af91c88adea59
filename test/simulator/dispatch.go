package simulator

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// service wraps the gateway's handlers in decoding, login and interception. It leaves out what the release lacks.
func (s *server) service() *grpc.ServiceDesc {
	service := wire.Service(v01pb.OpenShell_ServiceDesc)
	unary, streams := service.Methods, service.Streams
	service.Methods, service.Streams = nil, nil
	for _, desc := range unary {
		if method, ok := s.method(desc.MethodName); ok {
			desc.Handler = method.unary(desc.Handler)
			service.Methods = append(service.Methods, desc)
		}
	}
	for _, desc := range streams {
		if method, ok := s.method(desc.StreamName); ok {
			desc.Handler = method.streaming(desc.Handler)
			service.Streams = append(service.Streams, desc)
		}
	}
	return service
}

// method is one call of one run of the gateway.
type method struct {
	*server
	name    string
	request protoreflect.MessageDescriptor
	// legacy is the call as 0.0.x has it, when that is the dialect being served.
	legacy protoreflect.MethodDescriptor
}

func (s *server) method(name string) (method, bool) {
	m := method{server: s, name: name, request: findMethod(&v01pb.Sandbox{}, name).Input()}
	if s.release.legacy {
		if m.legacy = legacyMethod(name); m.legacy == nil {
			return m, false
		}
	}
	return m, s.release.has(name)
}

// findMethod looks in the service of the proto package that the sample is from.
func findMethod(sample proto.Message, name string) protoreflect.MethodDescriptor {
	service := sample.ProtoReflect().Descriptor().FullName().Parent().Append("OpenShell")
	found, _ := protoregistry.GlobalFiles.FindDescriptorByName(service.Append(protoreflect.Name(name)))
	method, _ := found.(protoreflect.MethodDescriptor)
	return method
}

func newMessage(descriptor protoreflect.MessageDescriptor) protoreflect.Message {
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(descriptor.FullName())
	if err != nil {
		panic(err) // The descriptor came from the same registry.
	}
	return messageType.New()
}

func (m method) unary(handler grpc.MethodHandler) grpc.MethodHandler {
	return func(service any, ctx context.Context, receive func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		var response any
		err := m.serve(ctx, receive, func(request proto.Message) (err error) {
			response, err = handler(service, ctx, func(into any) error { return merge(into, request) }, nil)
			return err
		})
		if err != nil {
			return nil, err
		}
		return m.encode(response), nil
	}
}

func (m method) streaming(handler grpc.StreamHandler) grpc.StreamHandler {
	return func(service any, stream grpc.ServerStream) error {
		return m.serve(stream.Context(), stream.RecvMsg, func(request proto.Message) error {
			return handler(service, &translatedStream{ServerStream: stream, method: m, first: request})
		})
	}
}

// serve reads the first message before anything else, because it names the sandbox.
func (m method) serve(ctx context.Context, receive func(any) error, handle func(proto.Message) error) error {
	request, err := m.decode(receive)
	call, options := m.gateway.describe(m.name, request), m.gateway.currentOptions()
	if !options.ForgetCalls {
		m.calls.record(call)
	}
	if err == nil && m.name != "Health" {
		err = authenticate(ctx, options)
	}
	if err != nil {
		return err
	}
	return m.calls.intercept(ctx, call, func() error {
		if m.stopped.Load() {
			return ErrUnavailable
		}
		return handle(request)
	})
}

func (m method) decode(receive func(any) error) (proto.Message, error) {
	request := newMessage(m.request)
	// A message with no fields keeps every byte as unknown.
	var raw emptypb.Empty
	if err := receive(&raw); err != nil {
		return request.Interface(), err
	}
	data := raw.ProtoReflect().GetUnknown()
	if m.legacy == nil {
		return request.Interface(), m.release.unmarshal(data, request.Interface())
	}
	old := newMessage(m.legacy.Input())
	if err := m.release.unmarshal(data, old.Interface()); err != nil {
		return request.Interface(), err
	}
	return request.Interface(), fromLegacy(old, request)
}

func (m method) encode(response any) any {
	if m.legacy == nil {
		return response
	}
	old := newMessage(m.legacy.Output())
	toLegacy(response.(proto.Message).ProtoReflect(), old)
	return old.Interface()
}

type translatedStream struct {
	grpc.ServerStream
	method method
	first  proto.Message
}

func (s *translatedStream) RecvMsg(into any) (err error) {
	request := s.first
	if s.first = nil; request == nil {
		if request, err = s.method.decode(s.ServerStream.RecvMsg); err != nil {
			return err
		}
	}
	return merge(into, request)
}

func (s *translatedStream) SendMsg(response any) error {
	return s.ServerStream.SendMsg(s.method.encode(response))
}

func merge(into any, from proto.Message) error {
	proto.Merge(into.(proto.Message), from)
	return nil
}
