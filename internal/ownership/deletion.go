package ownership

import (
	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// Exemption is a reason why deleting a resource leaves its remote side as it is.
type Exemption struct {
	// Reason is a metric label, and Message the text of an Event.
	Reason, Message string
	// Intended is set when the remote side was asked to stay. Otherwise it may have leaked.
	Intended bool
}

func (e *Exemption) Error() string { return e.Message }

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
