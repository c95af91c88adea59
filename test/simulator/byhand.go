package simulator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// This file lets a test read and change policies, providers, profiles and services behind a client's back.
// The gateway's checks apply, but nothing is recorded or intercepted, and it all works while the gateway is down.

// SetPolicy sends a sandbox a policy by hand.
func (s *Simulator) SetPolicy(name string, policy *openshell.Policy) error {
	return s.try(name, func(sb *sandbox) error {
		message, err := s.gateway.release.wirePolicy(policy)
		if err != nil {
			return err
		}
		return s.gateway.setPolicy(sb, message)
	})
}

// SetGlobalPolicy overrides every sandbox's policy, until it is called with nil.
func (s *Simulator) SetGlobalPolicy(policy *openshell.Policy) (err error) {
	s.gateway.do(func() { s.gateway.globalPolicy, err = s.gateway.release.wirePolicy(policy) })
	return err
}

// Revisions is a sandbox's policy history, oldest first.
func (s *Simulator) Revisions(name string) ([]openshell.PolicyRevision, error) {
	return read(s, name, func(sb *sandbox) (all []openshell.PolicyRevision, _ error) {
		for _, revision := range sb.revisions {
			active := sb.record.GetStatus().GetCurrentPolicyVersion()
			all = append(all, *dialect.PolicyRevision(revision, s.gateway.release.spoken(revision.GetPolicy()), active))
		}
		return all, nil
	})
}

// EnforcedPolicy is what a sandbox acts on now. It is nil while all egress is denied, as after a failed load.
func (s *Simulator) EnforcedPolicy(name string) (*openshell.Policy, error) {
	return read(s, name, func(sb *sandbox) (*openshell.Policy, error) {
		return s.gateway.release.plainPolicy(cmp.Or(s.gateway.globalPolicy, sb.enforced)), nil
	})
}

// Providers returns those of every workspace, sorted by workspace and name.
func (s *Simulator) Providers() (all []openshell.Provider) {
	s.gateway.do(func() {
		for _, name := range slices.Sorted(maps.Keys(s.gateway.providers)) {
			all = append(all, *dialect.Provider(redacted(s.gateway.providers[name]).GetProvider()))
		}
	})
	return all
}

// ProviderKeys are the values that the gateway holds, which no call gives back.
func (s *Simulator) ProviderKeys(name string) (openshell.Credentials, error) {
	provider, err := s.findProvider(name)
	return maps.Clone(provider.GetCredentials()), err
}

func (s *Simulator) findProvider(name string) (provider *v01pb.Provider, err error) {
	s.gateway.do(func() { provider, err = find(s.gateway, "provider", s.gateway.providers, name) })
	return provider, err
}

// CreateProvider makes a provider by hand.
func (s *Simulator) CreateProvider(provider openshell.NewProvider) error {
	scope, name := split(provider.Name)
	_, err := s.gateway.CreateProvider(context.Background(), &v01pb.CreateProviderRequest{WorkspaceScope: scope, Provider: &v01pb.Provider{
		Metadata: &v01pb.ObjectMeta{Name: name, Labels: maps.Clone(provider.Labels), Annotations: maps.Clone(provider.Annotations)},
		Type:     provider.Type, Credentials: maps.Clone(provider.Credentials), ProfileWorkspace: scope.GetWorkspace(),
	}})
	return err
}

// UpdateProvider sets some keys by hand. An empty value removes one.
func (s *Simulator) UpdateProvider(name string, changes openshell.Credentials) error {
	provider, err := s.findProvider(name)
	if meta := provider.GetMetadata(); err == nil {
		_, err = s.gateway.UpdateProvider(context.Background(), &v01pb.UpdateProviderRequest{
			WorkspaceScope: in(meta.GetWorkspace()), Provider: &v01pb.Provider{Metadata: meta, Credentials: changes},
		})
	}
	return err
}

// DeleteProvider deletes a provider by hand.
func (s *Simulator) DeleteProvider(name string) error {
	provider, err := s.findProvider(name)
	if meta := provider.GetMetadata(); err == nil {
		_, err = s.gateway.DeleteProvider(context.Background(), &v01pb.DeleteProviderRequest{WorkspaceScope: in(meta.GetWorkspace()), Name: meta.GetName()})
	}
	return err
}

// AttachProvider gives a sandbox a provider of its workspace, by hand.
func (s *Simulator) AttachProvider(name, provider string) error {
	_, err := read(s, name, func(sb *sandbox) (bool, error) { return s.gateway.attach(sb, provider) })
	return err
}

// DetachProvider takes a provider from a sandbox, by hand.
func (s *Simulator) DetachProvider(name, provider string) error {
	_, err := read(s, name, func(sb *sandbox) (bool, error) { return s.gateway.detach(sb, provider) })
	return err
}

// Profiles returns the imported profiles of every workspace, sorted by workspace and id.
func (s *Simulator) Profiles() (all []openshell.Profile) {
	s.gateway.do(func() {
		for _, name := range slices.Sorted(maps.Keys(s.gateway.profiles)) {
			all = append(all, *dialect.Decode[openshell.Profile](s.gateway.profiles[name]))
		}
	})
	return all
}

// SetProfile imports or replaces a profile by hand. Its ID may be "workspace/id", or "/id" for a gateway-wide one.
func (s *Simulator) SetProfile(profile openshell.Profile) error {
	scope, id := split(profile.ID)
	profile.ID = id
	message, err := dialect.Encode[v01pb.ProviderProfile](&profile)
	if err != nil {
		return err
	}
	s.gateway.lock()
	defer s.gateway.unlock()
	for _, finding := range s.gateway.diagnose(&v01pb.ProviderProfileImportItem{Profile: message}) {
		return fmt.Errorf("%w: %s", openshell.ErrInvalid, finding.GetMessage())
	}
	s.gateway.storeProfile(scope.GetWorkspace(), message)
	return nil
}

// DeleteProfile deletes "workspace/id", or an id in the default workspace, by hand.
func (s *Simulator) DeleteProfile(name string) error {
	scope, id := split(name)
	_, err := s.gateway.DeleteProviderProfile(context.Background(), &v01pb.DeleteProviderProfileRequest{WorkspaceScope: scope, Id: id})
	return err
}

// Services maps the names of a sandbox's services to their ports.
func (s *Simulator) Services(name string) (map[string]uint16, error) {
	return read(s, name, func(sb *sandbox) (map[string]uint16, error) {
		ports := map[string]uint16{}
		for service, endpoint := range sb.services {
			ports[service] = uint16(endpoint.GetTargetPort())
		}
		return ports, nil
	})
}

// ExposeService exposes a port by hand.
func (s *Simulator) ExposeService(name, service string, port uint16) error {
	_, err := read(s, name, func(sb *sandbox) (*v01pb.ServiceEndpoint, error) { return s.gateway.expose(sb, service, uint32(port)) })
	return err
}

// DeleteService closes a service by hand.
func (s *Simulator) DeleteService(name, service string) error {
	return s.change(name, func(sb *sandbox) { delete(sb.services, service) })
}
