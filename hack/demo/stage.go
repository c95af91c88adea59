package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/openshell-operator/openshell-operator/test/controlplane"
	"github.com/openshell-operator/openshell-operator/test/project"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

// stage is what the story plays on. After its first error every step does nothing, so the story needs no checks.
type stage struct {
	ctx         context.Context
	dir         string
	plane       *controlplane.ControlPlane
	team, teamB *simulator.Simulator
	log         transcript
	cleanups    []func() error
	err         error
}

func (s *stage) set() (err error) {
	log.SetLogger(logr.Discard())
	if s.dir, err = os.MkdirTemp("", "openshell-demo-"); err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, func() error { return os.RemoveAll(s.dir) })

	fmt.Println("Building the operator and the plugin...")
	build := exec.CommandContext(s.ctx, "go", "build", "-o", s.dir, "./cmd/...")
	build.Dir, build.Stderr = project.Path("."), os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("go build: %w", err)
	}

	fmt.Println("Starting etcd, an API server, the operator and two simulated gateways...")
	if s.plane, err = controlplane.Start(); err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, s.plane.Stop)
	if _, err := s.plane.Run(s.ctx, "apply", "--kustomize", project.Path("config/admission")); err != nil {
		return err
	}
	if s.team, err = s.simulate(simulator.Versions[1]); err != nil {
		return err
	}
	if s.teamB, err = s.simulate(simulator.Versions[0]); err != nil {
		return err
	}

	manager := exec.Command(filepath.Join(s.dir, "manager"), "--kubeconfig", s.plane.OperatorKubeconfig, "--health-probe-bind-address=0")
	manager.Stdout, manager.Stderr = &s.log, &s.log
	if err := manager.Start(); err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, func() error {
		_, _ = manager.Process.Kill(), manager.Wait() // Ctrl-C has ended it already
		return nil
	})

	manifests := fmt.Sprintf(manifest, "team", "dev", s.team.Endpoint()) + "---\n" + fmt.Sprintf(manifest, "team-b", "other", s.teamB.Endpoint())
	return errors.Join(os.WriteFile(s.manifest(), []byte(manifests), 0o600), os.Symlink(s.plane.Kubectl, filepath.Join(s.dir, "kubectl")))
}

func (s *stage) simulate(version string) (*simulator.Simulator, error) {
	gateway, err := simulator.Start(simulator.Options{Version: version})
	if err == nil {
		s.cleanups = append(s.cleanups, func() error { gateway.Close(); return nil })
	}
	return gateway, err
}

func (s *stage) strike() (err error) {
	for _, cleanup := range slices.Backward(s.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}

func (s *stage) manifest() string { return filepath.Join(s.dir, "agents.yaml") }

func (s *stage) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *stage) say(text string) {
	if s.err == nil {
		fmt.Printf("\n# %s\n", text)
	}
}

func (s *stage) expect(output, text string) {
	if !strings.Contains(output, text) {
		s.fail(fmt.Errorf("the output lacks %q", text))
	}
}

func (s *stage) command(args string) *exec.Cmd {
	kubectl := exec.CommandContext(s.ctx, s.plane.Kubectl, strings.Fields(args)...)
	kubectl.Dir = s.dir
	kubectl.Env = append(os.Environ(), "KUBECONFIG="+s.plane.Kubeconfig, "KUBECACHEDIR="+filepath.Join(s.dir, "cache"),
		"PATH="+s.dir+string(os.PathListSeparator)+os.Getenv("PATH"), "TERM=dumb")
	return kubectl
}

func (s *stage) kubectl(args string) string {
	if s.err != nil {
		return ""
	}
	output, err := s.command(args).CombinedOutput()
	if err != nil {
		s.fail(fmt.Errorf("kubectl %s: %w: %s", args, err, output))
	}
	return string(output)
}

// show runs kubectl for the audience.
func (s *stage) show(args string) string {
	if s.err != nil {
		return ""
	}
	fmt.Println("$ kubectl", args)
	output := s.kubectl(args)
	fmt.Print(output)
	return output
}

// transcript collects a process's output while it is being read.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(data)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
