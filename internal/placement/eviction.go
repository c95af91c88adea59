package placement

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// evictionAnnotation is where the webhook leaves a request for the controllers. It goes with the pod, so it cannot outlast
// the move, and any replica can write it.
const evictionAnnotation = v1alpha1.Group + "/eviction"

// Eviction is a request to take a pod off its node.
type Eviction struct {
	Time metav1.Time `json:"time"`
	// Cordoned is set if the node was cordoned then, so that an uncordon calls the request off.
	Cordoned bool `json:"cordoned,omitempty"`

	Pod  string `json:"-"`
	Node string `json:"-"`
}

// EvictionOf returns the request that stands for a pod, or nil.
func EvictionOf(pod *corev1.Pod) *Eviction {
	eviction := decode[Eviction](pod, evictionAnnotation)
	if eviction != nil {
		eviction.Pod, eviction.Node = pod.Name, pod.Spec.NodeName
	}
	return eviction
}

// Record is what status keeps of a request that is carried out now.
func (e *Eviction) Record(now time.Time) *v1alpha1.Eviction {
	return &v1alpha1.Eviction{Node: e.Node, Time: metav1.NewTime(now).Rfc3339Copy()}
}

// Eviction returns the oldest request for any of the pods, or nil.
func (p Pods) Eviction() (oldest *Eviction) {
	for i := range p {
		if eviction := EvictionOf(&p[i]); eviction != nil && (oldest == nil || eviction.Time.Before(&oldest.Time)) {
			oldest = eviction
		}
	}
	return oldest
}

// DrainsEvictions reports whether a Gateway's pods are drained before they are evicted.
func DrainsEvictions(gateway *v1alpha1.Gateway) bool {
	return gateway.Spec.Managed != nil && gateway.Spec.Managed.Evictions != v1alpha1.EvictionsAllow
}

// CanMove reports whether the operator may stop a sandbox for an eviction. If not, the eviction is let through after the drain.
func CanMove(sandbox *v1alpha1.Sandbox, version openshell.Version) bool {
	return !sandbox.Spec.Suspend && version.Has(openshell.FeatureStop)
}

// Stands asks the API server whether a request from the cache still stands.
func (n *Namespace) Stands(ctx context.Context, eviction *Eviction) (bool, error) {
	pod := &corev1.Pod{}
	err := n.live.Get(ctx, n.key(eviction.Pod), pod)
	return err == nil && EvictionOf(pod) != nil, client.IgnoreNotFound(err)
}

// Leaving tells which sandboxes, by id, are being evicted, and which others share a node with a request that came from a cordon.
// latest is when the last request came.
func (n *Namespace) Leaving(ctx context.Context) (evicted, next map[string]bool, latest time.Time) {
	evicted, next = map[string]bool{}, map[string]bool{}
	pods, cordoned := n.list(ctx), []string{}
	for i := range pods {
		if eviction := EvictionOf(&pods[i]); eviction != nil {
			evicted[SandboxID(&pods[i])] = true
			if eviction.Cordoned {
				cordoned = append(cordoned, eviction.Node)
			}
			if eviction.Time.After(latest) {
				latest = eviction.Time.Time
			}
		}
	}
	for i := range pods {
		if id := SandboxID(&pods[i]); !evicted[id] && slices.Contains(cordoned, pods[i].Spec.NodeName) {
			next[id] = true
		}
	}
	return evicted, next, latest
}

// requestEviction fails if the pod has changed, so that a stale copy cannot renew a request.
func (n *Namespace) requestEviction(ctx context.Context, pod *corev1.Pod, eviction Eviction) error {
	requested := pod.DeepCopy()
	metav1.SetMetaDataAnnotation(&requested.ObjectMeta, evictionAnnotation, encode(eviction))
	return n.writer.Patch(ctx, requested, client.MergeFromWithOptions(pod, client.MergeFromWithOptimisticLock{}))
}

// callOffEvictions leaves what fails to the next round.
func (n *Namespace) callOffEvictions(ctx context.Context, nodes *nodes) {
	for _, pod := range n.list(ctx, client.MatchingFields{byEvicted: "true"}) {
		if !EvictionOf(&pod).Cordoned || pod.DeletionTimestamp != nil {
			continue
		}
		if taint, err := nodes.cordon(ctx, pod.Spec.NodeName); err != nil || taint != "" {
			continue
		}
		patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"annotations":{%q:null}}}`, pod.ResourceVersion, evictionAnnotation)
		if n.writer.Patch(ctx, pod.DeepCopy(), client.RawPatch(types.MergePatchType, patch)) == nil {
			log.FromContext(ctx).Info("Called off an eviction, because its node is no longer cordoned", "pod", n.key(pod.Name), "node", pod.Spec.NodeName)
		}
	}
}
