package operator

import (
	"errors"

	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// staging holds back what is added to a running manager. That would start a controller as soon as it is built,
// before its watches have been added.
type staging struct {
	manager.Manager
	held   []manager.Runnable
	opened bool
}

func (s *staging) Add(runnable manager.Runnable) error {
	if s.opened {
		return s.Manager.Add(runnable)
	}
	s.held = append(s.held, runnable)
	return nil
}

// open starts all that was held, and lets later additions through.
func (s *staging) open() (err error) {
	s.opened = true
	for _, runnable := range s.held {
		err = errors.Join(err, s.Manager.Add(runnable))
	}
	return err
}
