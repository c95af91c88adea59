package tunnel

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/openshell-operator/openshell-operator/internal/plugin/connect"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

// holdFor is how long a connection that arrives during an outage waits for its end.
const holdFor = time.Minute

// ToSandbox opens tunnels to a port on a sandbox's loopback.
func ToSandbox(sandbox *connect.Sandbox, port uint16) Opener {
	return func(ctx context.Context) (io.ReadWriteCloser, error) {
		found, err := sandbox.Await(ctx, sandbox.Awake, holdFor, func(string, ...any) {})
		if err != nil {
			return nil, err
		}
		return found.Client.Forward(ctx, found.Ref, port)
	}
}

// Supervise reports outages and their end, and returns when the sandbox is gone for good.
func Supervise(ctx context.Context, sandbox *connect.Sandbox, using *connect.Found, say console.Say) error {
	for {
		_, _, changed := sandbox.Resource()
		select {
		case <-changed:
		case <-time.After(sandbox.Heartbeat()):
		case <-ctx.Done():
		}
		found, err := sandbox.Running(ctx)
		outage := err != nil && !connect.IsFinal(err) && ctx.Err() == nil
		if outage {
			say("%v; still listening, and waiting to reconnect", sandbox.Outage(err))
			found, err = sandbox.Regain(ctx, sandbox.Running, say)
		}
		// The next connection wakes a sandbox that is idle.
		if errors.Is(err, connect.ErrAsleep) && ctx.Err() == nil {
			continue
		} else if err != nil || ctx.Err() != nil {
			return err
		}
		if outage || found.Client != using.Client || found.ID != using.ID || found.InstanceID != using.InstanceID {
			say("reconnected to %s", connect.Continuity(using, found))
		}
		using = found
	}
}
