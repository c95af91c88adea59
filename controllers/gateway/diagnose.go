package gateway

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/workload"
)

// patience is how long a volume or a node may take to appear before a person is asked to look.
const patience = 5 * time.Minute

// diagnose says why a managed gateway does not answer. It quotes no log, which could hold the database's password.
func (p *pass) diagnose() *loop.Obstacle {
	r := p.runtime
	kubectl := "kubectl -n " + r.Namespace
	switch {
	case r.namespace == nil:
		return loop.Waiting(v1alpha1.ReasonSuspended, "namespace %s does not exist, and spec.suspend keeps it from being created", r.Namespace)
	case r.pod == nil:
		return loop.Waiting(v1alpha1.ReasonGatewayStarting,
			"the gateway has no pod yet; a quota or an admission rule that refuses it shows in: %s describe statefulset %s", kubectl, workload.Name)
	case r.pod.DeletionTimestamp != nil:
		return loop.Waiting(v1alpha1.ReasonGatewayStarting, "the gateway is restarting")
	}

	describePod := fmt.Sprintf("%s describe pod %s", kubectl, workload.PodName)
	unscheduled := r.podCondition(corev1.PodScheduled)
	unschedulable := unscheduled.Reason == corev1.PodReasonUnschedulable
	// A claim that waits for its first consumer is pending because the pod is, and not the other way round.
	if r.claim != nil && r.claim.Status.Phase != corev1.ClaimBound && (!unschedulable || strings.Contains(strings.ToLower(unscheduled.Message), "volume")) {
		return p.patiently(r.claim, loop.Waiting(v1alpha1.ReasonVolumeNotBound,
			"the gateway's volume is not bound; give the cluster a default StorageClass, or set spec.managed.storage.className. See: %s describe pvc %s", kubectl, r.claim.Name))
	}
	if unschedulable {
		return p.patiently(r.pod, loop.Waiting(v1alpha1.ReasonUnschedulable, "no node takes the gateway's pod; add one, or lower spec.managed.resources. See: %s", describePod))
	}

	container := r.container()
	if waiting := container.State.Waiting; waiting != nil && strings.Contains(waiting.Reason, "Image") {
		return loop.Stalled(v1alpha1.ReasonImagePullFailed,
			"image %s cannot be pulled; correct spec.managed.version, images or imagePullSecrets. See: %s", container.Image, describePod)
	}
	if last := container.LastTerminationState.Terminated; last != nil && !r.serving() {
		crashing := loop.Waiting(v1alpha1.ReasonGatewayCrashing, "the gateway exited with code %d (%s). See: %s logs %s --previous", last.ExitCode, last.Reason, kubectl, workload.PodName)
		crashing.Stalled = container.RestartCount >= 3
		return crashing
	}
	return loop.Waiting(v1alpha1.ReasonGatewayStarting, "the gateway's pod is not ready yet. See: %s", describePod)
}

// unreachable explains a failed dial to a managed gateway by its pod, if that is not ready.
func (p *pass) unreachable(obstacle *loop.Obstacle) *loop.Obstacle {
	if r := p.runtime; r != nil && r.serving() && obstacle.Reason == v1alpha1.ReasonGatewayUnreachable && r.podCondition(corev1.PodReady).Status != corev1.ConditionTrue {
		return p.diagnose()
	}
	return obstacle
}

func (p *pass) patiently(since metav1.Object, obstacle *loop.Obstacle) *loop.Obstacle {
	obstacle.Stalled = p.now.Sub(since.GetCreationTimestamp().Time) > patience
	return obstacle
}

func (r *runtime) podCondition(conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range r.pod.Status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return corev1.PodCondition{}
}
