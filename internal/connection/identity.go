package connection

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// Identity is a gateway's workspace id, and where it was seen.
type Identity struct{ ID, Endpoint string }

// IdentityChange is how the gateway that answers relates to the one that a Gateway stood for.
type IdentityChange int

// The changes of identity.
const (
	// Same covers a first contact, a new address of the same gateway, and an accepted move.
	Same IdentityChange = iota
	// Rebuilt is a new identity at the same endpoint: the old gateway was destroyed, and its sandboxes with it.
	Rebuilt
	// Replaced is a new identity after an edit of the endpoint: the old gateway may still run our sandboxes.
	Replaced
)

// KnownIdentity returns the identity on record. A restore loses status and `kubectl replace` loses annotations,
// so both hold it.
func KnownIdentity(gateway *v1alpha1.Gateway) Identity {
	if id := gateway.Annotations[v1alpha1.IdentityAnnotation]; id != "" {
		return Identity{ID: id, Endpoint: gateway.Annotations[v1alpha1.IdentityEndpointAnnotation]}
	}
	return Identity{ID: gateway.Status.Identity, Endpoint: gateway.Status.Endpoint}
}

// Compare says what it means that seen has answered for a Gateway.
func Compare(gateway *v1alpha1.Gateway, seen Identity) IdentityChange {
	switch known := KnownIdentity(gateway); {
	case known.ID == "", known.ID == seen.ID, gateway.Annotations[v1alpha1.AcceptIdentityAnnotation] == seen.ID:
		return Same
	case strings.TrimSuffix(known.Endpoint, "/") == strings.TrimSuffix(seen.Endpoint, "/"):
		return Rebuilt
	default:
		return Replaced
	}
}

// Annotate records the identity on a Gateway, and uses up an acceptance of it.
func (i Identity) Annotate(gateway *v1alpha1.Gateway) {
	metav1.SetMetaDataAnnotation(&gateway.ObjectMeta, v1alpha1.IdentityAnnotation, i.ID)
	metav1.SetMetaDataAnnotation(&gateway.ObjectMeta, v1alpha1.IdentityEndpointAnnotation, i.Endpoint)
	if gateway.Annotations[v1alpha1.AcceptIdentityAnnotation] == i.ID {
		delete(gateway.Annotations, v1alpha1.AcceptIdentityAnnotation)
	}
}
