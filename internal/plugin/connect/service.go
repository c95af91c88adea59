package connect

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// backend returns a ready pod of a Service, and the pod's own port.
func (r Router) backend(ctx context.Context, target servicePort) (*corev1.Pod, int32, error) {
	var service corev1.Service
	if err := r.Cluster.Read(ctx, target.NamespacedName, &service); err != nil {
		return nil, 0, err
	}
	at := slices.IndexFunc(service.Spec.Ports, func(port corev1.ServicePort) bool { return port.Port == target.port })
	if at < 0 || len(service.Spec.Selector) == 0 {
		return nil, 0, unroutable{fmt.Errorf("no pod serves port %d of Service %s", target.port, target.NamespacedName)}
	}
	var pods corev1.PodList
	if err := r.Cluster.ReadAll(ctx, target.Namespace, &pods, client.MatchingLabels(service.Spec.Selector)); err != nil {
		return nil, 0, err
	}
	for i := range pods.Items {
		pod := &pods.Items[i]
		if port := containerPort(pod, service.Spec.Ports[at].TargetPort); port != 0 && ready(pod) {
			return pod, port, nil
		}
	}
	return nil, 0, fmt.Errorf("no pod of Service %s is ready", target.NamespacedName)
}

func ready(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
}

func containerPort(pod *corev1.Pod, target intstr.IntOrString) int32 {
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			if target.Type == intstr.String && port.Name == target.StrVal {
				return port.ContainerPort
			}
		}
	}
	return target.IntVal
}
