package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LocalReference names an object in the same namespace.
type LocalReference struct {
	// name of the object.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')",message="must be the name of an object in the same namespace: lower-case letters, digits, '-' and '.'"
	Name string `json:"name"`
}

// RemoteName is a name on a gateway, which allows far less than Kubernetes does.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:XValidation:rule="self.size() <= 19 && self.matches('^[a-z0-9]+(-[a-z0-9]+)*$')",message="use at most 19 lower-case letters, digits and single hyphens, with no hyphen at either end"
type RemoteName string

// DeletionPolicy says what deleting a resource does to the thing that it stands for.
// +kubebuilder:validation:Enum=Delete;Retain
type DeletionPolicy string

// The deletion policies.
const (
	DeletionDelete DeletionPolicy = "Delete"
	DeletionRetain DeletionPolicy = "Retain"
)

// Progress is the part of a status that kstatus and `kubectl wait` read.
type Progress struct {
	// observedGeneration is the generation that this status describes. It is -1 until the operator has looked.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// conditions always hold Ready. Reconciling and Stalled are present only while true.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
