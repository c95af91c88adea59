package faults_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

// useLease turns leader election on. There is one lease, so only one stage at a time can use it.
func (s *stage) useLease() {
	settings := &s.options.Manager
	settings.LeaderElection = true
	settings.LeaseDuration, settings.RenewDeadline, settings.RetryPeriod = new(4*time.Second), new(3*time.Second), new(250*time.Millisecond)
}

var _ = Describe("A new leader", func() {
	It("does not bring back a sandbox that its predecessor deleted, however stale its watches were", func() {
		onStage("a stale standby", func(s *stage) {
			c := s.newCast(s.newSite("0.1.7"))
			s.useLease()
			s.startOperator()
			c.atWork()
			c.session.Close()
			s.startOperator()
			leader, standby := s.processes()[0], s.processes()[1]
			Eventually(standby.campaigning.Load).Should(BeTrue())
			standby.lag("sandboxes")

			c.site.ask(c.remote, deletion)
			s.Delete(c.sandbox)
			s.AwaitGone(c.sandbox)
			leader.retired.Store(true)
			leader.stop()
			<-leader.done
			Consistently(c.site.Sandboxes).WithTimeout(3 * time.Second).Should(BeEmpty())

			s.catchUp()
			Eventually(s.Live(c.gateway)).Should(And(BeReady(), HaveField("Status.Sandboxes", HaveValue(BeZero()))))
			Expect(c.site.Sandboxes()).To(BeEmpty())
		})
	})
})

var _ = Describe("An operator that is stopped before its caches are filled", func() {
	It("ends", func() {
		onStage("an early stop", func(s *stage) {
			ctx, stop := context.WithCancel(s.Ctx)
			p := &process{stage: s, stop: stop, held: map[string]chan struct{}{}}
			p.lag("sandboxes")
			ended := make(chan error, 1)
			go func() { ended <- p.run(ctx, s.OperatorConfig, s.options) }()
			Consistently(ended).WithTimeout(time.Second).ShouldNot(Receive())
			stop()
			Eventually(ended).Should(Receive(Succeed()))
		})
	})
})

var _ = EachDialect("A drain that was called off", func(version string) {
	It("gives a new grace period to the next one, though the operator crashed as it told the terminals", func() {
		onStage("a crash at the call-off", func(s *stage) {
			c := s.newCast(s.newSite(version))
			s.startOperator()
			c.atWork()
			c.site.ask(c.remote, stopping)
			s.Edit(c.sandbox, func() { c.sandbox.Spec.State = v1alpha1.StateStopped })
			first := s.AwaitDeadline(c.sandbox)

			// The status write fails for as long as the operator lives, so the terminals are all that it can reach.
			s.processes()[0].refused.Store("PUT sandboxes/status")
			s.Edit(c.sandbox, func() { c.sandbox.Spec.State = v1alpha1.StateRunning })
			Eventually(s.processes()[0].refusals.Load).Should(BeNumerically(">", 2))
			s.stopOperator()

			s.Edit(c.sandbox, func() { c.sandbox.Spec.State = v1alpha1.StateStopped })
			s.Clock.StepTo(first.Deadline.Time)
			s.startOperator()
			Eventually(func() bool { s.Clock.Step(stride); return c.session.Cut() }).Should(BeTrue())
		})
	})
})
