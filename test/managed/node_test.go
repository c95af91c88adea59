package managed

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/workload"
	"github.com/openshell-operator/openshell-operator/test/simulator"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

// What a node cannot run.
const (
	absentImage   = "registry.example.com/absent:1"
	crashingImage = "registry.example.com/crashing:1"
	absentClass   = "absent"
)

// node plays the StatefulSet controller, the volume provisioner, the scheduler and the kubelet for one runtime
// namespace. A simulator takes the place of the gateway's container.
type node struct {
	w         *testbed.World
	namespace string
	sim       *simulator.Simulator
	// checkToken serves a pod that is set up for OIDC.
	checkToken atomic.Pointer[func(string) error]

	running types.UID
}

func newNode(gateway *v1alpha1.Gateway) *node {
	key := client.ObjectKeyFromObject(gateway)
	n := &node{w: w, namespace: workload.NamespaceName(key), sim: w.Simulator(simulator.Options{})}
	n.sim.Down()
	nodes.Store(strings.TrimPrefix(workload.Endpoint(key), "https://"), n)

	ctx, stop := context.WithCancel(w.Ctx)
	var running sync.WaitGroup
	running.Go(func() {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			if err := n.sync(ctx); client.IgnoreNotFound(err) != nil && ctx.Err() == nil {
				GinkgoWriter.Println("node:", err)
			}
		}, 100*time.Millisecond)
	})
	DeferCleanup(func() { stop(); running.Wait() })
	return n
}

func (n *node) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: n.namespace, Name: name}
}

func (n *node) runtimeNamespace() *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: n.namespace}}
}

func (n *node) binding() *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: n.namespace}}
}

func (n *node) statefulSet() *appsv1.StatefulSet {
	return &appsv1.StatefulSet{ObjectMeta: n.meta(workload.Name)}
}

func (n *node) pod() *corev1.Pod { return &corev1.Pod{ObjectMeta: n.meta(workload.PodName)} }

func (n *node) claim() *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: n.meta(workload.ClaimName)}
}

func (n *node) secret(name string) *corev1.Secret { return &corev1.Secret{ObjectMeta: n.meta(name)} }

// podUID is for Eventually and Consistently.
func (n *node) podUID() (types.UID, error) {
	pod, err := n.w.Live(n.pod())()
	return pod.GetUID(), err
}

func (n *node) sync(ctx context.Context) error {
	c, set, pod := n.w.Client, n.statefulSet(), n.pod()
	podErr := c.Get(ctx, client.ObjectKeyFromObject(pod), pod)
	if client.IgnoreNotFound(podErr) != nil {
		return podErr
	}
	if n.running != "" && n.running != pod.UID {
		n.sim.Down()
		n.running = ""
	}
	if err := c.Get(ctx, client.ObjectKeyFromObject(set), set); err != nil {
		return err
	}
	template, _ := json.Marshal(set.Spec.Template)
	revision := fmt.Sprintf("%.8x", sha256.Sum256(template))
	if set.Status.ObservedGeneration != set.Generation {
		set.Status.ObservedGeneration, set.Status.UpdateRevision = set.Generation, revision
		return c.Status().Update(ctx, set)
	}
	if podErr != nil {
		pod.Labels, pod.Annotations, pod.Spec = set.Spec.Template.Labels, set.Spec.Template.Annotations, set.Spec.Template.Spec
		pod.Labels[appsv1.StatefulSetRevisionLabel] = revision
		return c.Create(ctx, pod)
	}

	status, err := n.run(ctx, pod)
	if err != nil || status.Message == pod.Status.Message {
		return err
	}
	status.QOSClass = pod.Status.QOSClass
	pod.Status = status
	return c.Status().Update(ctx, pod)
}

// run returns the pod's status, with a message that tells one from another.
func (n *node) run(ctx context.Context, pod *corev1.Pod) (corev1.PodStatus, error) {
	unschedulable := func(why string) corev1.PodStatus {
		return corev1.PodStatus{Message: why, Conditions: []corev1.PodCondition{
			{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, Message: why},
		}}
	}
	if pod.Spec.Containers[0].Resources.Requests.Cpu().Value() > 64 {
		return unschedulable("0/1 nodes are available: 1 Insufficient cpu."), nil
	}
	if bound, err := n.bind(ctx, pod); !bound {
		return unschedulable("0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims."), err
	}

	container := corev1.ContainerStatus{Name: pod.Spec.Containers[0].Name, Image: pod.Spec.Containers[0].Image}
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse}
	switch container.Image {
	case absentImage:
		container.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}
	case crashingImage:
		container.State.Waiting, container.RestartCount = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}, 3
		container.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error"}
	default:
		if err := n.serve(ctx, pod); err != nil {
			return corev1.PodStatus{}, err
		}
		container.State.Running, container.Started, ready.Status = &corev1.ContainerStateRunning{}, new(true), corev1.ConditionTrue
	}
	return corev1.PodStatus{Message: "scheduled", Conditions: []corev1.PodCondition{ready}, ContainerStatuses: []corev1.ContainerStatus{container}}, nil
}

func (n *node) bind(ctx context.Context, pod *corev1.Pod) (bool, error) {
	if !slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.PersistentVolumeClaim != nil }) {
		return true, nil
	}
	claim := n.claim()
	if err := n.w.Client.Get(ctx, client.ObjectKeyFromObject(claim), claim); err != nil || claim.Status.Phase == corev1.ClaimBound {
		return err == nil, client.IgnoreNotFound(err)
	}
	if class := claim.Spec.StorageClassName; class != nil && *class == absentClass {
		return false, nil
	}
	claim.Status.Phase, claim.Status.Capacity = corev1.ClaimBound, claim.Spec.Resources.Requests
	return true, n.w.Client.Status().Update(ctx, claim)
}

// serve follows the certificates, and takes all else from the pod once, as a gateway does.
func (n *node) serve(ctx context.Context, pod *corev1.Pod) error {
	server := n.secret(workload.ServerSecretName)
	if err := n.w.Client.Get(ctx, client.ObjectKeyFromObject(server), server); err != nil {
		return err
	}
	if err := n.sim.SetTLS(&simulator.TLS{Cert: server.Data["tls.crt"], Key: server.Data["tls.key"], ClientCA: server.Data["ca.crt"]}); err != nil || n.running != "" {
		return err
	}
	config := &corev1.ConfigMap{ObjectMeta: n.meta("openshell-config")}
	if err := n.w.Client.Get(ctx, client.ObjectKeyFromObject(config), config); err != nil {
		return err
	}
	n.sim.Reconfigure(func(options *simulator.Options) {
		if options.CheckToken = nil; strings.Contains(config.Data["gateway.toml"], "[openshell.gateway.oidc]") {
			options.CheckToken = *n.checkToken.Load()
		}
	})
	n.running = pod.UID
	_, version, _ := strings.Cut(pod.Spec.Containers[0].Image, ":")
	return n.sim.Upgrade(version)
}
