package sandbox_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = onEachDialect("Ownership", func(string) {
	expectSurvivor := func(id string) {
		GinkgoHelper()
		Expect(sim.Sandboxes()).To(ConsistOf(HaveField("ID", id)))
		Expect(calls("DeleteSandbox")()).To(BeZero())
	}

	It("calls a hand-made sandbox of the same name a Conflict, and leaves it alone", func() {
		sandbox := w.NewSandbox("dev", gateway)
		theirs := must(sim.CreateSandbox(openshell.NewSandbox{Name: ownership.SandboxName(sandbox)}))
		sim.ResetCalls()
		w.Create(sandbox)
		Eventually(w.Live(sandbox)).Should(And(BeStalled(v1alpha1.ReasonConflict, "did not create it", "spec.adopt.id"), HaveField("Status.ID", "")))
		w.ExpectEvent(sandbox, v1alpha1.ReasonConflict, "openshell sandbox get")
		Expect(fmt.Sprint(sandbox.Status, must(w.Events(sandbox)()))).NotTo(ContainSubstring(theirs.ID), "the id is all that adoption asks for")

		w.Delete(sandbox)
		w.AwaitGone(sandbox)
		Eventually(w.Events(sandbox)).Should(ContainElement(HavePrefix(v1alpha1.EventAbandoned)))
		expectSurvivor(theirs.ID)
		Expect(sim.Mutations()).To(BeEmpty())
	})

	It("does not delete a stranger that took the name while the operator was away", func() {
		sandbox := w.ReadySandbox("dev", gateway)
		w.Operator.Stop()
		Expect(sim.DeleteSandbox(sandbox.Status.RemoteName)).To(Succeed())
		theirs := must(sim.CreateSandbox(openshell.NewSandbox{Name: sandbox.Status.RemoteName}))
		w.Delete(sandbox)
		w.Operator.Start()
		w.AwaitGone(sandbox)
		expectSurvivor(theirs.ID)
	})

	It("gives one remoteName to one Sandbox", func() {
		named := func(s *v1alpha1.Sandbox) { s.Spec.RemoteName = "shared" }
		first, second := w.ReadySandbox("first", gateway, named), w.NewSandbox("second", gateway)
		named(second)
		w.Create(second)
		Eventually(w.Live(second)).Should(BeStalled(v1alpha1.ReasonConflict, w.Namespace+"/first"))
		w.Delete(second)
		w.AwaitGone(second)
		expectSurvivor(first.Status.ID)
	})

	It("keeps a retained sandbox, and takes it back when applied again", func() {
		sandbox := w.ReadySandbox("dev", gateway, func(s *v1alpha1.Sandbox) { s.Spec.DeletionPolicy = v1alpha1.DeletionRetain })
		shell := w.Shell(sim, sandbox)
		w.Delete(sandbox)
		w.AwaitGone(sandbox)
		ExpectWorking(shell)
		Eventually(func() int { return sim.Watches(sandbox.Status.RemoteName) }).Should(BeZero())

		again := w.NewSandbox("dev", gateway)
		w.Create(again)
		Eventually(w.Live(again)).Should(And(BeReady(), HaveSessions(1)))
		expectSurvivor(sandbox.Status.ID)
	})

	It("keeps the sandbox when the collector deletes a Sandbox whose owner is an earlier Gateway", func() {
		sandbox := w.ReadySandbox("dev", gateway)
		w.Operator.Stop()
		w.Edit(sandbox, func() { sandbox.OwnerReferences[0].UID = "5c0b7e0e-0000-4000-8000-000000000000" })
		Eventually(w.Live(sandbox)).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		w.Operator.Start()
		w.AwaitGone(sandbox)
		expectSurvivor(sandbox.Status.ID)
	})

	It("leaves the sandbox, with an Event, when its Gateway no longer exists", func() {
		sandbox := w.ReadySandbox("dev", gateway)
		w.Operator.Stop()
		w.Edit(gateway, func() { gateway.Finalizers = nil })
		w.Delete(gateway)
		w.Operator.Start()
		w.AwaitGone(sandbox)
		Eventually(w.Events(sandbox)).Should(ContainElement(ContainSubstring("its Gateway no longer exists")))
		expectSurvivor(sandbox.Status.ID)
	})

	It("waits for an unreachable gateway, and then deletes", func() {
		sandbox := w.ReadySandbox("dev", gateway)
		sim.Down()
		w.Delete(sandbox)
		Eventually(w.Live(sandbox)).Should(BeWaiting(v1alpha1.ReasonGatewayUnreachable, ownership.AbandonCommand("osbx", sandbox)))
		w.Clock.Step(24 * time.Hour)
		Expect(sim.Up()).To(Succeed())
		Eventually(func() []openshell.Sandbox { w.Clock.Step(time.Second); return sim.Sandboxes() }).Should(BeEmpty())
		w.AwaitGone(sandbox)
	})

	It("abandons only on the resource's own UID", func() {
		sandbox := w.ReadySandbox("dev", gateway)
		sim.Down()
		w.Annotate(sandbox, v1alpha1.AbandonAnnotation, "true")
		w.Delete(sandbox)
		Eventually(w.Live(sandbox)).Should(BeWaiting(v1alpha1.ReasonGatewayUnreachable, "deletion waits"))
		w.Annotate(sandbox, v1alpha1.AbandonAnnotation, string(sandbox.UID))
		w.AwaitGone(sandbox)
		expectSurvivor(sandbox.Status.ID)
	})

	It("holds the deletion of a suspended Sandbox", func() {
		sandbox := w.ReadySandbox("dev", gateway)
		w.Edit(sandbox, func() { sandbox.Spec.Suspend = true })
		w.Delete(sandbox)
		Eventually(w.Live(sandbox)).Should(BeWaiting(v1alpha1.ReasonSuspended))
		expectSurvivor(sandbox.Status.ID)
		w.Edit(sandbox, func() { sandbox.Spec.Suspend = false })
		w.AwaitGone(sandbox)
		Expect(sim.Sandboxes()).To(BeEmpty())
	})

	Describe("adoption", func() {
		var theirs openshell.Sandbox
		adopter := func(name, id string) *v1alpha1.Sandbox {
			sandbox := w.NewSandbox(name, gateway)
			sandbox.Spec.RemoteName, sandbox.Spec.Adopt = "legacy", &v1alpha1.Adoption{ID: id}
			return sandbox
		}
		BeforeEach(func() {
			theirs = must(sim.CreateSandbox(openshell.NewSandbox{Name: "legacy", Spec: openshell.SandboxSpec{Image: "agent:1", Env: map[string]string{"A": "1", "B": "2"}}}))
			sim.ResetCalls()
		})

		It("takes a sandbox over with no restart, and then owns it", func() {
			shell := StartShell(sim, "legacy")
			sandbox := adopter("dev", theirs.ID)
			sandbox.Spec.Image, sandbox.Spec.Env, sandbox.Spec.UpdatePolicy = "agent:1", []v1alpha1.EnvVar{{Name: "A", Value: "1"}}, v1alpha1.UpdateRecreate
			w.Create(sandbox)
			Eventually(w.Live(sandbox)).Should(And(BeReady(), HaveSessions(1), HaveField("Status.ID", theirs.ID)))
			ExpectWorking(shell)
			Expect(sim.Mutations()).To(BeEmpty())

			w.Delete(sandbox)
			Expect(w.AwaitDeadline(sandbox).Notice).To(Equal(v1alpha1.NoticeDisabled))
			shell.Close()
			w.AwaitGone(sandbox)
			Expect(sim.Sandboxes()).To(BeEmpty())
		})

		It("refuses another id, and creates nothing in place of a sandbox that is not there", func() {
			wrong, absent := adopter("wrong", "another-id"), adopter("absent", theirs.ID)
			absent.Spec.RemoteName = "typo"
			w.Create(wrong, absent)
			Eventually(w.Live(wrong)).Should(BeStalled(v1alpha1.ReasonConflict))
			Eventually(w.Live(absent)).Should(BeStalled(v1alpha1.ReasonNothingToAdopt))
			Expect(sim.Mutations()).To(BeEmpty())
		})

		It("lets only one Sandbox adopt it", func() {
			first, second := adopter("first", theirs.ID), adopter("second", theirs.ID)
			w.Create(first)
			Eventually(w.Live(first)).Should(BeReady())
			w.Create(second)
			Eventually(w.Live(second)).Should(BeStalled(v1alpha1.ReasonConflict, w.Namespace+"/first"))
			w.Delete(second)
			w.AwaitGone(second)
			expectSurvivor(theirs.ID)
		})

		It("never adopts what another resource owns, until that has let go", func() {
			owner := w.ReadySandbox("owner", gateway, func(s *v1alpha1.Sandbox) { s.Spec.DeletionPolicy = v1alpha1.DeletionRetain })
			heir := adopter("heir", owner.Status.ID)
			heir.Spec.RemoteName = v1alpha1.RemoteName(owner.Status.RemoteName)
			w.Create(heir)
			Eventually(w.Live(heir)).Should(BeStalled(v1alpha1.ReasonConflict, w.Namespace+"/owner"))
			w.Delete(owner)
			Eventually(afterRecheck(heir)).Should(And(BeReady(), HaveField("Status.ID", owner.Status.ID)))
		})
	})
})
