package cluster

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// leaderSilence leaves room for a handover, and for a laptop's clock.
const leaderSilence = time.Minute

// OperatorDown reports whether the leader's Lease shows that no operator runs. Without that Lease nothing is known.
func (c *Cluster) OperatorDown(ctx context.Context, namespace string) bool {
	var lease coordinationv1.Lease
	if c.Get(ctx, types.NamespacedName{Namespace: namespace, Name: "openshell-operator"}, &lease) != nil || lease.Spec.RenewTime == nil {
		return false
	}
	return ptr.Deref(lease.Spec.HolderIdentity, "") == "" || time.Since(lease.Spec.RenewTime.Time) > leaderSilence
}
