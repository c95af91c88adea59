package v1alpha1

// SandboxPhase is the gateway's own phase, or one of the three below when it reports none.
type SandboxPhase string

// The phases that the operator adds.
const (
	// PhasePending means that no sandbox is known to be this resource's yet.
	PhasePending SandboxPhase = "Pending"
	// PhaseMissing means that the gateway no longer has the sandbox.
	PhaseMissing SandboxPhase = "Missing"
	// PhaseUnknown means that the gateway cannot be asked.
	PhaseUnknown SandboxPhase = "Unknown"
)

// The gateway's phases.
const (
	PhaseProvisioning SandboxPhase = "Provisioning"
	PhaseReady        SandboxPhase = "Ready"
	PhaseStopping     SandboxPhase = "Stopping"
	PhaseStopped      SandboxPhase = "Stopped"
	PhaseStarting     SandboxPhase = "Starting"
	PhaseSuspending   SandboxPhase = "Suspending"
	PhaseSuspended    SandboxPhase = "Suspended"
	PhaseCompleted    SandboxPhase = "Completed"
	PhaseError        SandboxPhase = "Error"
	PhaseDeleting     SandboxPhase = "Deleting"
)

// SandboxStatus is what the gateway reports now.
type SandboxStatus struct {
	Progress `json:",inline"`

	// phase is the gateway's: Provisioning, Ready, Stopping, Stopped, Starting, Suspending, Suspended, Completed,
	// Error or Deleting. Otherwise it is Pending, Missing or Unknown.
	// +optional
	Phase SandboxPhase `json:"phase,omitempty"`

	// remoteName is the sandbox's name on the gateway.
	// +optional
	RemoteName string `json:"remoteName,omitempty"`

	// id is the gateway's id of the sandbox that this resource last owned. A recreated sandbox has a new one.
	// +optional
	ID string `json:"id,omitempty"`

	// sessions counts live shells, execs, copies and SSH forwards, which hold a drain. It is absent when unknown.
	// +optional
	Sessions *int32 `json:"sessions,omitempty"`

	// connections counts live TCP connections, such as dashboard tabs, which hold nothing. It is absent when unknown.
	// +optional
	Connections *int32 `json:"connections,omitempty"`

	SetupStatus `json:",inline"`

	// drain is present while an act waits for sessions.
	// +optional
	Drain *DrainStatus `json:"drain,omitempty"`

	// tally is the operator's own checkpoint of the session count.
	// +optional
	Tally *Tally `json:"tally,omitempty"`
}

// DrainedFor reports whether this Sandbox has stopped holding a rollout of its Gateway.
func (s *Sandbox) DrainedFor(rollout Rollout) bool {
	drain := s.Status.Drain
	return drain != nil && drain.Complete && drain.Revision == rollout.Revision && (rollout.CheckTime == nil || rollout.CheckTime.Equal(drain.CheckTime))
}
