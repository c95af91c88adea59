package placement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// Where OpenShell puts a sandbox's id: on its 0.0.x pod, on the Agent Sandbox object and the 0.1.x supervisor's pod, and on
// the 0.1.x workload's pod.
const (
	idAnnotation = "openshell.io/sandbox-id"
	idLabel      = "openshell.ai/sandbox-id"
	pairLabel    = "openshell.ai/boundary-pair"
)

// ObjectName is the name of a sandbox's Agent Sandbox object, and of the pod in which its programs run.
func ObjectName(workspace v1alpha1.RemoteName, sandbox string) string {
	return string(workspace) + "--" + sandbox
}

// SandboxID returns the id of the sandbox that a pod belongs to, or nothing.
func SandboxID(pod metav1.Object) string {
	return cmp.Or(pod.GetAnnotations()[idAnnotation], pod.GetLabels()[idLabel], pod.GetLabels()[pairLabel])
}

// Pods are those of one sandbox.
type Pods []corev1.Pod

// Combined reports whether a 0.0.x sandbox has its supervisor in the agent's container.
func (p Pods) Combined() bool {
	return slices.ContainsFunc(p, func(pod corev1.Pod) bool {
		return !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == "openshell-supervisor-network" })
	})
}

// Trouble is why a pod has ended, or does not start, in Kubernetes' own words.
type Trouble struct {
	// Reason is one of the API's, or empty if nothing is wrong.
	Reason, Message string
	// Pod and Container are set if a container has ended, with ExitCode.
	Pod, Container string
	ExitCode       int32
}

// Trouble returns that of the first pod by name which has any.
func (p Pods) Trouble() (trouble Trouble) {
	for _, pod := range slices.SortedFunc(slices.Values(p), func(a, b corev1.Pod) int { return cmp.Compare(a.Name, b.Name) }) {
		trouble = cmp.Or(trouble, troubleOf(&pod))
	}
	return trouble
}

// troubleOf takes a trimmed pod, whose init containers' statuses stand ahead of the others.
func troubleOf(pod *corev1.Pod) Trouble {
	if pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "" {
		return Trouble{Reason: v1alpha1.ReasonPodLost, Message: fmt.Sprintf("its node ended its pod (%s): %s", pod.Status.Reason, pod.Status.Message)}
	}
	for _, condition := range pod.Status.Conditions {
		switch {
		case condition.Type == corev1.DisruptionTarget && condition.Status == corev1.ConditionTrue:
			return Trouble{Reason: v1alpha1.ReasonPodLost, Message: "its pod was taken away: " + cmp.Or(condition.Message, condition.Reason)}
		case condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable:
			return Trouble{Reason: v1alpha1.ReasonUnschedulable, Message: condition.Message}
		}
	}
	if pod.DeletionTimestamp != nil {
		return Trouble{Reason: v1alpha1.ReasonPodLost, Message: "its pod was deleted"}
	}
	for _, status := range pod.Status.ContainerStatuses {
		if trouble := containerTrouble(pod, status); trouble.Reason != "" {
			return trouble
		}
	}
	if pod.Status.Phase == corev1.PodSucceeded {
		return Trouble{Reason: v1alpha1.ReasonCompleted, Message: "its pod has completed"}
	}
	return Trouble{}
}

func containerTrouble(pod *corev1.Pod, status corev1.ContainerStatus) Trouble {
	switch waiting, ended := status.State.Waiting, status.State.Terminated; {
	// The kubelet alternates between two reasons and their messages, which would rewrite status each time.
	case waiting != nil && strings.Contains(waiting.Reason, "Image"):
		return Trouble{Reason: v1alpha1.ReasonImagePullFailed, Message: fmt.Sprintf("the image of container %s cannot be pulled", status.Name)}
	case waiting != nil && strings.HasSuffix(waiting.Reason, "Error"):
		return Trouble{Reason: v1alpha1.ReasonSandboxFailed, Message: fmt.Sprintf("container %s cannot start (%s): %s", status.Name, waiting.Reason, waiting.Message)}
	case ended == nil || ended.ExitCode == 0 && ended.Reason != "OOMKilled":
		return Trouble{}
	case ended.Reason == "OOMKilled":
		return Trouble{Reason: v1alpha1.ReasonOutOfMemory, Message: "it ran out of memory" + memoryLimit(pod, status.Name), Pod: pod.Name, Container: status.Name, ExitCode: ended.ExitCode}
	default:
		message := strings.TrimSuffix(fmt.Sprintf("container %s exited with code %d: %s", status.Name, ended.ExitCode, ended.Message), ": ")
		return Trouble{Reason: v1alpha1.ReasonSandboxFailed, Message: message, Pod: pod.Name, Container: status.Name, ExitCode: ended.ExitCode}
	}
}

func memoryLimit(pod *corev1.Pod, name string) string {
	for _, container := range pod.Spec.Containers {
		if limit := container.Resources.Limits.Memory(); container.Name == name && !limit.IsZero() {
			return ", at its limit of " + limit.String()
		}
	}
	return " on its node"
}

// LastWords returns the error with which a container has ended, from the end of its log, or nothing if that cannot be read.
func (n *Namespace) LastWords(ctx context.Context, trouble Trouble) string {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	options := &corev1.PodLogOptions{Container: trouble.Container, TailLines: new(int64(12)), LimitBytes: new(int64(16 << 10))}
	log, err := n.core.Pods(n.name).GetLogs(trouble.Pod, options).DoRaw(ctx)
	if err != nil {
		return ""
	}
	return lastError(string(log))
}

// lastError takes the supervisor's closing report, which spans several lines, or else the last line.
func lastError(log string) string {
	log = "\n" + strings.TrimSpace(log)
	start := strings.LastIndex(log, "\nError:")
	if start < 0 {
		start = strings.LastIndex(log, "\n")
	}
	words := slices.DeleteFunc(strings.Fields(log[start:]), func(word string) bool { return word == "Error:" || strings.Trim(word, "×│├╰─▶") == "" })
	return strings.Join(words, " ")
}

// Nudge makes Agent Sandbox try again to create a pod that was refused. Its own back-off grows to a quarter of an hour.
func (n *Namespace) Nudge(ctx context.Context, objectName string, now time.Time) error {
	patch := encode(metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{v1alpha1.Group + "/retry": now.UTC().Format(time.RFC3339)}}})
	return client.IgnoreNotFound(n.writer.Patch(ctx, n.agentSandbox(objectName), client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (n *Namespace) agentSandbox(name string) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: "agents.x-k8s.io/v1beta1", Kind: "Sandbox"},
		ObjectMeta: metav1.ObjectMeta{Namespace: n.name, Name: name},
	}
}
