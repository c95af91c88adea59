package main_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"

	"github.com/openshell-operator/openshell-operator/test/simulator"
)

func serviceHost() string { return "gateway." + w.Namespace + ".svc.cluster.local" }

// kubelet serves port-forwards to port 8080 of the pod "ready" from the simulator.
func kubelet(address string) http.HandlerFunc {
	return func(response http.ResponseWriter, request *http.Request) {
		if _, err := httpstream.Handshake(request, response, []string{portforward.PortForwardProtocolV1Name}); err != nil || !strings.HasSuffix(request.URL.Path, "/ready") {
			return
		}
		session := spdy.NewResponseUpgrader().UpgradeResponse(response, request, func(stream httpstream.Stream, replied <-chan struct{}) error {
			if stream.Headers().Get(corev1.StreamType) == corev1.StreamTypeData {
				go func() {
					<-replied
					defer stream.Close()
					if pod, err := net.Dial("tcp", address); err == nil && stream.Headers().Get(corev1.PortHeader) == "8080" {
						go func() { _, _ = io.Copy(pod, stream); pod.Close() }()
						_, _ = io.Copy(stream, pod)
					}
				}()
			}
			return nil
		})
		if session != nil {
			<-session.CloseChan()
		}
	}
}

// moveInsideCluster makes status name a Service that only a port-forward reaches. The operator could not follow it there.
func moveInsideCluster() {
	GinkgoHelper()
	server := httptest.NewTLSServer(kubelet(sim.Address()))
	DeferCleanup(server.Close)
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: w.Namespace}}
	node.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}}
	node.Status.DaemonEndpoints.KubeletEndpoint.Port = int32(server.Listener.Addr().(*net.TCPAddr).Port)

	labels := map[string]string{"app": "gateway"}
	w.Create(node, &corev1.Service{ObjectMeta: w.Meta("gateway"), Spec: corev1.ServiceSpec{
		Selector: labels, Ports: []corev1.ServicePort{{Port: 443, TargetPort: intstr.FromString("grpc")}},
	}})
	for name, ready := range map[string]corev1.ConditionStatus{"booting": corev1.ConditionFalse, "ready": corev1.ConditionTrue} {
		pod := &corev1.Pod{ObjectMeta: w.Meta(name), Spec: corev1.PodSpec{NodeName: node.Name, Containers: []corev1.Container{
			{Name: "gateway", Image: "gateway", Ports: []corev1.ContainerPort{{Name: "grpc", ContainerPort: 8080}}},
		}}}
		pod.Labels = labels
		w.Create(pod)
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}
		Expect(w.Client.Status().Update(w.Ctx, pod)).To(Succeed())
	}

	w.Operator.Stop()
	must(w.Live(gateway)())
	gateway.Status.Endpoint = "https://" + serviceHost()
	Expect(w.Client.Status().Update(w.Ctx, gateway)).To(Succeed())
}

var _ = onOneDialect("a gateway inside the cluster", func() {
	BeforeEach(moveInsideCluster)

	It("is reached by a port-forward with the documented rights, and again after a restart", func() {
		become(mayView, mayReadLogin,
			rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"services"}, Verbs: []string{"get"}},
			rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"list"}},
			rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods/portforward"}, Verbs: []string{"create"}})
		t := onTerminal("connect", "dev")
		t.await("%s", simulator.Prompt)
		sim.Down()
		t.await("Waiting to reconnect")
		Expect(sim.Up()).To(Succeed())
		t.await("reconnected to the same sandbox")
		t.expectWorking()
	})

	It("names the rights that a port-forward lacks", func() {
		become(mayView, mayReadLogin, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"services", "pods"}, Verbs: []string{"get", "list"}})
		Expect(refusal("exec", "dev", "--route=port-forward", "--", "true")).To(ContainSubstring("create on pods/portforward"))
	})
})
