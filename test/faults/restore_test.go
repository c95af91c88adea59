package faults_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

// backup is a namespace's objects, in groups that a restore may bring in any order.
type backup [][]client.Object

// backUp puts a user to work in a Sandbox that would lose its disk at the least misreading, and saves it all.
func (c *cast) backUp() backup {
	c.sandbox.Spec.Image, c.sandbox.Spec.UpdatePolicy, c.sandbox.Spec.KeyRotationPolicy = "agent:1", v1alpha1.UpdateRecreate, v1alpha1.KeyRotationRestart
	c.withProvider()
	c.atWork()
	sentinel := &corev1.PodTemplate{ObjectMeta: c.Meta(ownership.SentinelName(client.ObjectKeyFromObject(c.gateway)))}
	saved := backup{{c.login(), c.keys, sentinel}, {c.gateway}, {c.provider}, {c.sandbox}}
	for _, group := range saved {
		for i, object := range group {
			group[i] = must(c.Live(object)()).DeepCopyObject().(client.Object)
		}
	}
	return saved
}

// lose removes the objects as the loss of etcd would: no finalizer runs.
func (s *stage) lose(saved backup) {
	s.stopOperator()
	for _, object := range slices.Backward(slices.Concat(saved...)) {
		live := object.DeepCopyObject().(client.Object)
		Expect(client.IgnoreNotFound(s.TryEdit(live, func() { live.SetFinalizers(nil) }))).To(Succeed())
		Expect(client.IgnoreNotFound(s.Client.Delete(s.Ctx, live))).To(Succeed())
		s.AwaitGone(live)
	}
}

// restore creates objects with new UIDs and no status. Velero also drops their owners, and a raw export does not.
func (s *stage) restore(group []client.Object, keepOwners bool) {
	for _, object := range group {
		object = object.DeepCopyObject().(client.Object)
		object.SetUID("")
		object.SetResourceVersion("")
		if !keepOwners {
			object.SetOwnerReferences(nil)
		}
		Expect(client.IgnoreAlreadyExists(s.Client.Create(s.Ctx, object))).To(Succeed())
	}
}

// expectRecovery is about the cast as it was backed up.
func (s *stage) expectRecovery(c *cast) {
	GinkgoHelper()
	gateway := &v1alpha1.Gateway{ObjectMeta: c.Meta(c.gateway.Name)}
	Eventually(s.soon(gateway)).Should(BeReady())
	owned := HaveField("OwnerReferences", ConsistOf(HaveField("UID", gateway.UID)))
	Eventually(s.soon(&v1alpha1.Provider{ObjectMeta: c.Meta(c.provider.Name)})).Should(And(BeReady(), owned, HaveField("Status.ID", c.provider.Status.ID)))
	Eventually(s.soon(&v1alpha1.Sandbox{ObjectMeta: c.Meta(c.sandbox.Name)})).Should(And(BeReady(), owned, HaveField("Status.ID", c.sandbox.Status.ID),
		HaveSessions(1), HaveField("Status.Drain", BeNil()), HaveField("Status.Providers", ConsistOf(HaveField("State", v1alpha1.KeysCurrent)))))
	c.expectUntouched()
}

// expectUntouched allows a probe, and the keys being stored again, since their fingerprint was in status.
func (c *cast) expectUntouched() {
	GinkgoHelper()
	Expect(c.session.Open()).To(BeTrue())
	Expect(c.site.Sandboxes()).To(ConsistOf(And(HaveField("ID", c.sandbox.Status.ID), HaveField("Spec.Providers", HaveLen(1)))))
	Expect(c.site.Providers()).To(ConsistOf(HaveField("ID", c.provider.Status.ID)))
	Expect(c.site.Keys(c.remote)).To(HaveKeyWithValue(keyName, "first"))
}

// soon is Live, with the clock moved past the operator's pauses.
func (s *stage) soon(resource loop.Resource) func() (client.Object, error) {
	return func() (client.Object, error) {
		s.Clock.Step(2 * time.Second)
		return s.Live(resource)()
	}
}

// orders returns every order of n things.
func orders(n int) (all [][]int) {
	if n == 0 {
		return [][]int{nil}
	}
	for _, shorter := range orders(n - 1) {
		for i := range n {
			all = append(all, slices.Insert(slices.Clone(shorter), i, n-1))
		}
	}
	return all
}

var _ = DescribeTable("A restore, in any order, takes back the same sandbox and keys", func(keepOwners bool) {
	// The fifth thing to arrive is the operator.
	all := orders(5)
	rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	if !*long {
		all = all[:20]
	}
	sideBySide(all, func(order []int) {
		version := simulator.Versions[(order[0]+order[1])%2]
		onStage(fmt.Sprintf("restore on %s in order %v", version, order), func(s *stage) {
			c := s.newCast(s.newSite(version))
			s.startOperator()
			saved := c.backUp()
			s.lose(saved)
			for _, next := range order {
				if s.note("restoring %d", next); next < len(saved) {
					s.restore(saved[next], keepOwners)
				} else {
					s.startOperator()
				}
				time.Sleep(400 * time.Millisecond) // so that the operator sees most states on the way
			}

			// The collector deletes what names an owner that is gone. Applying it again brings it back.
			Eventually(func(g Gomega) {
				s.restore(slices.Concat(saved[2:]...), false)
				now := s.snapshot()
				g.Expect(now.providers).To(ConsistOf(Satisfy(adoptedBy[*v1alpha1.Provider](now.gateways["main"]))))
				g.Expect(now.sandboxes).To(ConsistOf(Satisfy(adoptedBy[*v1alpha1.Sandbox](now.gateways["main"]))))
			}).Should(Succeed())
			s.expectRecovery(c)
		})
	})
	AddReportEntry("Restores", len(all))
},
	Entry("with no owners", false),
	Entry("with stale owners", true),
)

func adoptedBy[T client.Object](gateway *v1alpha1.Gateway) func(T) bool {
	return func(child T) bool {
		return child.GetDeletionTimestamp() == nil && len(child.GetOwnerReferences()) == 1 && metav1.IsControlledBy(child, gateway)
	}
}

var _ = Describe("A restored Sandbox with a stale owner", func() {
	It("keeps its sandbox if the collector's delete lands after the operator has given it the new owner", func() {
		onStage("a late collector", func(s *stage) {
			c := s.newCast(s.newSite(simulator.Versions[0]))
			s.startOperator()
			c.atWork()
			s.stopOperator()

			// The real collector is too quick to be raced. So the Sandbox gets the operator's edit once it is terminating.
			restored := c.sandbox.DeepCopy()
			restored.OwnerReferences[0].UID = "5c0b7e0e-0000-4000-8000-000000000000"
			must(s.Live(c.gateway)())
			owners := must(ownership.References(s.Ctx, s.Client, restored, c.gateway))
			s.Delete(c.sandbox)
			s.Edit(c.sandbox, func() { c.sandbox.OwnerReferences = owners })

			s.startOperator()
			s.AwaitGone(c.sandbox)
			Expect(c.session.Open()).To(BeTrue())
		})
	})
})
