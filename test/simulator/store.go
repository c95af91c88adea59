package simulator

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/proto"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// state is the database as Options.Dir holds it, keys in the clear. Messages are in their wire form.
type state struct {
	Workspaces, Providers, Profiles, Routes map[string][]byte
	Sandboxes                               map[string]savedSandbox
}

type savedSandbox struct {
	Record    []byte
	Revisions [][]byte
	Services  map[string][]byte
}

func (g *gateway) stateFile() string { return filepath.Join(g.options.Dir, "simulator.json") }

// save writes the database if it has changed. A full disk is logged, and tried again at the next call.
func (g *gateway) save() {
	if g.options.Dir == "" || g.closed {
		return
	}
	current := state{marshalAll(g.workspaces), marshalAll(g.providers), marshalAll(g.profiles), marshalAll(g.routes), map[string]savedSandbox{}}
	for name, sb := range g.sandboxes {
		saved := savedSandbox{Record: marshal(sb.record), Services: marshalAll(sb.services)}
		for _, revision := range sb.revisions {
			saved.Revisions = append(saved.Revisions, marshal(revision))
		}
		current.Sandboxes[name] = saved
	}
	data, err := json.Marshal(current)
	if bytes.Equal(data, g.saved) {
		return
	}
	if err == nil {
		err = replaceFile(g.stateFile(), data)
	}
	if err != nil {
		slog.Error("Could not save the simulator's state", "error", err)
		return
	}
	g.saved = data
}

func replaceFile(path string, data []byte) error {
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// load runs before anything is served.
func (g *gateway) load() error {
	if g.options.Dir == "" {
		return nil
	}
	data, err := os.ReadFile(g.stateFile())
	if errors.Is(err, fs.ErrNotExist) {
		return os.MkdirAll(g.options.Dir, 0o700)
	} else if err != nil {
		return err
	}
	var saved state
	if err := json.Unmarshal(data, &saved); err != nil {
		return err
	}
	failures := []error{unmarshalAll(saved.Workspaces, g.workspaces), unmarshalAll(saved.Providers, g.providers), unmarshalAll(saved.Profiles, g.profiles), unmarshalAll(saved.Routes, g.routes)}
	for _, sandbox := range saved.Sandboxes {
		failures = append(failures, g.restore(sandbox))
	}
	return errors.Join(failures...)
}

func (g *gateway) restore(saved savedSandbox) error {
	record := &v01pb.Sandbox{}
	if err := proto.Unmarshal(saved.Record, record); err != nil {
		return err
	}
	sb := g.add(record)
	for _, data := range saved.Revisions {
		sb.revisions = append(sb.revisions, &v01pb.SandboxPolicyRevision{})
		if err := proto.Unmarshal(data, sb.latest()); err != nil {
			return err
		}
	}
	g.resume(sb)
	sb.services = map[string]*v01pb.ServiceEndpoint{}
	return unmarshalAll(saved.Services, sb.services)
}

// resume takes up what the last run left unfinished. A real pod would have run on, so the instance id stays.
func (g *gateway) resume(sb *sandbox) {
	switch sb.phase() {
	case ready:
		g.loadPolicy(sb)
		g.launch(sb)
	case provisioning, starting:
		sb.due = true
	case stopping:
		g.finishStop(sb)
	case deleting:
		g.forget(sb)
		g.destroyPod(sb)
	default:
	}
}

// marshal cannot fail on a message that came off the wire.
func marshal(message proto.Message) []byte {
	data, _ := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	return data
}

func marshalAll[M proto.Message](messages map[string]M) map[string][]byte {
	all := make(map[string][]byte, len(messages))
	for name, message := range messages {
		all[name] = marshal(message)
	}
	return all
}

func unmarshalAll[T any, M interface {
	*T
	proto.Message
}](all map[string][]byte, into map[string]M) error {
	for name, data := range all {
		into[name] = new(T)
		if err := proto.Unmarshal(data, into[name]); err != nil {
			return err
		}
	}
	return nil
}
