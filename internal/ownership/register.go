package ownership

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
)

// Registration is what decides a child's owner and finalizer.
type Registration struct {
	Child interface {
		Child
		loop.Resource
	}
	// Gateway is nil if it does not exist.
	Gateway   *v1alpha1.Gateway
	Connected bool
	// RecordedID is the id in the child's status, if any.
	RecordedID string
}

// Save sets the owner and the finalizer in one write. A child whose remote side cannot have been created yet has
// nothing to clean up, so it gets no finalizer and can be deleted at once.
func (r Registration) Save(ctx context.Context, store *loop.Store, live client.Reader) (err error) {
	owners := r.Child.GetOwnerReferences()
	if r.Gateway != nil {
		if owners, err = References(ctx, live, r.Child, r.Gateway); err != nil {
			return err
		}
	}
	return store.EditMetadata(ctx, r.Child, func() {
		r.Child.SetOwnerReferences(owners)
		if r.Connected && r.Gateway.DeletionTimestamp == nil || r.RecordedID != "" {
			controllerutil.AddFinalizer(r.Child, v1alpha1.Finalizer)
		}
	})
}
