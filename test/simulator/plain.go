package simulator

import (
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// This file converts between stored messages and the plain types in which tests read and write.

var restartPolicies = []openshell.RestartPolicy{"", openshell.RestartNever, openshell.RestartOnFailure, openshell.RestartAlways}

func (r release) plainSandbox(record *v01pb.Sandbox) openshell.Sandbox {
	record = proto.CloneOf(record)
	meta, spec, state := record.GetMetadata(), record.GetSpec(), record.GetStatus()
	plain := openshell.Sandbox{
		Ref: openshell.Ref{Name: meta.GetName(), ID: meta.GetId()}, Workspace: meta.GetWorkspace(),
		Labels: meta.GetLabels(), Annotations: meta.GetAnnotations(), Created: meta.GetCreatedTime().AsTime(),
		Spec: openshell.SandboxSpec{
			Image: spec.GetTemplate().GetImage(), RuntimeClassName: spec.GetTemplate().GetRuntimeClassName(),
			Command: spec.GetCommand(), TTY: spec.GetTty(), Env: spec.GetEnvironment(),
			RestartPolicy: restartPolicies[spec.GetRestartPolicy()],
			Requests:      quantities(spec, "requests"), Limits: quantities(spec, "limits"),
			Policy: r.plainPolicy(spec.GetPolicy()), Providers: spec.GetProviders(),
			Placement: dialect.DecodePlacement(spec.GetTemplate().GetDriverConfig()),
		},
		Phase: openshell.Phase(phaseName(state.GetPhase())), InstanceID: state.GetMainProcessInstanceId(),
		ExitCode: state.ExitCode, Restarts: state.GetRestartCount(), PolicyVersion: state.GetCurrentPolicyVersion(),
	}
	if gpu := spec.GetResourceRequirements().GetGpu(); gpu != nil {
		plain.Spec.GPUs = max(gpu.GetCount(), 1)
	}
	for _, c := range state.GetConditions() {
		plain.Conditions = append(plain.Conditions, openshell.Condition{Type: c.GetType(), Status: c.GetStatus(), Reason: c.GetReason(), Message: c.GetMessage()})
	}
	return plain
}

func wireSpec(plain openshell.SandboxSpec) *v01pb.SandboxSpec {
	resources := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	for section, amounts := range map[string]map[string]string{"requests": plain.Requests, "limits": plain.Limits} {
		fields := map[string]*structpb.Value{}
		for name, amount := range amounts {
			fields[name] = structpb.NewStringValue(amount)
		}
		resources.Fields[section] = structpb.NewStructValue(&structpb.Struct{Fields: fields})
	}
	spec := &v01pb.SandboxSpec{
		Template: &commonpb.SandboxTemplate{Image: plain.Image, RuntimeClassName: plain.RuntimeClassName, Resources: resources},
		Command:  plain.Command, Tty: plain.TTY, Environment: plain.Env, Providers: plain.Providers,
		RestartPolicy: v01pb.SandboxRestartPolicy(slices.Index(restartPolicies, plain.RestartPolicy)),
	}
	if plain.GPUs > 0 {
		spec.ResourceRequirements = &commonpb.ResourceRequirements{Gpu: &commonpb.GpuResourceRequirements{Count: &plain.GPUs}}
	}
	return spec
}

// wirePolicy goes by way of the release's own dialect, because only 0.0.x can hold a misspelt value.
func (r release) wirePolicy(policy *openshell.Policy) (*v01pb.SandboxPolicy, error) {
	if !r.legacy || policy == nil {
		return dialect.Encode[v01pb.SandboxPolicy](policy)
	}
	old, err := dialect.Encode[v00pb.SandboxPolicy](policy)
	if err != nil {
		return nil, err
	}
	current := &v01pb.SandboxPolicy{}
	return current, fromLegacy(old.ProtoReflect(), current.ProtoReflect())
}

// spoken is a policy as the release would send it.
func (r release) spoken(policy *v01pb.SandboxPolicy) proto.Message {
	if !r.legacy || policy == nil {
		return policy
	}
	old := &v00pb.SandboxPolicy{}
	toLegacy(policy.ProtoReflect(), old.ProtoReflect())
	return old
}

func (r release) plainPolicy(policy *v01pb.SandboxPolicy) *openshell.Policy {
	return dialect.Decode[openshell.Policy](r.spoken(policy))
}
