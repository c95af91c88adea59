package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ProviderSpec declares a set of keys on a gateway.
//
// +kubebuilder:validation:XValidation:rule="has(self.remoteName) == has(oldSelf.remoteName) && (!has(self.remoteName) || self.remoteName == oldSelf.remoteName)",message="remoteName is immutable; create another Provider for another name",fieldPath=".remoteName"
type ProviderSpec struct {
	// gatewayRef names the Gateway that holds the keys. Immutable.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="gatewayRef is immutable; delete this Provider and create it on the other Gateway. Its keys stay in the Secret"
	GatewayRef LocalReference `json:"gatewayRef"`

	// type is the id of a profile, which says what keys there are and where they may be sent. 0.0.x also
	// knows some without a profile, such as openai and anthropic, for inference.local. Immutable.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]+(-[a-z0-9]+)*$')",message="must be the id of a profile: lower-case letters and digits, joined by single hyphens"
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="type is immutable; create another Provider for another type"
	Type string `json:"type"`

	// credentialsSecretRef names a Secret whose keys are the profile's variables, such as ANTHROPIC_API_KEY. An edit
	// to the Secret rotates them.
	CredentialsSecretRef LocalReference `json:"credentialsSecretRef"`

	// config holds settings that are no secret, such as OPENAI_BASE_URL. Keys belong in the Secret.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(name, !name.matches('(?i)(^|_)(API_?KEY|ACCESS_KEY|TOKEN|SECRET|PASSWORD)$'))",message="a name such as API_KEY or TOKEN is a credential, and anyone who reads this Provider could read it; put it in the Secret of credentialsSecretRef"
	// +optional
	Config map[string]ConfigValue `json:"config,omitempty"`

	// deletionPolicy Retain keeps the keys on the gateway when this resource is deleted.
	// +kubebuilder:default=Delete
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	// remoteName is the provider's name on the gateway, which a policy's credential_binding uses. The default is
	// derived from the namespace, the Gateway's name and this resource's name. Immutable.
	// +optional
	RemoteName RemoteName `json:"remoteName,omitempty"`

	// suspend makes the operator report on the provider but change nothing, and holds its deletion.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// ConfigValue is a setting of a Provider.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=8192
type ConfigValue string

// ProviderStatus is what the gateway reports now.
type ProviderStatus struct {
	Progress `json:",inline"`

	// remoteName is the provider's name on the gateway.
	// +optional
	RemoteName string `json:"remoteName,omitempty"`

	StoredKeys `json:",inline"`

	// sandboxes is the number of Sandboxes that have this Provider attached.
	// +optional
	Sandboxes *int32 `json:"sandboxes,omitempty"`

	// updatedSandboxes is how many of them have the present keys in every process. Each says more in its status.providers.
	// +optional
	UpdatedSandboxes *int32 `json:"updatedSandboxes,omitempty"`
}

// StoredKeys records what the operator last gave the gateway, which never shows a value again.
type StoredKeys struct {
	// id is the gateway's id of the provider that this resource last owned.
	// +optional
	ID string `json:"id,omitempty"`

	// keys are the names of the variables.
	// +listType=atomic
	// +optional
	Keys []string `json:"keys,omitempty"`

	// configKeys are the names in spec.config. One that leaves the spec is removed, and any other is left alone.
	// +listType=atomic
	// +optional
	ConfigKeys []string `json:"configKeys,omitempty"`

	// fingerprint changes when a value does. It is salted, stretched and cut short.
	// +optional
	Fingerprint string `json:"fingerprint,omitempty"`

	// updateTime is when the gateway took the present values.
	// +optional
	UpdateTime *metav1.Time `json:"updateTime,omitempty"`

	// revision is the gateway's count of writes to the provider, which shows an edit by hand.
	// +optional
	Revision int64 `json:"revision,omitempty"`
}

// Provider is a set of keys that sandboxes can use but not read.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","argocd.argoproj.io/sync-options=Delete=false,Prune=false","kustomize.toolkit.fluxcd.io/prune=disabled"}
// +kubebuilder:resource:shortName=ospr,categories=openshell
// +kubebuilder:selectablefield:JSONPath=`.spec.gatewayRef.name`
// +kubebuilder:printcolumn:name="Gateway",type=string,JSONPath=`.spec.gatewayRef.name`
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Sandboxes",type=integer,JSONPath=`.status.sandboxes`
// +kubebuilder:printcolumn:name="Up-to-date",type=integer,JSONPath=`.status.updatedSandboxes`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Remote name",type=string,JSONPath=`.status.remoteName`,priority=1
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`,priority=1
// +kubebuilder:printcolumn:name="Key age",type=date,JSONPath=`.status.updateTime`,priority=1
type Provider struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ProviderSpec `json:"spec"`

	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status ProviderStatus `json:"status,omitzero"`
}

// Progress returns the part of the status that every kind has.
func (p *Provider) Progress() *Progress { return &p.Status.Progress }

// GatewayName is the name of the Gateway that this Provider refers to.
func (p *Provider) GatewayName() string { return p.Spec.GatewayRef.Name }

// ProviderList is a list of Providers.
//
// +kubebuilder:object:root=true
type ProviderList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Provider `json:"items"`
}
