package ownership

import (
	"fmt"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/metrics"
)

// Exemption is a reason why deleting a resource leaves its remote side as it is.
type Exemption struct {
	// Reason is a metric label, and Message the text of an Event.
	Reason, Message string
	// Intended is set when the remote side was asked to stay. Otherwise it may have leaked.
	Intended bool
}

// Report says, in an Event and if need be a metric, that a resource has gone and its remote side has stayed.
func (e *Exemption) Report(store *loop.Store, resource loop.Resource, kind, remoteName string) {
	message := fmt.Sprintf("%s %q was not deleted from the gateway: %s", kind, remoteName, e.Message)
	if e.Intended {
		store.Tell(resource, v1alpha1.EventRetained, message)
		return
	}
	store.Warn(resource, v1alpha1.EventAbandoned, message)
	metrics.Abandoned.WithLabelValues(kind, e.Reason).Inc()
}

// NotOurs is the exemption of an object for which the proof of ownership fails.
func NotOurs(why error) *Exemption {
	return &Exemption{Reason: v1alpha1.ReasonConflict, Message: why.Error()}
}

// Exempt is the table of what a delete may do, as far as Kubernetes alone can tell. Nil means that the remote side
// has to be proven ours and deleted, however long its gateway is away. gateway is nil when it no longer exists.
func Exempt(child Child, policy v1alpha1.DeletionPolicy, gateway *v1alpha1.Gateway) *Exemption {
	gatewayGoes := gateway != nil && gateway.DeletionTimestamp != nil
	switch {
	case policy == v1alpha1.DeletionRetain:
		return &Exemption{"Retain", "its deletionPolicy is Retain", true}
	case gatewayGoes && gateway.Spec.DeletionPolicy == v1alpha1.DeletionRetain:
		return &Exemption{"Retain", "its Gateway's deletionPolicy is Retain", true}
	case v1alpha1.Abandoned(child), gatewayGoes && v1alpha1.Abandoned(gateway):
		return &Exemption{"Annotation", "it was abandoned with " + v1alpha1.AbandonAnnotation, false}
	case gatewayGoes && gateway.HasNoRuntime():
		return &Exemption{v1alpha1.ReasonNoRuntime, "its managed Gateway has no running gateway to ask", true}
	case gateway == nil:
		return &Exemption{v1alpha1.ReasonGatewayNotFound, "its Gateway no longer exists", false}
	case restored(child, gateway):
		return &Exemption{"Restored", "its owner reference names an earlier Gateway, as after a restore; apply it again to take the remote side back", true}
	default:
		return nil
	}
}
