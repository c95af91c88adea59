package openshell

import (
	"slices"
	"time"
)

// Ref addresses one sandbox on a stream: 0.0.x takes the id and 0.1.x the name.
type Ref struct{ Name, ID string }

// Phase is a sandbox's place in its lifecycle.
type Phase string

// The phases of both generations. One that is newer than this list reads as PhaseUnknown.
const (
	PhaseUnknown      Phase = "Unknown"
	PhaseProvisioning Phase = "Provisioning"
	PhaseReady        Phase = "Ready"
	PhaseError        Phase = "Error"
	PhaseDeleting     Phase = "Deleting"
	PhaseStopping     Phase = "Stopping"
	PhaseStopped      Phase = "Stopped"
	PhaseStarting     Phase = "Starting"
	PhaseCompleted    Phase = "Completed"
	PhaseSuspending   Phase = "Suspending"
	PhaseSuspended    Phase = "Suspended"
)

// RestartPolicy says when the gateway starts the main process again. Empty leaves it to the gateway.
type RestartPolicy string

// The restart policies of releases that have FeatureRestartPolicy.
const (
	RestartNever     RestartPolicy = "Never"
	RestartOnFailure RestartPolicy = "OnFailure"
	RestartAlways    RestartPolicy = "Always"
)

// SandboxSpec is what a sandbox is made from. The gateway fills in an empty image, command and restart policy.
type SandboxSpec struct {
	Image            string
	Command          []string
	TTY              bool
	Env              map[string]string
	RuntimeClassName string
	RestartPolicy    RestartPolicy
	// Requests and Limits map a Kubernetes resource name to a quantity.
	Requests, Limits map[string]string
	GPUs             uint32
	// Policy is the one that the sandbox was made with, whatever was set since. The gateway fills in a nil one by PhaseReady.
	Policy *Policy
	// Providers names those that are attached now.
	Providers []string
}

// NewSandbox is a request to create a sandbox.
type NewSandbox struct {
	Name                string
	Labels, Annotations map[string]string
	Spec                SandboxSpec
}

// Sandbox is a sandbox as the gateway reports it.
type Sandbox struct {
	Ref
	Workspace           string
	Labels, Annotations map[string]string
	Created             time.Time
	Spec                SandboxSpec
	Phase               Phase
	Conditions          []Condition
	// InstanceID changes with each start of the main process. Releases before 0.0.111 have none.
	InstanceID string
	// ExitCode is set once the main process has ended.
	ExitCode *int32
	// PolicyVersion is the policy revision that the sandbox has loaded.
	PolicyVersion uint32
}

// Started reports whether the sandbox may have processes, which keep the keys and paths that they began with.
func (s *Sandbox) Started() bool {
	return s.Phase != PhaseStopped && s.Phase != PhaseError && s.Phase != PhaseCompleted
}

// Exited reports whether the main process has ended, and every session with it. A sandbox whose pod was evicted is in
// PhaseError too, but its shells last for the pod's grace period.
func (s *Sandbox) Exited() bool {
	podFailed := slices.ContainsFunc(s.Conditions, func(c Condition) bool { return c.Reason == "PodFailed" })
	return s.Phase == PhaseCompleted || s.Phase == PhaseError && (s.ExitCode != nil || podFailed)
}

// Starting reports whether the sandbox is on its way to PhaseReady.
func (s *Sandbox) Starting() bool { return s.Phase == PhaseProvisioning || s.Phase == PhaseStarting }

// Condition is one of the gateway's own conditions. They flicker, so they explain a Phase and never decide one.
type Condition struct{ Type, Status, Reason, Message string }

// Deletion is the gateway's answer to a delete.
type Deletion struct {
	// MayHaveLeaked is set when a 0.0.x gateway dropped its record without deleting anything. Either the pod was
	// gone already, or it stays behind and blocks the name.
	MayHaveLeaked bool
}
