package openshell

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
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
	Placement        Placement
	// Policy is the one that the sandbox was made with, whatever was set since. The gateway fills in a nil one by PhaseReady.
	Policy *Policy
	// Providers names those that are attached now.
	Providers []string
}

// Placement chooses a sandbox's node. The JSON names are those of the Kubernetes driver.
type Placement struct {
	NodeSelector map[string]string   `json:"node_selector,omitempty"`
	Tolerations  []corev1.Toleration `json:"tolerations,omitempty"`
}

// Empty reports whether any node will do.
func (p Placement) Empty() bool { return len(p.NodeSelector)+len(p.Tolerations) == 0 }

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
	// Restarts counts those that the gateway has made by the RestartPolicy.
	Restarts uint32
	// PolicyVersion is the policy revision that the sandbox has loaded.
	PolicyVersion uint32
}

// Started reports whether the sandbox may have processes, which keep the keys and paths that they began with.
func (s *Sandbox) Started() bool { return s.Phase != PhaseStopped && !s.Ended() }

// Ended reports whether the sandbox has come to an end that nobody asked the gateway for.
func (s *Sandbox) Ended() bool { return s.Phase == PhaseError || s.Phase == PhaseCompleted }

// Exited reports whether the main process has ended, and every session with it. A sandbox whose pod was deleted is in
// PhaseError too, but its shells last for the pod's grace period.
func (s *Sandbox) Exited() bool {
	return s.Phase == PhaseCompleted || s.Phase == PhaseError && (s.ExitCode != nil || s.Reports(ReasonPodFailed, ReasonPodSucceeded))
}

// NeverRan reports whether the gateway shows no sign that the sandbox's first start has got as far as a process.
func (s *Sandbox) NeverRan() bool {
	return (s.Phase == PhaseProvisioning || s.Phase == PhaseError) && s.InstanceID == "" && s.PolicyVersion == 0 && s.ExitCode == nil &&
		!s.Reports(ReasonPodSucceeded)
}

// Reports tells whether a condition has one of the reasons.
func (s *Sandbox) Reports(reasons ...string) bool {
	return slices.ContainsFunc(s.Conditions, func(c Condition) bool { return slices.Contains(reasons, c.Reason) })
}

// Reasons of a Condition, on Kubernetes.
const (
	ReasonMainProcessFailed = "MainProcessFailed"
	ReasonPodFailed         = "PodFailed"
	ReasonPodSucceeded      = "PodSucceeded"
	ReasonPodTerminating    = "PodTerminating"
	ReasonComputeMissing    = "ComputeResourceMissing"
	ReasonReconcilerError   = "ReconcilerError"
)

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
