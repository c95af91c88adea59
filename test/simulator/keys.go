package simulator

import (
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// keptGenerations is how many updates a process's own keys outlast.
const keptGenerations = 8

// generation is one set of keys that a supervisor has fetched. A process's placeholders name the one it started with.
type generation struct {
	revision uint64
	keys     map[string]string
	// forgotten is set once its placeholders give the newest values instead.
	forgotten bool
}

func (gen generation) placeholder(variable string) string {
	return fmt.Sprintf("openshell:resolve:env:v%d_%s", gen.revision, variable)
}

func (sb *sandbox) currentKeys() generation {
	if len(sb.generations) == 0 {
		return generation{}
	}
	return sb.generations[len(sb.generations)-1]
}

// keyRevision is a digest of all that a sandbox's keys come from.
func (g *gateway) keyRevision(sb *sandbox) uint64 {
	digest := fnv.New64a()
	for _, provider := range g.attached(sb) {
		meta, profile := provider.GetMetadata(), g.profileOf(provider)
		_, _ = fmt.Fprintln(digest, meta.GetId(), meta.GetResourceVersion(), profile.GetId(), profile.GetResourceVersion())
	}
	return digest.Sum64()
}

// fetchKeys gives no key at all if any one provider has no profile that it can see.
func (g *gateway) fetchKeys(sb *sandbox) (_ generation, ok bool) {
	fetched := generation{revision: g.keyRevision(sb), keys: map[string]string{}}
	for _, provider := range g.attached(sb) {
		if g.profileOf(provider) == nil {
			g.sandboxLine(sb, "CONFIG:FAIL_CLOSED [HIGH] Provider environment refresh failed; static provider credentials were revoked")
			return generation{revision: fetched.revision}, false
		}
		maps.Copy(fetched.keys, provider.GetCredentials())
	}
	return fetched, true
}

func (g *gateway) refreshKeys(sb *sandbox) {
	current := sb.currentKeys()
	if current.revision == g.keyRevision(sb) {
		return
	}
	fetched, ok := g.fetchKeys(sb)
	sameVariables := maps.EqualFunc(current.keys, fetched.keys, func(_, _ string) bool { return true })
	for i := range sb.generations {
		old := &sb.generations[i]
		old.forgotten = old.forgotten || !sameVariables || len(sb.generations)-i >= keptGenerations
		maps.DeleteFunc(old.keys, func(variable, _ string) bool { return fetched.keys[variable] == "" })
	}
	if sb.generations = append(sb.generations, fetched); ok && g.release.legacy {
		g.sandboxLine(sb, fmt.Sprintf("CONFIG:LOADED [INFO] Provider environment refreshed [revision:%d env_count:%d]", fetched.revision, len(fetched.keys)))
	}
}

// GetSandboxProviderStatus is how 0.1.x tells that a sandbox has loaded a key. It writes no line about that.
func (g *gateway) GetSandboxProviderStatus(_ context.Context, request *v01pb.GetSandboxProviderStatusRequest) (*v01pb.GetSandboxProviderStatusResponse, error) {
	g.lock()
	defer g.unlock()
	sb, err := g.byAddress(request.GetWorkspaceScope(), request.GetSandbox())
	if err != nil {
		return nil, err
	}
	state := v01pb.ProviderReadinessState_PROVIDER_READINESS_STATE_PENDING
	if sb.currentKeys().revision == g.keyRevision(sb) && slices.Contains(sb.spec().GetProviders(), request.GetProvider()) {
		state = v01pb.ProviderReadinessState_PROVIDER_READINESS_STATE_READY
	}
	return &v01pb.GetSandboxProviderStatusResponse{Status: &v01pb.ProviderReadinessStatus{State: state}}, nil
}

// sent is what the proxy puts in place of a generation's placeholders.
func (sb *sandbox) sent(gen generation) openshell.Credentials {
	keys := openshell.Credentials{}
	for variable, value := range gen.keys {
		if gen.forgotten {
			value = sb.currentKeys().keys[variable]
		}
		keys[variable] = value
	}
	return keys
}

// Keys are the values that a process would send if it started in the sandbox now.
func (s *Simulator) Keys(name string) (openshell.Credentials, error) {
	return read(s, name, func(sb *sandbox) (openshell.Credentials, error) { return sb.sent(sb.currentKeys()), nil })
}

// MainProcessKeys are the values that the sandbox's main process sends: as a rule, those that it started with.
func (s *Simulator) MainProcessKeys(name string) (openshell.Credentials, error) {
	return read(s, name, func(sb *sandbox) (openshell.Credentials, error) {
		if len(sb.generations) == 0 {
			return openshell.Credentials{}, nil
		}
		return sb.sent(sb.generations[0]), nil
	})
}

// Resolve gives the value that is sent for a placeholder from a process's environment.
func (s *Simulator) Resolve(name, placeholder string) (string, error) {
	return read(s, name, func(sb *sandbox) (string, error) {
		for _, gen := range slices.Backward(sb.generations) {
			for variable, value := range sb.sent(gen) {
				if gen.placeholder(variable) == placeholder {
					return value, nil
				}
			}
		}
		return "", fmt.Errorf("placeholder %q: %w", placeholder, openshell.ErrNotFound)
	})
}
