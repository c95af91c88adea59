package dial

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/transport"
)

func (c *client) CreateSandbox(ctx context.Context, request openshell.NewSandbox) (*openshell.Sandbox, error) {
	if err := request.Spec.SupportedBy(c.Version()); err != nil {
		return nil, err
	}
	sandbox, err := c.calls.CreateSandbox(ctx, request)
	return sandbox, c.confirm(ctx, err)
}

func (c *client) GetSandbox(ctx context.Context, name string) (*openshell.Sandbox, error) {
	sandbox, err := c.calls.GetSandbox(ctx, name)
	return sandbox, c.confirm(ctx, err)
}

func (c *client) ListSandboxes(ctx context.Context) ([]openshell.Sandbox, error) {
	sandboxes, err := c.calls.ListSandboxes(ctx)
	return sandboxes, c.confirm(ctx, err)
}

func (c *client) ListAllSandboxes(ctx context.Context) ([]openshell.Sandbox, error) {
	return c.calls.ListAllSandboxes(ctx)
}

func (c *client) DeleteSandbox(ctx context.Context, name string) (openshell.Deletion, error) {
	deletion, err := c.calls.DeleteSandbox(ctx, name)
	return deletion, c.confirm(ctx, err)
}

func (c *client) StopSandbox(ctx context.Context, name string) error {
	if err := c.Version().Require(openshell.FeatureStop); err != nil {
		return err
	}
	return c.confirm(ctx, c.calls.StopSandbox(ctx, name))
}

func (c *client) StartSandbox(ctx context.Context, name string) error {
	if err := c.Version().Require(openshell.FeatureStop); err != nil {
		return err
	}
	return c.confirm(ctx, c.calls.StartSandbox(ctx, name))
}

func (c *client) SandboxLog(ctx context.Context, ref openshell.Ref) ([]openshell.LogLine, error) {
	return c.calls.SandboxLog(ctx, ref)
}

var errNoFirstEvent = fmt.Errorf("WatchSandbox: %w: the stream gave no first event", openshell.ErrUnreachable)

// WatchSandbox waits for the first event, so that a watch which the gateway never took up does not pass for a quiet one.
func (c *client) WatchSandbox(ctx context.Context, ref openshell.Ref, options openshell.WatchOptions) (openshell.Watch, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer time.AfterFunc(transport.CallTimeout, func() { cancel(errNoFirstEvent) }).Stop()

	options.LogTail = max(options.LogTail, 1)
	events, err := c.calls.WatchSandbox(ctx, ref, options)
	var first openshell.Event
	if err == nil {
		first, err = events.Next()
	}
	if err == nil {
		return &watch{first: first, events: events, cancel: cancel}, nil
	}
	cancel(nil)
	if errors.Is(err, io.EOF) || errors.Is(context.Cause(ctx), errNoFirstEvent) {
		return nil, errNoFirstEvent
	}
	return nil, err
}

type watch struct {
	first  openshell.Event
	events openshell.Watch
	cancel context.CancelCauseFunc
}

func (w *watch) Next() (openshell.Event, error) {
	if first := w.first; first != (openshell.Event{}) {
		w.first = openshell.Event{}
		return first, nil
	}
	event, err := w.events.Next()
	if err != nil {
		w.cancel(nil)
	}
	return event, err
}
