package operator

import (
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// deferredManager holds back what is added to a running manager. That would start a controller as soon as it is built,
// before its watches have been added.
type deferredManager struct {
	manager.Manager
	held   []manager.Runnable
	opened bool
}

func (m *deferredManager) Add(runnable manager.Runnable) error {
	if m.opened {
		return m.Manager.Add(runnable)
	}
	m.held = append(m.held, runnable)
	return nil
}

// open starts all that was held, and lets later additions through.
func (m *deferredManager) open() (err error) {
	m.opened = true
	for _, runnable := range m.held {
		err = errors.Join(err, m.Manager.Add(runnable))
	}
	return err
}
