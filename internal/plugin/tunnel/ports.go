package tunnel

import (
	"cmp"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// Ports pairs a local port, where zero is any free one, with a remote one.
type Ports struct {
	Local, Remote uint16
	// Service, unless empty, names the remote port.
	Service string
	// anyLocal is set if the person has named neither port by its number.
	anyLocal bool
}

var serviceName = regexp.MustCompile(`\A[-a-z0-9]*[a-z][-a-z0-9]*\z`)

// ParsePorts reads PORT, LOCAL:PORT or :PORT, as kubectl port-forward does. PORT can be the name of a service.
func ParsePorts(text string) (Ports, error) {
	localText, remoteText, paired := strings.Cut(text, ":")
	if !paired {
		localText, remoteText = "", localText
	}
	local, localErr := strconv.ParseUint(cmp.Or(localText, "0"), 10, 16)
	remote, remoteErr := strconv.ParseUint(remoteText, 10, 16)
	switch {
	case localErr == nil && serviceName.MatchString(remoteText):
		return Ports{Local: uint16(local), Service: remoteText, anyLocal: !paired}, nil
	case localErr != nil || remoteErr != nil || remote == 0:
		return Ports{}, fmt.Errorf("%q is not a port; write PORT, LOCAL:PORT or :PORT, with numbers from 1 to 65535 or the name of a service", text)
	case !paired:
		local = remote
	}
	return Ports{Local: uint16(local), Remote: uint16(remote)}, nil
}

// Listen fills in a service's port, and listens. A service alone gets its own port if that is free, and else any.
func (p *Ports) Listen(sandbox *v1alpha1.Sandbox) (net.Listener, error) {
	var names []string
	for _, service := range sandbox.Spec.Services {
		if names = append(names, string(service.Name)); string(service.Name) == p.Service {
			p.Remote = uint16(service.Port)
		}
	}
	if p.Remote == 0 {
		return nil, fmt.Errorf("%q is not a port, or a name in spec.services of sandbox %q, which has: %s", p.Service, sandbox.Name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	if p.anyLocal {
		if listener, err := Listen(p.Remote); err == nil {
			return listener, nil
		}
	}
	return Listen(p.Local)
}
