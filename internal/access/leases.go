package access

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/access/presence"
)

const (
	// leaseDelay spares a short exec four writes: two of its Lease, and two of status.users.
	leaseDelay    = 500 * time.Millisecond
	renewInterval = presence.Duration / 3
	leaseTimeout  = 10 * time.Second
)

// leases writes the Leases of sessions. A failure costs a name in status, and never a session.
type leases struct {
	client    client.Client
	namespace string
	clock     clock.WithTicker
}

// hold keeps a session's Lease until ctx ends.
func (l leases) hold(ctx context.Context, id string, sandbox *v1alpha1.Sandbox, user string, kind presence.Kind) {
	lease := presence.NewLease(types.NamespacedName{Namespace: l.namespace, Name: "session-" + id}, sandbox, user, kind, l.clock.Now())
	write := func(what string, change func(context.Context) error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseTimeout)
		defer cancel()
		if err := change(ctx); err != nil {
			log.FromContext(ctx).Error(err, "Could not "+what+" the session's Lease")
		}
	}
	select {
	case <-l.clock.After(leaseDelay):
	case <-ctx.Done():
		return
	}
	defer write("delete", func(ctx context.Context) error { return client.IgnoreNotFound(l.client.Delete(ctx, lease)) })
	renewals := l.clock.NewTicker(renewInterval)
	defer renewals.Stop()
	for {
		write("renew", func(ctx context.Context) error { return l.renew(ctx, lease.DeepCopy()) })
		select {
		case <-renewals.C():
		case <-ctx.Done():
			return
		}
	}
}

// renew also creates the Lease, at first and after it has been reaped in an outage.
func (l leases) renew(ctx context.Context, lease *coordinationv1.Lease) error {
	before := lease.DeepCopy()
	before.Spec.RenewTime, lease.Spec.RenewTime = nil, new(metav1.NewMicroTime(l.clock.Now()))
	err := l.client.Patch(ctx, lease, client.MergeFrom(before))
	if apierrors.IsNotFound(err) {
		return l.client.Create(ctx, lease)
	}
	return err
}

// reap deletes the Leases that a server left when it died, until ctx ends.
func (l leases) reap(ctx context.Context) {
	rounds := l.clock.NewTicker(presence.Duration)
	defer rounds.Stop()
	for {
		var all coordinationv1.LeaseList
		err := l.client.List(ctx, &all, client.InNamespace(l.namespace), client.MatchingLabels(presence.Labels()))
		for i := 0; i < len(all.Items) && err == nil; i++ {
			if lease := &all.Items[i]; l.clock.Now().After(presence.Expiry(lease)) {
				err = client.IgnoreNotFound(l.client.Delete(ctx, lease, client.Preconditions{ResourceVersion: &lease.ResourceVersion}))
			}
		}
		if err != nil && ctx.Err() == nil && !apierrors.IsConflict(err) {
			log.FromContext(ctx).Error(err, "Could not delete expired Leases")
		}
		select {
		case <-rounds.C():
		case <-ctx.Done():
			return
		}
	}
}
