package simulator

import (
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// This file translates between the messages of 0.0.x and those of 0.1.x. Most fields keep their number and meaning.
// Where 0.0.x sends an id in place of a name, or an offset in place of a page token, it is passed on as it is.

func legacyMethod(name string) protoreflect.MethodDescriptor {
	return findMethod(&v00pb.Sandbox{}, name)
}

// successor finds the field of a 0.1.x message that took an old field's place.
func successor(old protoreflect.FieldDescriptor, in protoreflect.Message) protoreflect.FieldDescriptor {
	fields := in.Descriptor().Fields()
	if scope := fields.ByName("workspace_scope"); scope != nil && (old.Name() == "workspace" || old.Name() == "all_workspaces") {
		return scope
	}
	if old.Name() == "deleted" {
		return fields.ByName("outcome")
	}
	if same := fields.ByNumber(old.Number()); same != nil {
		return same
	}
	// Times and durations moved up by 100.
	return fields.ByNumber(old.Number() + 100)
}

// spellings gives the strings that became enums, by number.
var spellings = map[protoreflect.Name][]string{
	"tls":         {"", "skip", "terminate", "passthrough"},
	"enforcement": {"", "enforce", "audit"},
	"access":      {"", "read-only", "read-write", "full"},
}

func fromLegacy(old, current protoreflect.Message) (err error) {
	old.Range(func(from protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		to := successor(from, current)
		switch {
		case to == nil:
			err = invalid("the simulator does not serve %s", from.FullName())
		case from.Kind() == to.Kind():
			err = copyField(value, current, to, fromLegacy)
		case current.Has(to):
			err = invalid("all_workspaces and workspace are mutually exclusive")
		case to.Enum() != nil:
			setSpelling(current, to, value.String())
		default:
			current.Set(to, modernValue(from, value))
		}
		return err == nil
	})
	return err
}

func modernValue(from protoreflect.FieldDescriptor, value protoreflect.Value) protoreflect.Value {
	switch from.Name() {
	case "workspace":
		return protoreflect.ValueOf(in(value.String()).ProtoReflect())
	case "all_workspaces":
		all := &v01pb.WorkspaceSelector_AllWorkspaces{AllWorkspaces: &v01pb.AllWorkspaces{}}
		return protoreflect.ValueOf((&v01pb.WorkspaceSelector{Selection: all}).ProtoReflect())
	case "limit":
		return protoreflect.ValueOf(int32(min(value.Uint(), maxPageSize)))
	case "offset":
		return protoreflect.ValueOf(strconv.FormatUint(value.Uint(), 10))
	case "created_at_ms":
		return protoreflect.ValueOf(timestamppb.New(time.UnixMilli(value.Int())).ProtoReflect())
	case "timeout_seconds":
		return protoreflect.ValueOf((&durationpb.Duration{Seconds: int64(value.Uint())}).ProtoReflect())
	default:
		return protoreflect.ValueOf((&durationpb.Duration{Seconds: value.Int()}).ProtoReflect())
	}
}

func toLegacy(current, old protoreflect.Message) {
	fields := old.Descriptor().Fields()
	for i := range fields.Len() {
		to := fields.Get(i)
		from := successor(to, current)
		switch {
		case from == nil:
		case from.Enum() != nil && to.Kind() == protoreflect.StringKind:
			old.Set(to, protoreflect.ValueOf(spelling(current, from)))
		case !current.Has(from):
		case from.Kind() == to.Kind():
			_ = copyField(current.Get(from), old, to, func(child, oldChild protoreflect.Message) error {
				toLegacy(child, oldChild)
				return nil
			})
		default:
			old.Set(to, legacyValue(from, current.Get(from)))
		}
	}
}

func legacyValue(from protoreflect.FieldDescriptor, value protoreflect.Value) protoreflect.Value {
	if from.Enum() != nil {
		return protoreflect.ValueOf(value.Enum() != v01pb.DeletionOutcome_DELETION_OUTCOME_ALREADY_ABSENT.Number())
	}
	if stamp, ok := value.Message().Interface().(*timestamppb.Timestamp); ok {
		return protoreflect.ValueOf(stamp.AsTime().UnixMilli())
	}
	return protoreflect.ValueOf(value.Message().Interface().(*durationpb.Duration).GetSeconds())
}

// copyField copies a value whose kind has not changed, and translates the messages in it.
func copyField(value protoreflect.Value, into protoreflect.Message, field protoreflect.FieldDescriptor, translate func(from, to protoreflect.Message) error) (err error) {
	element := func(from, blank protoreflect.Value) protoreflect.Value {
		child, isMessage := from.Interface().(protoreflect.Message)
		if !isMessage || child.Descriptor() == blank.Message().Descriptor() {
			return from
		}
		if failure := translate(child, blank.Message()); failure != nil {
			err = failure
		}
		return blank
	}
	switch {
	case field.IsList():
		list := into.Mutable(field).List()
		for i := range value.List().Len() {
			list.Append(element(value.List().Get(i), list.NewElement()))
		}
	case field.IsMap():
		entries := into.Mutable(field).Map()
		for key, entry := range value.Map().Range {
			entries.Set(key, element(entry, entries.NewValue()))
		}
	default:
		into.Set(field, element(value, into.NewField(field)))
	}
	return err
}

// setSpelling keeps a misspelt value among the unknown fields, because 0.0.x accepts it and gives it back.
func setSpelling(message protoreflect.Message, field protoreflect.FieldDescriptor, text string) {
	if number := slices.Index(spellings[field.Name()], text); number >= 0 {
		message.Set(field, protoreflect.ValueOf(protoreflect.EnumNumber(number)))
		return
	}
	message.SetUnknown(protowire.AppendString(protowire.AppendTag(message.GetUnknown(), field.Number(), protowire.BytesType), text))
}

func spelling(message protoreflect.Message, field protoreflect.FieldDescriptor) string {
	for unknown := message.GetUnknown(); len(unknown) > 0; {
		number, _, tagSize := protowire.ConsumeTag(unknown)
		text, size := protowire.ConsumeString(unknown[tagSize:])
		if number == field.Number() {
			return text
		}
		unknown = unknown[tagSize+size:]
	}
	if words, number := spellings[field.Name()], int(message.Get(field).Enum()); number >= 0 && number < len(words) {
		return words[number]
	}
	return ""
}
