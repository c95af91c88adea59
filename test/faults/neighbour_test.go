package faults_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

// liveAndDie takes a Sandbox of a healthy gateway through its whole life.
func (s *stage) liveAndDie(version string) {
	GinkgoHelper()
	c := s.newCast(s.newSite(version))
	c.gateway.Name = "healthy"
	c.provider, c.sandbox = s.newProvider("healthy", c.gateway), s.NewSandbox("healthy", c.gateway)
	c.withProvider()
	s.Create(c.gateway, c.sandbox)
	Eventually(s.Live(c.sandbox)).Should(And(BeReady(), HaveSessions(0)))
	name := c.sandbox.Status.RemoteName
	session := c.site.connect(name)
	Eventually(s.Live(c.sandbox)).Should(HaveSessions(1))
	c.site.ask(name, deletion)
	s.Delete(c.sandbox)
	s.AwaitDeadline(c.sandbox)
	session.Close()
	s.AwaitGone(c.sandbox)
}

// patient makes calls wait for as long as the spec likes. No timeout then frees a worker, so whatever happens
// meanwhile did not wait for one.
type patient struct {
	openshell.Client
	ctx     context.Context
	waiting *atomic.Int32
}

func (p *patient) hang() error {
	p.waiting.Add(1)
	<-p.ctx.Done()
	return openshell.ErrUnreachable
}

func (p *patient) GetSandbox(context.Context, string) (*openshell.Sandbox, error) {
	return nil, p.hang()
}

func (p *patient) GetProvider(context.Context, string) (*openshell.Provider, error) {
	return nil, p.hang()
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only ages what is pooled
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

var _ = Describe("A gateway that hangs", func() {
	It("holds a few workers, though it has more resources than there are workers, and delays no other gateway", func() {
		onStage("a hung gateway", func(s *stage) {
			bad := s.newCast(s.newSite(simulator.Versions[0]))
			ctx, release := context.WithCancel(s.Ctx)
			defer release()
			var waiting atomic.Int32
			s.lie = func(site *site, truth openshell.Client) openshell.Client {
				if site != bad.site {
					return truth
				}
				return &patient{truth, ctx, &waiting}
			}
			s.Create(s.login(), bad.gateway)
			const sandboxes, providers = 300, 40
			for i := range sandboxes {
				s.Create(s.NewSandbox(fmt.Sprint("stuck-", i), bad.gateway))
			}
			for i := range providers {
				s.Create(s.newProvider(fmt.Sprint("stuck-", i), bad.gateway))
			}
			s.startOperator()
			Eventually(waiting.Load).Should(BeNumerically(">", 0))

			s.liveAndDie(simulator.Versions[1])
			Expect(waiting.Load()).To(BeNumerically("<=", (sandboxes+providers)/4))
		})
	})

	It("piles up no goroutines while no byte moves, and is followed again afterwards", func() {
		onStage("a frozen gateway", func(s *stage) {
			bad := s.newCast(s.newSite(simulator.Versions[1]))
			s.startOperator()
			bad.atWork()
			bad.site.Hang()
			bad.site.ask(bad.remote, stopping)
			s.Edit(bad.sandbox, func() { bad.sandbox.Spec.State = v1alpha1.StateStopped })
			s.liveAndDie(simulator.Versions[0])

			const rounds = 200
			before := runtime.NumGoroutine()
			for i := range rounds {
				s.Annotate(bad.sandbox, "example.com/round", fmt.Sprint(i))
				s.Clock.Step(time.Minute)
			}
			Eventually(runtime.NumGoroutine).Should(BeNumerically("<", before+rounds/4))

			bad.site.Resume()
			bad.session.Close()
			Eventually(s.soon(bad.sandbox)).Should(HavePhase(v1alpha1.PhaseStopped))
		})
	})
})

var _ = EachDialect("A gateway that floods its log", func(version string) {
	It("delays no other gateway, causes few writes and leaves nothing in memory", func() {
		onStage("a flood", func(s *stage) {
			bad := s.newCast(s.newSite(version))
			s.startOperator()
			bad.atWork()

			// The flood lasts until the neighbour is done, so that one cannot have waited for it.
			var done atomic.Bool
			ended := make(chan error)
			go func() {
				var err error
				for err == nil && !done.Load() {
					err = bad.site.Flood(bad.remote, 1000)
				}
				ended <- err
			}()
			defer done.Store(true)
			s.liveAndDie(version)
			done.Store(true)
			Expect(<-ended).To(Succeed())

			const lines, size = 60_000, 1000
			before, writes := liveHeap(), len(s.written())
			for i := range lines {
				Expect(bad.site.Log(bad.remote, fmt.Sprint(i, strings.Repeat("x", size)))).To(Succeed())
				if i%500 == 0 {
					Expect(bad.site.Flood(bad.remote, 1)).To(Succeed()) // it waits for the watch to catch up
				}
			}
			// The simulator is in this process too, and keeps 2,000 of the lines.
			Eventually(liveHeap).Should(BeNumerically("<", before+lines*size/4))
			Expect(len(s.written())).To(BeNumerically("<", writes+lines/1000))
		})
	})

	It("keeps status small when sessions open by the thousand and never close", func() {
		onStage("a flood of opens", func(s *stage) {
			bad := s.newCast(s.newSite(version))
			s.startOperator()
			bad.atWork()
			for range 5000 {
				must(bad.site.OpenSession(bad.remote))
			}
			Eventually(s.soon(bad.sandbox)).Should(Or(HaveUnknownSessions(), HaveField("Status.Sessions", HaveValue(BeNumerically(">=", 1000)))))
			s.liveAndDie(version)
			Expect(s.Live(bad.sandbox)()).To(Or(HaveField("Status.Tally", BeNil()), HaveField("Status.Tally.Sessions", WithTransform(
				func(ids []string) int { return len(ids) }, BeNumerically("<=", 1000)))))
		})
	})
})
