package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Finalizer holds a resource until what it stands for has been drained and deleted.
const Finalizer = Group + "/finalizer"

// One-off acts are annotations, because GitOps reverts an edit to the spec. Those that lose something take the id of
// what they act on as their value, so that they can act neither twice nor on a copy of the manifest.
const (
	// SkipDrainAnnotation, set to "true", acts without waiting for sessions. On a Gateway it covers the drains that
	// the Gateway causes.
	SkipDrainAnnotation = Group + "/skip-drain"
	// AbandonAnnotation, set to the resource's UID, lets its deletion finish and leaves the remote side as it is.
	AbandonAnnotation = Group + "/abandon"
	// RecreateAnnotation, set to a Sandbox's status.id, replaces that sandbox with a new, empty one.
	RecreateAnnotation = Group + "/recreate"
	// RebuildAnnotation, set to a Sandbox's status.id, replaces that sandbox with a new one on the same disk.
	RebuildAnnotation = Group + "/rebuild"
	// RestartAnnotation restarts a sandbox once for each new value, such as the time. Its files stay.
	RestartAnnotation = Group + "/restart"
	// AcceptIdentityAnnotation, set to the identity that GatewayReplaced names, moves a Gateway to another gateway.
	AcceptIdentityAnnotation = Group + "/accept-identity"
)

// The operator records which gateway a Gateway stands for in annotations, which a backup keeps.
const (
	// IdentityAnnotation holds the id of the gateway's workspace.
	IdentityAnnotation = Group + "/identity"
	// IdentityEndpointAnnotation holds the endpoint at which that identity was seen.
	IdentityEndpointAnnotation = Group + "/identity-endpoint"
)

// LastSandboxAnnotation holds namespace/name/id for a Sandbox with missingPolicy Report. A restore loses status, and
// without it the Sandbox would look as if it had never had a sandbox.
const LastSandboxAnnotation = Group + "/last-sandbox"

// OrphanedAnnotation holds a Gateway's own UID once the operator has seen that its deletion orphans.
const OrphanedAnnotation = Group + "/orphaned"

// Abandoned reports whether a resource carries the abandon annotation with its own UID.
func Abandoned(object metav1.Object) bool {
	value := object.GetAnnotations()[AbandonAnnotation]
	return value != "" && value == string(object.GetUID())
}

// SkipsDrain reports whether a resource carries the skip-drain annotation.
func SkipsDrain(object metav1.Object) bool {
	return object.GetAnnotations()[SkipDrainAnnotation] == "true"
}
