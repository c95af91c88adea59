package lifecycle

import (
	"context"
	"fmt"
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/plugin/cluster"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

// reminder is how often a countdown is repeated while nothing else changes.
const reminder = 30 * time.Second

// progress prints a line for a resource whenever its state changes.
type progress struct {
	say   console.Say
	state map[string]string
	said  map[string]time.Time
}

// await calls look after each change until it is done, for as long as the person asked to wait.
func (a Actor) await(ctx context.Context, look func(*progress) (done bool, changes [2]<-chan struct{}, err error)) error {
	if a.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, a.Timeout, fmt.Errorf("timed out after %s", a.Timeout))
		defer cancel()
	}
	p := &progress{say: a.say, state: map[string]string{}, said: map[string]time.Time{}}
	for {
		done, changes, err := look(p)
		if done || err != nil {
			return err
		}
		select {
		case <-changes[0]:
		case <-changes[1]:
		case <-time.After(reminder):
		case <-ctx.Done():
			a.say("No longer waiting. The operator carries on; follow it with: kubectl openshell status --watch -n %s", a.Cluster.Namespace)
			return context.Cause(ctx)
		}
	}
}

func (p *progress) sandbox(sandbox *v1alpha1.Sandbox) {
	name := "sandbox/" + sandbox.Name
	if drain := sandbox.Status.Drain; drain != nil && drain.Deadline != nil && !drain.Complete {
		p.report(name, "draining, "+cluster.Usage(sandbox), drain.Deadline.Time)
	} else {
		p.reportBlocker(name, sandbox)
	}
}

func (p *progress) reportBlocker(name string, resource cluster.Resource) {
	if blocker := cluster.Blocker(resource); blocker != nil && cluster.Observed(resource) {
		p.report(name, blocker.Message, time.Time{})
	}
}

func (p *progress) report(name, text string, deadline time.Time) {
	state := text + deadline.String()
	if p.state[name] == state && (deadline.IsZero() || time.Since(p.said[name]) < reminder) {
		return
	}
	p.state[name], p.said[name] = state, time.Now()
	if !deadline.IsZero() {
		text += ", " + console.Countdown(deadline, time.Now())
	}
	p.say("%s: %s", name, text)
}
