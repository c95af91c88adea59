package adopt

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/drain"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

// remoteName is what the schema takes as a name on a gateway.
var remoteName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

const maxRemoteName = 19

func nameable(name string) bool { return len(name) <= maxRemoteName && remoteName.MatchString(name) }

// Manifest is a Sandbox that takes a real one over, and what a reviewer should know about it.
type Manifest struct {
	Sandbox *v1alpha1.Sandbox
	// Notes say what was left out on purpose, and Warnings what could not be written down.
	Notes, Warnings []string
	// Draft is a policy file that was left out, for the reviewer to correct.
	Draft string
}

func (m *Manifest) note(format string, args ...any) {
	m.Notes = append(m.Notes, fmt.Sprintf(format, args...))
}

func (m *Manifest) warn(format string, args ...any) {
	m.Warnings = append(m.Warnings, fmt.Sprintf(format, args...))
}

// describe declares only what the sandbox has now, so that applying it gives the operator nothing to do.
func describe(ctx context.Context, client openshell.Client, gateway *v1alpha1.Gateway, name string, remote openshell.Sandbox) (*Manifest, error) {
	m := &Manifest{Sandbox: &v1alpha1.Sandbox{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Sandbox"},
		ObjectMeta: metav1.ObjectMeta{Namespace: gateway.Namespace, Name: name},
		Spec: v1alpha1.SandboxSpec{
			GatewayRef:     v1alpha1.LocalReference{Name: gateway.Name},
			RemoteName:     v1alpha1.RemoteName(remote.Name),
			Adopt:          &v1alpha1.Adoption{ID: remote.ID},
			DeletionPolicy: v1alpha1.DeletionRetain,
			// A sandbox made from this manifest alone would lack its command and environment.
			MissingPolicy: v1alpha1.MissingReport,
			Workload:      workload(remote.Spec),
		},
	}}
	if remote.Phase == openshell.PhaseStopped || remote.Phase == openshell.PhaseStopping {
		m.Sandbox.Spec.State = v1alpha1.StateStopped
	}
	m.noteOmissions(remote.Spec)
	if err := m.addPolicy(ctx, client, remote); err != nil {
		return nil, fmt.Errorf("reading the policy of sandbox %q: %w", remote.Name, err)
	}
	if err := m.addServices(ctx, client, remote); err != nil {
		return nil, fmt.Errorf("reading the services of sandbox %q: %w", remote.Name, err)
	}
	return m, nil
}

// workload leaves out the command and the environment. Nothing tells a key in them from any other value.
func workload(spec openshell.SandboxSpec) v1alpha1.Workload {
	limits := maps.Clone(spec.Limits)
	if spec.GPUs > 0 {
		limits = map[string]string{string(v1alpha1.ResourceGPU): strconv.Itoa(int(spec.GPUs))}
		maps.Copy(limits, spec.Limits)
	}
	return v1alpha1.Workload{
		Image: console.Clean(spec.Image), RuntimeClassName: console.Clean(spec.RuntimeClassName),
		RestartPolicy: corev1.RestartPolicy(spec.RestartPolicy),
		Resources:     v1alpha1.Resources{Requests: resourceList(spec.Requests), Limits: resourceList(limits)},
	}
}

func resourceList(quantities map[string]string) v1alpha1.ResourceList {
	if len(quantities) == 0 {
		return nil
	}
	list := v1alpha1.ResourceList{}
	for name, quantity := range quantities {
		list[corev1.ResourceName(console.Clean(name))] = v1alpha1.Quantity(console.Clean(quantity))
	}
	return list
}

func (m *Manifest) noteOmissions(spec openshell.SandboxSpec) {
	variables := slices.Sorted(maps.Keys(spec.Env))
	own, hooked := drain.WithoutHook(spec.Env[drain.HookVariable])
	if hooked && own == "" {
		variables = slices.DeleteFunc(variables, func(name string) bool { return name == drain.HookVariable })
	}
	if len(variables) > 0 {
		m.note("Its variables may hold secrets, and are left out: %s. Declare them before you recreate it.", strings.Join(variables, ", "))
	}
	if len(spec.Command) > 0 {
		m.note("Its command may hold secrets, and is left out. Declare it before you recreate it.")
	}
	if len(spec.Providers) > 0 {
		m.note("Its providers stay attached, but their keys cannot be read, so they are not declared: %s.", strings.Join(spec.Providers, ", "))
	}
	if !hooked {
		m.note("It was made without the hook for drain notices, so only kubectl openshell connect shows them.")
	}
}

func (m *Manifest) addServices(ctx context.Context, client openshell.Client, remote openshell.Sandbox) error {
	services, err := client.ListServices(ctx, remote.Name)
	slices.SortFunc(services, func(a, b openshell.Service) int { return strings.Compare(a.Name, b.Name) })
	for _, service := range services {
		if nameable(service.Name) {
			m.Sandbox.Spec.Services = append(m.Sandbox.Spec.Services, v1alpha1.Service{Name: v1alpha1.RemoteName(service.Name), Port: int32(service.Port)})
		} else {
			m.note("Its service on port %d stays open, but has no name that a manifest can declare.", service.Port)
		}
	}
	return err
}
