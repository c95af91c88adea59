package simulator

import (
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// unmarshal refuses what Go's decoder would skip in silence: a wrong wire type, on which a real gateway fails, and
// a field that the release does not know, which a real gateway drops.
func (r release) unmarshal(data []byte, message proto.Message) error {
	if err := r.checkFields(data, message.ProtoReflect().Descriptor()); err != nil {
		return err
	}
	if err := proto.Unmarshal(data, message); err != nil {
		return undecodable(err.Error())
	}
	return nil
}

func (r release) checkFields(data []byte, message protoreflect.MessageDescriptor) error {
	for len(data) > 0 {
		number, wireType, size := protowire.ConsumeField(data)
		if size < 0 {
			return undecodable(string(message.Name()) + ": " + protowire.ParseError(size).Error())
		}
		field := message.Fields().ByNumber(number)
		if field == nil {
			return invalid("%s has no field %d in OpenShell %s", message.Name(), number, r.name)
		}
		name := string(message.Name()) + "." + string(field.Name())
		if packed := field.IsList() && wireType == protowire.BytesType; !packed && wireType != wireTypeOf(field.Kind()) {
			return undecodable(name + ": invalid wire type")
		}
		if !r.has(name) {
			return invalid("%s does not exist in OpenShell %s", name, r.name)
		}
		if field.Message() != nil {
			_, _, tagSize := protowire.ConsumeTag(data)
			body, _ := protowire.ConsumeBytes(data[tagSize:])
			if err := r.checkFields(body, field.Message()); err != nil {
				return err
			}
		}
		data = data[size:]
	}
	return nil
}

func wireTypeOf(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return protowire.Fixed64Type
	case protoreflect.FloatKind, protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return protowire.Fixed32Type
	default:
		return protowire.VarintType
	}
}

func undecodable(why string) error {
	return status.Error(codes.Internal, "failed to decode Protobuf message: "+why)
}
