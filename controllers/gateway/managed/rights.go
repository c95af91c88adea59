package managed

// What managed gateways need. It is a role of its own, so that an installation can leave it out. In a runtime
// namespace every object has a fixed name, and the rights go no further than those names.

// +kubebuilder:rbac:roleName=openshell-operator-managed,groups="",resources=namespaces,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:roleName=openshell-operator-managed,groups=rbac.authorization.k8s.io,resources=clusterrolebindings,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:roleName=openshell-operator-managed,groups=rbac.authorization.k8s.io,resources=clusterroles,resourceNames=openshell-operator-managed-pods;"openshell-runtime-0.0";"openshell-runtime-0.0-cluster";"openshell-runtime-0.1";"openshell-runtime-0.1-cluster",verbs=bind
// +kubebuilder:rbac:roleName=openshell-operator-managed,groups=apiextensions.k8s.io,resources=customresourcedefinitions,resourceNames="sandboxes.agents.x-k8s.io",verbs=get

// +kubebuilder:rbac:roleName=openshell-operator-managed,groups=apps,resources=statefulsets,resourceNames=openshell,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:roleName=openshell-operator-managed,groups=rbac.authorization.k8s.io,resources=rolebindings,resourceNames=openshell;openshell-operator,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:roleName=openshell-operator-managed,groups=networking.k8s.io,resources=networkpolicies,resourceNames=openshell-sandbox-ssh,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:roleName=openshell-operator-managed,groups="",resources=configmaps,resourceNames=openshell-config,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:roleName=openshell-operator-managed,groups="",resources=limitranges;resourcequotas,resourceNames=openshell,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:roleName=openshell-operator-managed,groups="",resources=secrets,resourceNames=openshell-client-tls;openshell-inputs;openshell-keys;openshell-registry;openshell-server-tls,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:roleName=openshell-operator-managed,groups="",resources=serviceaccounts,resourceNames=openshell;openshell-sandbox,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:roleName=openshell-operator-managed,groups="",resources=services,resourceNames=openshell;openshell-peer,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:roleName=openshell-operator-managed,groups="",resources=persistentvolumeclaims,resourceNames=openshell-data,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:roleName=openshell-operator-managed,groups="",resources=pods,resourceNames=openshell-0,verbs=get;list;watch;delete

// The client Secret beside a Gateway has a role apart, which a limited installation binds only where it watches.

// +kubebuilder:rbac:roleName=openshell-operator-managed-clients,groups="",resources=secrets,verbs=create;update;delete
