package simulator

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// split reads "workspace/name", or a name in the default workspace.
func split(name string) (scope *v01pb.WorkspaceSelector, bare string) {
	if workspace, bare, qualified := strings.Cut(name, "/"); qualified {
		return in(workspace), bare
	}
	return in(defaultWorkspace), name
}

// find looks up "workspace/name", or a bare name in the default workspace and then in the others.
func find[T any](g *gateway, kind string, objects map[string]*T, name string) (*T, error) {
	scope, bare := split(name)
	if object := objects[key(scope.GetWorkspace(), bare)]; object != nil {
		return object, nil
	}
	for _, workspace := range slices.Sorted(maps.Keys(g.workspaces)) {
		if object := objects[key(workspace, name)]; object != nil {
			return object, nil
		}
	}
	return nil, fmt.Errorf("%s %q: %w", kind, name, openshell.ErrNotFound)
}

// read runs under the lock, on the sandbox of that name.
func read[T any](s *Simulator, name string, get func(*sandbox) (T, error)) (value T, _ error) {
	s.gateway.lock()
	defer s.gateway.unlock()
	sb, err := find(s.gateway, "sandbox", s.gateway.sandboxes, name)
	if err != nil {
		return value, err
	}
	return get(sb)
}

func (s *Simulator) try(name string, act func(*sandbox) error) error {
	_, err := read(s, name, func(sb *sandbox) (struct{}, error) { return struct{}{}, act(sb) })
	return err
}

func (s *Simulator) change(name string, act func(*sandbox)) error {
	return s.try(name, func(sb *sandbox) error {
		act(sb)
		return nil
	})
}

// WorkspaceID is empty if there is no such workspace.
func (s *Simulator) WorkspaceID(workspace string) (id string) {
	s.gateway.do(func() { id = s.gateway.workspaces[workspace].GetMetadata().GetId() })
	return id
}

// CreateWorkspace makes a workspace by hand.
func (s *Simulator) CreateWorkspace(workspace string) error {
	_, err := s.gateway.CreateWorkspace(context.Background(), &commonpb.CreateWorkspaceRequest{Name: workspace})
	return err
}

// Sandboxes returns those of every workspace, sorted by workspace and name.
func (s *Simulator) Sandboxes() (all []openshell.Sandbox) {
	s.gateway.do(func() {
		for _, name := range slices.Sorted(maps.Keys(s.gateway.sandboxes)) {
			all = append(all, s.gateway.release.plainSandbox(s.gateway.sandboxes[name].record))
		}
	})
	return all
}

// Sandbox returns openshell.ErrNotFound if there is none.
func (s *Simulator) Sandbox(name string) (openshell.Sandbox, error) {
	return read(s, name, func(sb *sandbox) (openshell.Sandbox, error) { return s.gateway.release.plainSandbox(sb.record), nil })
}

// CreateSandbox makes a sandbox by hand. Like all that is done by hand, this is not among the Calls.
func (s *Simulator) CreateSandbox(sandbox openshell.NewSandbox) (openshell.Sandbox, error) {
	scope, name := split(sandbox.Name)
	request := &v01pb.CreateSandboxRequest{WorkspaceScope: scope, Name: name, Labels: sandbox.Labels, Annotations: sandbox.Annotations, Spec: wireSpec(sandbox.Spec)}
	var err error
	if s.gateway.do(func() { request.Spec.Policy, err = s.gateway.release.wirePolicy(sandbox.Spec.Policy) }); err != nil {
		return openshell.Sandbox{}, err
	}
	response, err := s.gateway.CreateSandbox(context.Background(), proto.CloneOf(request))
	if err != nil {
		return openshell.Sandbox{}, err
	}
	return s.Sandbox(key(scope.GetWorkspace(), response.GetSandbox().GetMetadata().GetName()))
}

// DeleteSandbox deletes a sandbox by hand.
func (s *Simulator) DeleteSandbox(name string) error { return s.change(name, s.gateway.beginDelete) }

// StopSandbox stops a sandbox by hand. It does not wait out Options.StopDelay.
func (s *Simulator) StopSandbox(name string) error { return s.try(name, s.gateway.stop) }

// StartSandbox starts a sandbox by hand.
func (s *Simulator) StartSandbox(name string) error {
	_, err := read(s, name, s.gateway.start)
	return err
}

// Home is where a sandbox's workdir is on this machine.
func (s *Simulator) Home(name string) (string, error) {
	return read(s, name, func(sb *sandbox) (string, error) {
		dirs, err := s.gateway.host.Dirs(sb.id())
		return dirs.Home, err
	})
}

// TempDir is where a sandbox's TMPDIR is on this machine.
func (s *Simulator) TempDir(name string) (string, error) {
	return read(s, name, func(sb *sandbox) (string, error) {
		dirs, err := s.gateway.host.Dirs(sb.id())
		return dirs.Temp, err
	})
}
