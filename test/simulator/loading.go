package simulator

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// This file is the supervisor's side of a policy: what it makes of one at its start, and of each later one.

var (
	legacyDefaultPolicy = policyReading("/usr", "/lib", "/proc", "/dev/urandom", "/app", "/etc", "/var/log")
	defaultPolicy       = policyReading("/bin", "/usr", "/lib", "/proc", "/dev/urandom", "/etc", "/var/log")
	// baselinePaths leaves out /app, because a sandbox adds only paths that its image has.
	baselinePaths = []string{"/usr", "/lib", "/etc", "/var/log", "/proc", "/dev/urandom"}
)

func policyReading(paths ...string) *v01pb.SandboxPolicy {
	return &v01pb.SandboxPolicy{
		Version:    1,
		Filesystem: &commonpb.FilesystemPolicy{IncludeWorkdir: true, ReadOnly: paths, ReadWrite: []string{"/tmp", "/dev/null"}},
		Landlock:   &commonpb.LandlockPolicy{Compatibility: "best_effort"},
	}
}

// admitPolicy reports whether the sandbox may start. 0.0.x starts even with a policy that it cannot load.
func (g *gateway) admitPolicy(sb *sandbox) bool {
	fallback := defaultPolicy
	if g.release.legacy {
		fallback = legacyDefaultPolicy
	}
	sb.revise(cmp.Or(sb.policy(), fallback))
	sb.revise(g.withBaseline(sb.policy()))
	if g.loadPolicy(sb); sb.enforced == nil && !g.release.legacy {
		sb.explain("ConfigurationInvalid", sb.latest().GetLoadError())
		return false
	}
	return true
}

// withBaseline adds the paths that a sandbox with network rules grants itself.
func (g *gateway) withBaseline(policy *v01pb.SandboxPolicy) *v01pb.SandboxPolicy {
	if len(policy.GetNetworkPolicies()) == 0 {
		return policy
	}
	writable := []string{"/tmp", "/dev/null"}
	if g.release.legacy {
		writable = writable[:1]
	}
	policy = proto.CloneOf(policy)
	policy.Filesystem = cmp.Or(policy.Filesystem, &commonpb.FilesystemPolicy{IncludeWorkdir: true})
	filesystem := policy.Filesystem
	listed := slices.Concat(filesystem.ReadOnly, filesystem.ReadWrite)
	filesystem.ReadOnly = append(filesystem.ReadOnly, without(baselinePaths, listed)...)
	filesystem.ReadWrite = append(filesystem.ReadWrite, without(writable, listed)...)
	return policy
}

// canRun reports whether a policy lets the sandbox read its own programs.
func canRun(policy *v01pb.SandboxPolicy) bool {
	paths := slices.Concat(policy.GetFilesystem().GetReadOnly(), policy.GetFilesystem().GetReadWrite())
	return slices.Contains(paths, "/usr") || slices.Contains(paths, "/")
}

// loadConfig has a running sandbox pick up whatever policy and keys are new to it.
func (g *gateway) loadConfig(sb *sandbox) {
	if !sb.connected || sb.latest().GetStatus() != pending && sb.currentKeys().revision == g.keyRevision(sb) {
		return
	}
	g.after(g.options.LoadDelay, func() {
		if !sb.connected || g.holdLoads {
			return
		}
		g.refreshKeys(sb)
		if sb.latest().GetStatus() == pending {
			g.loadPolicy(sb)
		}
	})
}

// loadPolicy tells the watchers only of a success. After a failure all egress is denied.
func (g *gateway) loadPolicy(sb *sandbox) {
	latest := sb.latest()
	fault := cmp.Or(sb.loadFailure, latest.GetLoadError(), loadFault(latest.GetPolicy()))
	if sb.loadFailure = ""; fault != "" {
		sb.enforced = nil
		sb.markLatest(loadFailed, fault)
		g.sandboxLine(sb, "CONFIG:FAIL_CLOSED [HIGH] Policy validation failed; all network egress is denied")
		return
	}
	sb.enforced = latest.GetPolicy()
	sb.markLatest(loaded, "")
	sb.edit(func(record *v01pb.Sandbox) { record.Status.CurrentPolicyVersion = latest.GetVersion() })
	if sb.running {
		g.sandboxLine(sb, "CONFIG:LOADED [INFO] Policy reloaded successfully [policy_hash:"+latest.GetPolicyHash()+"]")
		sb.publishStatus()
	}
}

// HoldLoads keeps running sandboxes from picking up a new policy or key. One that starts meanwhile has the newest.
func (s *Simulator) HoldLoads() { s.gateway.do(func() { s.gateway.holdLoads = true }) }

// ReleaseLoads ends HoldLoads.
func (s *Simulator) ReleaseLoads() { s.mend(func() { s.gateway.holdLoads = false }) }

// FailNextLoad makes the next revision that a sandbox loads fail with the message, however good it is.
func (s *Simulator) FailNextLoad(name, message string) error {
	return s.change(name, func(sb *sandbox) { sb.loadFailure = message })
}
