package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// syncServices exposes the declared ports, and closes those that are no longer declared.
func (p *pass) syncServices(ctx context.Context) error {
	status := &p.sandbox.Status
	if len(p.sandbox.Spec.Services) == 0 && len(status.Services) == 0 {
		return nil
	}
	listed, err := p.remote.ListServices(ctx, p.actual.Name)
	if err != nil {
		forgetURLs(status.Services)
		return err
	}
	open := servicesBySandbox(listed)[p.actual.ID]
	if open == nil {
		open = map[string]openshell.Service{}
	}

	err = cmp.Or(p.closeUnwanted(ctx, open), p.exposeDeclared(ctx, open))
	p.setup.seen.services = &open
	var records []v1alpha1.ServiceStatus
	for _, name := range slices.Sorted(maps.Keys(open)) {
		if p.declaresService(name) || p.serviceRecord(name) != nil {
			records = append(records, v1alpha1.ServiceStatus{Name: name, Port: int32(open[name].Port), URL: open[name].URL})
		}
	}
	status.Services = records
	return err
}

func (p *pass) closeUnwanted(ctx context.Context, open map[string]openshell.Service) error {
	for _, name := range slices.Sorted(maps.Keys(open)) {
		ours := p.serviceRecord(name) != nil
		if p.sandbox.Spec.Suspend || p.declaresService(name) || !ours && !p.holdsExactly() {
			continue
		}
		if err := p.remote.DeleteService(ctx, p.actual.Name, name); err != nil && !errors.Is(err, openshell.ErrNotFound) {
			return fmt.Errorf("closing service %q: %w", name, err)
		}
		delete(open, name)
		if !ours {
			p.noteRevert(fmt.Sprintf("Service %q is not in spec.services, and is closed", name))
		}
	}
	return nil
}

func (p *pass) exposeDeclared(ctx context.Context, open map[string]openshell.Service) error {
	for _, declared := range p.sandbox.Spec.Services {
		name, port := string(declared.Name), uint16(declared.Port)
		if open[name].Port == port || !p.mayAdd() {
			continue
		}
		service, err := p.remote.ExposeService(ctx, p.actual.Name, name, port)
		if err != nil {
			return fmt.Errorf("exposing service %q: %w", name, err)
		}
		open[name] = service
		if record := p.serviceRecord(name); record != nil && record.Port == declared.Port {
			p.noteRevert(fmt.Sprintf("Service %q was changed by hand, and is put back", name))
		}
	}
	return nil
}

func (p *pass) declaresService(name string) bool {
	return slices.ContainsFunc(p.sandbox.Spec.Services, func(service v1alpha1.Service) bool { return string(service.Name) == name })
}

func (p *pass) serviceRecord(name string) *v1alpha1.ServiceStatus {
	records := p.sandbox.Status.Services
	if index := slices.IndexFunc(records, func(record v1alpha1.ServiceStatus) bool { return record.Name == name }); index >= 0 {
		return &records[index]
	}
	return nil
}

// forgetURLs keeps the names, which say what to close later.
func forgetURLs(records []v1alpha1.ServiceStatus) {
	for i := range records {
		records[i].URL = ""
	}
}

// servicesBySandbox groups services by their sandbox's id, and then by name.
func servicesBySandbox(services []openshell.Service) map[string]map[string]openshell.Service {
	grouped := map[string]map[string]openshell.Service{}
	for _, service := range services {
		if grouped[service.Sandbox.ID] == nil {
			grouped[service.Sandbox.ID] = map[string]openshell.Service{}
		}
		grouped[service.Sandbox.ID][service.Name] = service
	}
	return grouped
}
