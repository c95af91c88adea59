package simulator

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
	"github.com/openshell-operator/openshell-operator/test/simulator/internal/workload"
)

// pod is a sandbox's own side: its supervisor and what runs under it.
type pod struct {
	// due is set when only a fault or a hold keeps the sandbox from being READY.
	due bool
	// run counts the pods asked for. With a cluster, the last waits until it is scheduled. stuck is set while it cannot start.
	run              int
	scheduled, stuck bool
	// released is set once a sandbox that stays in ERROR has been stopped.
	released  bool
	running   bool
	connected bool
	started   time.Time
	backoff   time.Duration
	main      *workload.Process

	relays []*Relay
	// severed are the relays whose failure the supervisor will log when it is back.
	severed []*Relay
	ports   map[uint16]string

	// enforced is nil while all egress is denied.
	enforced *v01pb.SandboxPolicy
	// loadFailure is how the next policy will fail to load.
	loadFailure string
	generations []generation
}

// startPod reports whether the pod came up. If not, the sandbox says as much as a real one would.
func (g *gateway) startPod(sb *sandbox) bool {
	template := sb.spec().GetTemplate()
	class, image := template.GetRuntimeClassName(), template.GetImage()
	if known := g.options.RuntimeClasses; class != "" && known != nil && !slices.Contains(known, class) {
		sb.explain("ReconcilerError", fmt.Sprintf("Error seen: pod rejected: RuntimeClass %q not found", class))
		return false
	}
	if name, found := requestAboveLimit(sb.spec()); found {
		sb.setPhase(failed, "InvalidConfiguration", fmt.Sprintf("requests: Invalid value: must be less than or equal to %s limit", name))
		return false
	}
	g.platformEvent(sb, "Normal", "Pulling", fmt.Sprintf("Pulling image %q", image))
	if g.brokenImages[image] {
		g.platformEvent(sb, "Warning", "Failed", fmt.Sprintf("Failed to pull image %q: failed to resolve reference %q: not found", image, image))
		g.platformEvent(sb, "Warning", "Failed", "Error: ErrImagePull")
		g.platformEvent(sb, "Normal", "BackOff", fmt.Sprintf("Back-off pulling image %q", image))
		g.platformEvent(sb, "Warning", "Failed", "Error: ImagePullBackOff")
		g.markStuck(sb)
		return false
	}
	sb.stuck = false
	g.platformEvent(sb, "Normal", "Started", "Started container agent")
	if !g.admitPolicy(sb) {
		return false
	}
	if !canRun(sb.policy()) || !g.launch(sb) {
		sb.setPhase(failed, "PodFailed", "Pod failed")
		return false
	}
	if g.release.has(commandField) {
		sb.edit(func(record *v01pb.Sandbox) {
			record.Status.MainProcessInstanceId, record.Status.ExitCode = uuid.NewString(), nil
		})
	}
	return true
}

// launch reports whether the main process started.
func (g *gateway) launch(sb *sandbox) bool {
	keys, _ := g.fetchKeys(sb)
	sb.generations = []generation{keys}
	sb.running, sb.started = g.runMainProcess(sb) == nil, g.now()
	return sb.running
}

func (g *gateway) runMainProcess(sb *sandbox) error {
	args := sb.spec().GetCommand()
	if !g.options.RunCommands || len(args) == 0 || slices.Equal(args, defaultCommand) {
		return nil
	}
	command := workload.Command{Env: sb.environment(nil)}
	for _, arg := range args {
		if g.release.legacy {
			arg = throughPod(arg, command.Env)
		}
		command.Args = append(command.Args, arg)
	}
	if sb.spec().GetTty() {
		command.Terminal = &defaultTerminal
	}
	process, err := g.host.Start(sb.id(), command)
	if err != nil {
		return err
	}
	sb.main = process
	go func() {
		for range process.Output() {
		}
		g.do(func() {
			const commandNotFound = 127
			switch code := process.ExitCode(); {
			case g.closed || sb.main != process:
			case code == commandNotFound && sb.phase() == ready:
				g.endPod(sb)
				sb.setPhase(failed, "PodFailed", "Pod failed")
			default:
				g.mainProcessEnded(sb, int32(code))
			}
		})
	}()
	return nil
}

// podReference is what Kubernetes looks for in a variable's value.
var podReference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// throughPod rewrites text as Kubernetes does, given the variables that come before it in the Pod.
func throughPod(text string, earlier map[string]string) string {
	return podReference.ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		if value, found := earlier[reference[2:len(reference)-1]]; found {
			return value
		}
		return reference
	})
}

// environment is what a new process gets, with an exec's own variables on top.
func (sb *sandbox) environment(extra map[string]string) map[string]string {
	env := map[string]string{}
	for name, value := range sb.spec().GetEnvironment() {
		env[name] = throughPod(value, nil)
	}
	for name := range sb.currentKeys().keys {
		env[name] = sb.currentKeys().placeholder(name)
	}
	maps.Copy(env, extra)
	return env
}

// endPod writes no close lines: the supervisor dies with its relays.
func (g *gateway) endPod(sb *sandbox) {
	sb.disconnect()
	sb.running, sb.main, sb.severed, sb.unsent = false, nil, nil, nil
	sb.enforced, sb.generations = nil, nil
	g.host.Stop(sb.id())
}

func (g *gateway) destroyPod(sb *sandbox) {
	g.endPod(sb)
	g.host.Remove(sb.id())
}

func (sb *sandbox) disconnect() {
	sb.connected = false
	for _, relay := range sb.relays {
		relay.cut = true
		close(relay.done)
	}
	sb.severed, sb.relays = append(sb.severed, sb.relays...), nil
}

func (g *gateway) connectSupervisor(sb *sandbox) {
	sb.connected = true
	g.supervisorLine(sb, "accepted")
	for _, relay := range sb.severed {
		g.sandboxLine(sb, relay.line(relayFailed))
	}
	sb.severed = nil
	g.sandboxLine(sb, "NET:OPEN [INFO] openshell.openshell.svc.cluster.local:8080")
	g.loadConfig(sb)
}
