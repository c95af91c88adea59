package controlplane

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Address is what another process needs to Attach.
func (c *ControlPlane) Address() string {
	return strings.Join([]string{c.Kubectl, c.Kubeconfig, c.OperatorKubeconfig}, "\n")
}

// Attach uses a control plane that another process has started. Only that one can add users, or stop it.
func Attach(address string) (*ControlPlane, error) {
	paths := strings.Split(address, "\n")
	if len(paths) != 3 {
		return nil, fmt.Errorf("%q is not the address of a control plane", address)
	}
	admin, adminErr := load(paths[1])
	operator, operatorErr := load(paths[2])
	if err := errors.Join(adminErr, operatorErr); err != nil {
		return nil, err
	}
	return &ControlPlane{Kubectl: paths[0], Config: admin, Kubeconfig: paths[1], OperatorConfig: operator, OperatorKubeconfig: paths[2], dir: filepath.Dir(paths[1])}, nil
}
