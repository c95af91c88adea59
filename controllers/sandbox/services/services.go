// Package services exposes a Sandbox's declared ports, and closes those that are no longer declared. It owns status.services.
package services

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/trail"
)

// Syncer works on the services of one sandbox, for one pass.
type Syncer struct {
	Client  openshell.Services
	Trail   trail.Trail
	Sandbox *v1alpha1.Sandbox
	Actual  *openshell.Sandbox
	// MayAdd is set if a port may be exposed, and Exact if one that was exposed by hand is closed.
	MayAdd, Exact bool
}

// Result is what a Syncer has found.
type Result struct {
	Status []v1alpha1.ServiceStatus
	// Open is nil if the gateway was not asked.
	Open *map[string]openshell.Service
}

// Sync makes no call for a Sandbox that has no service.
func (s Syncer) Sync(ctx context.Context) (Result, error) {
	if len(s.Sandbox.Spec.Services) == 0 && len(s.Sandbox.Status.Services) == 0 {
		return Result{}, nil
	}
	listed, err := s.Client.ListServices(ctx, s.Actual.Name)
	if err != nil {
		return Result{Status: WithoutURLs(s.Sandbox.Status.Services)}, err
	}
	open := map[string]openshell.Service{}
	maps.Copy(open, openshell.ServicesBySandbox(listed)[s.Actual.ID])

	err = cmp.Or(s.closeUnwanted(ctx, open), s.exposeDeclared(ctx, open))
	result := Result{Open: &open}
	for _, name := range slices.Sorted(maps.Keys(open)) {
		if s.declared(name) || s.record(name) != nil {
			result.Status = append(result.Status, v1alpha1.ServiceStatus{Name: name, Port: int32(open[name].Port), URL: open[name].URL})
		}
	}
	return result, err
}

func (s Syncer) closeUnwanted(ctx context.Context, open map[string]openshell.Service) error {
	for _, name := range slices.Sorted(maps.Keys(open)) {
		ours := s.record(name) != nil
		if s.Sandbox.Spec.Suspend || s.declared(name) || !ours && !s.Exact {
			continue
		}
		act := trail.Update(fmt.Sprintf("close service %q", name), fmt.Sprintf("Service %q is not in spec.services, and is closed", name), !ours)
		if err := s.Trail.Do(ctx, act, func() error { return openshell.IgnoreNotFound(s.Client.DeleteService(ctx, s.Actual.Name, name)) }); err != nil {
			return fmt.Errorf("closing service %q: %w", name, err)
		}
		delete(open, name)
	}
	return nil
}

func (s Syncer) exposeDeclared(ctx context.Context, open map[string]openshell.Service) error {
	for _, declared := range s.Sandbox.Spec.Services {
		name, port := string(declared.Name), uint16(declared.Port)
		if open[name].Port == port || !s.MayAdd {
			continue
		}
		act := trail.Update(fmt.Sprintf("expose service %q", name), fmt.Sprintf("Service %q is in spec.services, and is exposed on port %d", name, port), false)
		if record := s.record(name); record != nil && record.Port == declared.Port {
			act = trail.Revert(act.Action, fmt.Sprintf("Service %q was changed by hand, and is put back", name))
		} else if s.Sandbox.Generation == 1 {
			act.Reason = "" // part of the first create
		}
		service, err := s.Client.ExposeService(ctx, s.Actual.Name, name, port)
		if s.Trail.Record(ctx, act, err); err != nil {
			return fmt.Errorf("exposing service %q: %w", name, err)
		}
		open[name] = service
	}
	return nil
}

func (s Syncer) declared(name string) bool {
	return slices.ContainsFunc(s.Sandbox.Spec.Services, func(service v1alpha1.Service) bool { return string(service.Name) == name })
}

func (s Syncer) record(name string) *v1alpha1.ServiceStatus {
	records := s.Sandbox.Status.Services
	if index := slices.IndexFunc(records, func(record v1alpha1.ServiceStatus) bool { return record.Name == name }); index >= 0 {
		return &records[index]
	}
	return nil
}

// WithoutURLs is the status of services that cannot be listed. It keeps the names, which say what to close later.
func WithoutURLs(records []v1alpha1.ServiceStatus) []v1alpha1.ServiceStatus {
	records = slices.Clone(records)
	for i := range records {
		records[i].URL = ""
	}
	return records
}
