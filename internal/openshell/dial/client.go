package dial

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/transport"
)

type client struct {
	link      *transport.Link
	calls     dialect.Calls
	workspace string
	// identity is the first workspace id that this client saw.
	identity atomic.Pointer[string]

	// confirming guards confirmedFrom, the start of the last check that passed.
	confirming    sync.Mutex
	confirmedFrom time.Time
}

func (c *client) Version() openshell.Version { return c.link.Version() }
func (c *client) Done() <-chan struct{}      { return c.link.Done() }
func (c *client) Close()                     { c.link.Close() }

func (c *client) WorkspaceID(ctx context.Context) (string, error) {
	if err := c.link.CheckVersion(ctx); err != nil {
		return "", err
	}
	return c.identify(ctx)
}

func (c *client) CreateWorkspace(ctx context.Context) (string, error) {
	id, err := c.calls.CreateWorkspace(ctx)
	if err != nil {
		return "", err
	}
	return c.expectIdentity(id)
}

func (c *client) identify(ctx context.Context) (string, error) {
	seen := c.identity.Load() != nil
	id, err := c.calls.WorkspaceID(ctx)
	if err == nil || seen && errors.Is(err, openshell.ErrNotFound) {
		return c.expectIdentity(id)
	}
	return "", err
}

func (c *client) expectIdentity(id string) (string, error) {
	if c.identity.CompareAndSwap(nil, &id) || *c.identity.Load() == id {
		return id, nil
	}
	c.Close()
	return "", fmt.Errorf("%w: another gateway answers now, or workspace %q was replaced", openshell.ErrUnreachable, c.workspace)
}

// confirm lets ErrNotFound through only from the release and the workspace that we know. A gateway gives the
// same answer for a missing workspace or the wrong dialect, and a proxy can swap gateways under an open connection.
func (c *client) confirm(ctx context.Context, err error) error {
	if !errors.Is(err, openshell.ErrNotFound) {
		return err
	}
	// One check serves every answer that came before it began.
	answered := time.Now()
	c.confirming.Lock()
	defer c.confirming.Unlock()
	if c.confirmedFrom.After(answered) {
		return err
	}
	began := time.Now()
	switch _, doubt := c.WorkspaceID(ctx); {
	case doubt == nil:
		c.confirmedFrom = began
		return err
	case errors.Is(doubt, openshell.ErrNotFound):
		return fmt.Errorf("%w: workspace %q does not exist", openshell.ErrPrecondition, c.workspace)
	default:
		return doubt
	}
}
