package v1alpha1

import corev1 "k8s.io/api/core/v1"

// EgressProxy is a company's forward proxy, through which sandboxes reach the HTTPS hosts that their policies allow.
type EgressProxy struct {
	// url of the proxy, such as http://proxy.example.com:3128.
	// +kubebuilder:validation:MaxLength=300
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[A-Za-z0-9][-A-Za-z0-9.]*:[0-9]{1,5}$')",message="must be http://, a host and a port, with no path or login, such as http://proxy.example.com:3128"
	URL string `json:"url"`

	// noProxy lists the hosts, domains and address ranges that are reached directly. Names in the cluster always are.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:XValidation:rule="self.matches('^[-A-Za-z0-9.:/*]+$')",message="must be one host, domain or address range, such as .corp.example.com or 10.0.0.0/8"
	// +optional
	NoProxy []string `json:"noProxy,omitempty"`

	// credentialsSecretRef names a Secret with username and password. They go to an http:// proxy in clear text.
	// On 0.0.x this needs the topology Sidecar.
	// +optional
	CredentialsSecretRef *LocalReference `json:"credentialsSecretRef,omitempty"`

	// connectByHostname gives the proxy host names, for one that refuses addresses. By default it gets the address that
	// the sandbox's policy has checked.
	// +optional
	ConnectByHostname bool `json:"connectByHostname,omitempty"`
}

// GatewayService is a second Service, which leads to the gateway's API from outside the cluster.
type GatewayService struct {
	// type of the Service.
	// +kubebuilder:validation:Enum=ClusterIP;NodePort;LoadBalancer
	// +kubebuilder:default=LoadBalancer
	// +optional
	Type corev1.ServiceType `json:"type,omitempty"`

	// annotations of the Service, for the load balancer's controller.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}
