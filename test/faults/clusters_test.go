package faults_test

import (
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = Describe("A second cluster, restored from the first one's backup", Ordered, ContinueOnFailure, func() {
	var other *Cluster
	BeforeAll(func() {
		other = StartCluster()
		bePatient()
	})

	type scene struct {
		*cast
		saved backup
		// second has the same namespace in another control plane. Its sandbox and provider are the restored ones.
		second   *stage
		sandbox  *v1alpha1.Sandbox
		provider *v1alpha1.Provider
	}
	play := func(version string, body func(scene)) {
		onStage("two clusters", func(first *stage) {
			c := first.newCast(first.newSite(version))
			first.startOperator()
			second := newStage(first.Ctx, other, first.Namespace, first.Clock)
			second.sites = first.sites
			defer second.stopOperator()
			Expect(client.IgnoreNotFound(second.Client.Delete(second.Ctx, second.clusterRecord()))).To(Succeed())
			body(scene{c, c.backUp(), second, &v1alpha1.Sandbox{ObjectMeta: c.Meta("dev")}, &v1alpha1.Provider{ObjectMeta: c.Meta("model")}})
		})
	}
	expectStalled := func(s scene, reason string) {
		GinkgoHelper()
		Eventually(s.second.soon(s.sandbox)).Should(BeStalled(reason))
		Eventually(s.second.soon(s.provider)).Should(BeStalled(reason))
	}
	// follow runs the command that status gives after some words.
	follow := func(s scene, words string) {
		GinkgoHelper()
		message := meta.FindStatusCondition(s.sandbox.Status.Conditions, v1alpha1.ConditionStalled).Message
		command := regexp.MustCompile(words + `: kubectl (.+?)(\. |$)`).FindStringSubmatch(message)
		Expect(command).NotTo(BeNil(), message)
		must(other.Run(s.Ctx, strings.Fields(strings.ReplaceAll(command[1], "'", ""))...))
	}
	tearDown := func(s scene) {
		GinkgoHelper()
		gateway := &v1alpha1.Gateway{ObjectMeta: s.Meta("main")}
		Expect(client.IgnoreNotFound(s.second.Client.Delete(s.Ctx, gateway))).To(Succeed())
		s.second.AwaitGone(s.sandbox, s.provider, gateway)
	}

	for _, version := range simulator.Versions {
		It("takes nothing over with an id of its own, on "+version, func() {
			play(version, func(s scene) {
				s.second.startOperator()
				s.second.restore(slices.Concat(s.saved...), false)
				expectStalled(s, v1alpha1.ReasonConflict)
				tearDown(s)
				s.expectRecovery(s.cast)
			})
		})

		It("changes nothing with the first one's id, and can be told that the first still runs, on "+version, func() {
			play(version, func(s scene) {
				s.second.restore([]client.Object{s.clusterRecord()}, false)
				s.second.restore(slices.Concat(s.saved...), false)
				s.second.startOperator()
				expectStalled(s, v1alpha1.ReasonClusterIDCopied)

				keys := s.keys.DeepCopy()
				s.second.Edit(keys, func() { keys.Data[keyName] = []byte("rehearsal") })
				s.second.Delete(s.sandbox)
				Eventually(s.second.soon(s.sandbox)).Should(BeStalled(v1alpha1.ReasonClusterIDCopied, "deletion waits"))
				s.Clock.Step(2 * grace)
				Consistently(s.session.Open).Should(BeTrue())

				follow(s, "leave them to it")
				tearDown(s)
				s.expectRecovery(s.cast)
			})
		})

		It("takes over when told that the first is gone, though its id came last, on "+version, func() {
			play(version, func(s scene) {
				s.stopOperator()
				s.second.startOperator()
				s.second.restore(slices.Concat(s.saved...), false)
				expectStalled(s, v1alpha1.ReasonConflict)

				record := s.second.clusterRecord()
				s.second.Edit(record, func() { record.Data = s.clusterRecord().Data })
				expectStalled(s, v1alpha1.ReasonClusterIDCopied)
				follow(s, "take over its sandboxes")
				s.second.expectRecovery(s.cast)
			})
		})
	}
})
