//go:build bench

package recovery

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	. "github.com/openshell-operator/openshell-operator/test/testbed"
)

var webhookSeconds = regexp.MustCompile(`(?m)^apiserver_admission_webhook_admission_duration_seconds_sum\{.*\} (.*)$`)

// timeInWebhooks is how long the API server has waited for webhooks so far, by its own clock.
func timeInWebhooks() (total time.Duration) {
	metrics := must(kubernetes.NewForConfigOrDie(w.Config).RESTClient().Get().AbsPath("/metrics").DoRaw(w.Ctx))
	for _, match := range webhookSeconds.FindAllSubmatch(metrics, -1) {
		total += time.Duration(must(strconv.ParseFloat(string(match[1]), 64)) * float64(time.Second))
	}
	return total
}

// This reports figures, and asserts none. make bench runs it.
var _ = Describe("Benchmark", func() {
	const count, stopDelay = 100, 2 * time.Second

	It("drains a node with 100 sandboxes and no sessions", func() {
		startGateway(legacy)
		machines.EditNode(machines.Second, func(node *corev1.Node) { node.Spec.Unschedulable = true })
		var sandboxes []*v1alpha1.Sandbox
		for i := range count {
			sandboxes = append(sandboxes, create(fmt.Sprint("s", i), `{}`))
		}
		for _, sandbox := range sandboxes {
			Eventually(w.Live(sandbox), 5*time.Minute).Should(And(BeReady(), HaveSessions(0)))
		}
		sim.Reconfigure(func(o *simulator.Options) { o.StopDelay = stopDelay })
		sim.OnExec(func(exec simulator.Exec) *simulator.ExecResult { return ProbeResult(exec.Sessions) })
		timed := func(call func()) time.Duration {
			began := time.Now()
			call()
			return time.Since(began)
		}
		p99 := func(times []time.Duration) time.Duration {
			slices.Sort(times)
			return times[len(times)*99/100-1]
		}

		added := func(sandbox *v1alpha1.Sandbox) time.Duration {
			before := timeInWebhooks()
			Expect(evict(podOf(sandbox))).To(beHeld())
			return timeInWebhooks() - before
		}

		// With a session, each eviction is held, so it can be timed again.
		var sessions []*simulator.Relay
		for _, sandbox := range sandboxes {
			sessions = append(sessions, must(sim.OpenSession(sandbox.Status.RemoteName)))
		}
		for _, sandbox := range sandboxes {
			Eventually(w.Live(sandbox)).Should(HaveSessions(1))
		}
		machines.Cordon(machines.First, true)
		var first, retries []time.Duration
		for _, sandbox := range sandboxes {
			first = append(first, added(sandbox))
			w.AwaitDeadline(sandbox)
		}
		for _, sandbox := range sandboxes {
			retries = append(retries, added(sandbox))
		}
		machines.Cordon(machines.First, false)
		for i, sandbox := range sandboxes {
			Eventually(w.Live(sandbox)).Should(HaveField("Status.Drain", BeNil()))
			sessions[i].Close()
		}
		for _, sandbox := range sandboxes {
			Eventually(w.Live(sandbox)).Should(HaveSessions(0))
		}

		machines.Cordon(machines.First, true)
		free := timed(func() {
			var drainers sync.WaitGroup
			for _, sandbox := range sandboxes {
				drainers.Go(func() {
					defer GinkgoRecover()
					Expect(evict(podOf(sandbox))).To(beHeld())
				})
			}
			drainers.Wait()
			Eventually(func() ([]corev1.Pod, error) {
				var pods corev1.PodList
				err := w.Client.List(w.Ctx, &pods, client.InNamespace(runtimeNamespace()), client.MatchingFields{"spec.nodeName": machines.First})
				return pods.Items, err
			}, 5*time.Minute, 250*time.Millisecond).Should(HaveLen(1), "only the gateway is left")
		})
		Expect(calls("StopSandbox")()).To(Equal(count))
		fmt.Printf("\nNode free after %s, with a Stop of %s\nThe webhook adds at p99: to the first eviction %s, to a retry %s\n",
			free.Round(100*time.Millisecond), stopDelay, p99(first).Round(100*time.Microsecond), p99(retries).Round(100*time.Microsecond))
	})
})
