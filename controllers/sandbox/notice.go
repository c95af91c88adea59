package sandbox

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/clock"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/drain"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/session"
)

// notice is one attempt to warn a sandbox's terminals.
type notice struct {
	reason          v1alpha1.Disruption
	reminder, again bool
	start, deadline time.Time
	message         string
	result          v1alpha1.NoticeResult
	failure         error
}

// warn starts the grace period, or tells of it again.
func (p *pass) warn(record *v1alpha1.DrainStatus, step drain.Step, timeout time.Duration) {
	attempt := notice{reason: record.Reason, reminder: step == drain.Remind, result: v1alpha1.NoticeDisabled}
	if record.StartTime != nil {
		attempt.start = record.StartTime.Time
	}
	if !p.hooked() {
		attempt.word(p.Clock, p.gateway.Name, timeout)
		p.recordNotice(record, attempt)
		p.alarm.By(p.now)
		return
	}
	p.announce(attempt, timeout)
}

// warnAgain repeats a notice that failed. The deadline stays, as a failed notice never holds a drain back.
func (p *pass) warnAgain(record *v1alpha1.DrainStatus, timeout time.Duration) {
	if record.Notice == v1alpha1.NoticeFailed && p.hooked() && p.courierRested() {
		p.announce(notice{reason: record.Reason, start: record.StartTime.Time, again: true}, timeout)
	}
}

// announce writes the notice off the worker. The grace period starts when the exec has its turn, not when it is queued.
func (p *pass) announce(attempt notice, timeout time.Duration) {
	follower, now, gateway := p.memory.follower, p.Clock, p.gateway.Name
	p.memory.courier.Start(p.lifetime, p.wake(), func(context.Context) notice {
		attempt.result = v1alpha1.NoticeSent
		attempt.failure = follower.Run(func() session.Script {
			attempt.word(now, gateway, timeout)
			return drain.Announce(attempt.message)
		})
		if attempt.failure != nil {
			attempt.result = v1alpha1.NoticeFailed
		}
		return attempt
	})
}

func (n *notice) word(c clock.PassiveClock, gateway string, timeout time.Duration) {
	now := drain.WholeSecond(c.Now())
	if n.start.IsZero() {
		n.start = now
	}
	n.deadline = drain.Deadline(n.start, timeout)
	n.message = drain.Message(n.reason, gateway, n.deadline, now)
}

// collectNotice records an attempt that has ended. One that never had its turn was no attempt.
func (p *pass) collectNotice(record *v1alpha1.DrainStatus) {
	switch attempt := p.memory.courier.collect(p.now); {
	case attempt.message == "" || !sameAct(attempt.reason, record.Reason):
	case attempt.again:
		record.Notice = attempt.result
	default:
		p.recordNotice(record, attempt)
	}
}

func (p *pass) recordNotice(record *v1alpha1.DrainStatus, attempt notice) {
	record.StartTime, record.Deadline = new(metav1.NewTime(attempt.start)), new(metav1.NewTime(attempt.deadline))
	record.Message, record.Notice, record.Reminded = attempt.message, attempt.result, attempt.reminder
	if attempt.failure != nil {
		p.store.Warn(p.sandbox, v1alpha1.EventDraining, attempt.message+" (Terminals were not told: "+attempt.failure.Error()+")")
	} else if !attempt.reminder {
		p.store.Tell(p.sandbox, v1alpha1.EventDraining, attempt.message)
	}
}

// hooked reports whether the sandbox's shells follow the notice file, and are meant to.
func (p *pass) hooked() bool {
	_, hooked := drain.WithoutHook(p.actual.Spec.Env[drain.HookVariable])
	return hooked && warnsTerminals(p.sandbox)
}

// endDrain drops the record of a drain that is over or no longer wanted, once its notice has been taken back.
func (p *pass) endDrain(ctx context.Context) error {
	status := &p.sandbox.Status
	record := status.Drain
	if record == nil {
		p.retract()
		return nil
	}
	if p.memory.courier.Running() || p.actual == nil && drainedForRecreation(status) {
		return nil
	}
	p.collectNotice(record)
	if record.Notice == v1alpha1.NoticeSent && p.actual != nil && p.actual.Phase == openshell.PhaseProvisioning {
		return nil // its supervisor is still finding a gateway that has restarted
	}

	if err := p.dropDrain(ctx, p.running()); err != nil {
		return err
	}
	script := drain.Retire
	if record.StartTime != nil && !record.Complete && p.running() {
		script = drain.CallOff
		p.store.Tell(p.sandbox, v1alpha1.EventDrainCalledOff, string(record.Reason)+" is no longer wanted, so its drain is called off")
	}
	if record.StartTime != nil {
		p.memory.courier.owe(script)
		p.retract()
	}
	return nil
}

// retract takes back the notice of a drain that has ended, and tries again if that fails.
func (p *pass) retract() {
	courier, follower := &p.memory.courier, p.memory.follower
	courier.collect(p.now)
	script := courier.retraction
	switch {
	case script == nil:
	case !p.running() || !p.hooked() || courier.failures >= maxRetractions:
		courier.owe(nil)
	case p.courierRested():
		courier.Start(p.lifetime, p.wake(), func(context.Context) notice { return notice{failure: follower.Run(script)} })
	}
}

// dropDrain saves the drop at once if users are about to rely on it. After a crash, the old deadline would cut them
// off as soon as the same act was wanted again.
func (p *pass) dropDrain(ctx context.Context, atOnce bool) error {
	status, saved := &p.sandbox.Status, p.stored.Status.Drain
	record := status.Drain
	if status.Drain = nil; atOnce && saved != nil && saved.StartTime != nil {
		if err := p.saveAhead(ctx); err != nil {
			status.Drain = record
			return err
		}
	}
	p.memory.drainSince = time.Time{}
	return nil
}
