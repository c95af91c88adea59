package dialect

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
)

// Meta is either generation's object metadata.
type Meta interface {
	GetId() string
	GetName() string
	GetWorkspace() string
	GetLabels() map[string]string
	GetAnnotations() map[string]string
	GetResourceVersion() uint64
}

// Spec is either generation's sandbox spec.
type Spec interface {
	GetTemplate() *commonpb.SandboxTemplate
	GetResourceRequirements() *commonpb.ResourceRequirements
	GetEnvironment() map[string]string
	GetProviders() []string
	GetCommand() []string
	GetTty() bool
}

// Status is either generation's sandbox status.
type Status[Phase ~int32] interface {
	GetPhase() Phase
	GetConditions() []*commonpb.SandboxCondition
	GetCurrentPolicyVersion() uint32
	GetMainProcessInstanceId() string
}

// The generations agree on every number that both have.
var phases = map[int32]openshell.Phase{
	1: openshell.PhaseProvisioning, 2: openshell.PhaseReady, 3: openshell.PhaseError, 4: openshell.PhaseDeleting,
	6: openshell.PhaseStopping, 7: openshell.PhaseStopped, 8: openshell.PhaseStarting, 9: openshell.PhaseCompleted,
	11: openshell.PhaseSuspending, 12: openshell.PhaseSuspended,
}

// Sandbox converts all but the creation time, the policy, the restart policy and the exit code.
func Sandbox[Phase ~int32](meta Meta, spec Spec, status Status[Phase]) *openshell.Sandbox {
	template := spec.GetTemplate()
	sandbox := &openshell.Sandbox{
		Ref:         openshell.Ref{Name: meta.GetName(), ID: meta.GetId()},
		Workspace:   meta.GetWorkspace(),
		Labels:      meta.GetLabels(),
		Annotations: meta.GetAnnotations(),
		Spec: openshell.SandboxSpec{
			Image:            template.GetImage(),
			Command:          spec.GetCommand(),
			TTY:              spec.GetTty(),
			Env:              spec.GetEnvironment(),
			RuntimeClassName: template.GetRuntimeClassName(),
			Requests:         quantities(template, "requests"),
			Limits:           quantities(template, "limits"),
			Providers:        spec.GetProviders(),
			Placement:        DecodePlacement(template.GetDriverConfig()),
		},
		Phase:         cmp.Or(phases[int32(status.GetPhase())], openshell.PhaseUnknown),
		InstanceID:    status.GetMainProcessInstanceId(),
		PolicyVersion: status.GetCurrentPolicyVersion(),
	}
	if gpu := spec.GetResourceRequirements().GetGpu(); gpu != nil {
		sandbox.Spec.GPUs = max(gpu.GetCount(), 1)
	}
	for _, c := range status.GetConditions() {
		sandbox.Conditions = append(sandbox.Conditions,
			openshell.Condition{Type: c.GetType(), Status: c.GetStatus(), Reason: c.GetReason(), Message: c.GetMessage()})
	}
	return sandbox
}

func quantities(template *commonpb.SandboxTemplate, section string) map[string]string {
	fields := template.GetResources().GetFields()[section].GetStructValue().GetFields()
	if len(fields) == 0 {
		return nil
	}
	byName := make(map[string]string, len(fields))
	for name, quantity := range fields {
		byName[name] = quantity.GetStringValue()
	}
	return byName
}

// Template is the part of a spec that shapes the pod.
func Template(spec openshell.SandboxSpec) (*commonpb.SandboxTemplate, error) {
	template := &commonpb.SandboxTemplate{Image: spec.Image, RuntimeClassName: spec.RuntimeClassName}
	sections := map[string]*structpb.Value{}
	for section, byName := range map[string]map[string]string{"requests": spec.Requests, "limits": spec.Limits} {
		fields := map[string]*structpb.Value{}
		for name, quantity := range byName {
			fields[name] = structpb.NewStringValue(quantity)
		}
		if len(fields) > 0 {
			sections[section] = structpb.NewStructValue(&structpb.Struct{Fields: fields})
		}
	}
	if len(sections) > 0 {
		template.Resources = &structpb.Struct{Fields: sections}
	}
	var err error
	template.DriverConfig, err = encodePlacement(spec.Placement)
	return template, err
}

// GPUs is nil for none, as the gateway refuses a count of zero.
func GPUs(count uint32) *commonpb.ResourceRequirements {
	if count == 0 {
		return nil
	}
	return &commonpb.ResourceRequirements{Gpu: &commonpb.GpuResourceRequirements{Count: &count}}
}

type logLine interface {
	GetSource() string
	GetLevel() string
	GetTarget() string
	GetMessage() string
}

// LogLine converts either generation's log line.
func LogLine(line logLine, at time.Time) *openshell.LogLine {
	source := cmp.Or(openshell.LogSource(line.GetSource()), openshell.SourceGateway)
	return &openshell.LogLine{Time: at, Source: source, Level: line.GetLevel(), Target: line.GetTarget(), Message: line.GetMessage()}
}

type platformEvent interface {
	GetType() string
	GetReason() string
	GetMessage() string
}

// PlatformEvent converts either generation's platform event.
func PlatformEvent(event platformEvent, at time.Time) *openshell.PlatformEvent {
	return &openshell.PlatformEvent{Time: at, Warning: event.GetType() == "Warning", Reason: event.GetReason(), Message: event.GetMessage()}
}

// Watch turns a stream's messages into events. It skips those that convert to none, as a newer gateway's may.
type Watch[Message any] struct {
	Recv    func() (*Message, error)
	Convert func(*Message) openshell.Event
}

// Next implements openshell.Watch.
func (w Watch[Message]) Next() (openshell.Event, error) {
	for {
		message, err := w.Recv()
		if err != nil {
			return openshell.Event{}, err
		}
		if event := w.Convert(message); event != (openshell.Event{}) {
			return event, nil
		}
	}
}

// Each converts a list.
func Each[From, To any](items []From, convert func(From) *To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = *convert(item)
	}
	return converted
}
