package dialect

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// document is a type that is copied to and from a message field by field, matching JSON names to field names.
// Policies and profiles have over a hundred fields, and the generations differ in two regular ways only:
// a word may be an enum, and a duration may be a count of seconds.
type document interface {
	openshell.Policy | openshell.Profile
}

// Encode returns a document as a message, or nil for nil. A value that the message cannot hold is ErrInvalid.
func Encode[M any, Message interface {
	*M
	proto.Message
}, D document](doc *D) (Message, error) {
	if doc == nil {
		return nil, nil
	}
	message := Message(new(M))
	if err := encodeStruct(reflect.ValueOf(*doc), message.ProtoReflect()); err != nil {
		return nil, fmt.Errorf("%w: %w", openshell.ErrInvalid, err)
	}
	return message, nil
}

// Decode returns a message as a document, or nil for nil.
func Decode[D document](message proto.Message) *D {
	if !message.ProtoReflect().IsValid() {
		return nil
	}
	doc := new(D)
	decodeStruct(message.ProtoReflect(), reflect.ValueOf(doc).Elem())
	return doc
}

// wireField finds a struct field's counterpart, which is nil if this generation has none.
func wireField(field reflect.StructField, message protoreflect.Message) (string, protoreflect.FieldDescriptor) {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	fields := message.Descriptor().Fields()
	if found := fields.ByName(protoreflect.Name(name)); found != nil {
		return name, found
	}
	return name, fields.ByName(protoreflect.Name(name + "_seconds"))
}

func encodeStruct(from reflect.Value, to protoreflect.Message) error {
	for field, value := range from.Fields() {
		if value.Kind() != reflect.Struct && value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0 {
			continue
		}
		name, target := wireField(field, to)
		if target == nil {
			return fmt.Errorf("%s: this generation has no such field", name)
		}
		encoded, err := encodeField(value, target, to.NewField(target))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		to.Set(target, encoded)
	}
	return nil
}

func encodeField(from reflect.Value, field protoreflect.FieldDescriptor, blank protoreflect.Value) (protoreflect.Value, error) {
	switch {
	case field.IsMap():
		for key, item := range from.Seq2() {
			encoded, err := encodeValue(item, field.MapValue(), blank.Map().NewValue())
			if err != nil {
				return blank, err
			}
			blank.Map().Set(protoreflect.ValueOfString(key.String()).MapKey(), encoded)
		}
	case field.IsList():
		for _, item := range from.Seq2() {
			encoded, err := encodeValue(item, field, blank.List().NewElement())
			if err != nil {
				return blank, err
			}
			blank.List().Append(encoded)
		}
	default:
		return encodeValue(reflect.Indirect(from), field, blank)
	}
	return blank, nil
}

func encodeValue(from reflect.Value, field protoreflect.FieldDescriptor, blank protoreflect.Value) (protoreflect.Value, error) {
	switch value := from.Interface().(type) {
	case time.Duration:
		if field.Message() == nil {
			return protoreflect.ValueOfInt64(int64(value / time.Second)), nil
		}
		return protoreflect.ValueOfMessage(durationpb.New(value).ProtoReflect()), nil
	case json.RawMessage:
		object := &structpb.Struct{}
		return protoreflect.ValueOfMessage(object.ProtoReflect()), object.UnmarshalJSON(value)
	}
	switch field.Kind() {
	case protoreflect.MessageKind:
		return blank, encodeStruct(from, blank.Message())
	case protoreflect.EnumKind:
		values := field.Enum().Values()
		for i := range values.Len() {
			if number := values.Get(i).Number(); enumWord(field.Enum(), number) == from.String() {
				return protoreflect.ValueOfEnum(number), nil
			}
		}
		return blank, fmt.Errorf("this generation has no value %q", from.String())
	default:
		return protoreflect.ValueOf(from.Interface()), nil
	}
}

func decodeStruct(from protoreflect.Message, to reflect.Value) {
	for field, value := range to.Fields() {
		if _, source := wireField(field, from); source != nil && from.Has(source) {
			value.Set(decodeField(from.Get(source), source, field.Type))
		}
	}
}

func decodeField(from protoreflect.Value, field protoreflect.FieldDescriptor, to reflect.Type) reflect.Value {
	switch {
	case field.IsMap():
		items := reflect.MakeMap(to)
		for key, item := range from.Map().Range {
			items.SetMapIndex(reflect.ValueOf(key.String()), decodeValue(item, field.MapValue(), to.Elem()))
		}
		return items
	case field.IsList():
		items := reflect.MakeSlice(to, 0, from.List().Len())
		for i := range from.List().Len() {
			items = reflect.Append(items, decodeValue(from.List().Get(i), field, to.Elem()))
		}
		return items
	case to.Kind() == reflect.Pointer:
		pointer := reflect.New(to.Elem())
		pointer.Elem().Set(decodeValue(from, field, to.Elem()))
		return pointer
	default:
		return decodeValue(from, field, to)
	}
}

func decodeValue(from protoreflect.Value, field protoreflect.FieldDescriptor, to reflect.Type) reflect.Value {
	switch {
	case field.Enum() != nil:
		return reflect.ValueOf(enumWord(field.Enum(), from.Enum()))
	case field.Message() == nil && to == reflect.TypeFor[time.Duration]():
		return reflect.ValueOf(time.Duration(from.Int()) * time.Second)
	case field.Message() == nil:
		return reflect.ValueOf(from.Interface())
	}
	switch message := from.Message().Interface().(type) {
	case *durationpb.Duration:
		return reflect.ValueOf(message.AsDuration())
	case *structpb.Struct:
		// AsMap gives only what JSON can hold, and unlike protojson this spells it the same way each time.
		object, _ := json.Marshal(message.AsMap())
		return reflect.ValueOf(json.RawMessage(object))
	default:
		value := reflect.New(to).Elem()
		decodeStruct(from.Message(), value)
		return value
	}
}

// enumWord spells NETWORK_ACCESS_PRESET_READ_ONLY as read-only, and a value that is newer than we are as its number.
func enumWord(enum protoreflect.EnumDescriptor, number protoreflect.EnumNumber) string {
	value := enum.Values().ByNumber(number)
	if value == nil {
		return strconv.Itoa(int(number))
	}
	prefix := strings.TrimSuffix(string(enum.Values().ByNumber(0).Name()), "UNSPECIFIED")
	return strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(string(value.Name()), prefix)), "_", "-")
}
