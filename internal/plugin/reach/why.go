package reach

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/cluster"
)

func whyDeleted(resource *v1alpha1.Sandbox) error {
	if drain := resource.Status.Drain; drain != nil && drain.Reason == v1alpha1.DisruptionGatewayDelete {
		return final("sandbox %q was deleted along with its Gateway %q", resource.Name, resource.GatewayName())
	}
	return final("sandbox %q was deleted", resource.Name)
}

// whyAbsent explains a resource for which the gateway has no sandbox.
func whyAbsent(resource *v1alpha1.Sandbox) error {
	stalled := cluster.Holds(resource, v1alpha1.ConditionStalled)
	switch drain := resource.Status.Drain; {
	case resource.DeletionTimestamp != nil:
		return whyDeleted(resource)
	case drain != nil && drain.Reason == v1alpha1.DisruptionRecreate:
		return waiting("sandbox %q is being recreated", resource.Name)
	case stalled != nil && stalled.Reason == v1alpha1.ReasonConflict:
		return final("sandbox %q is not available: %s", resource.Name, stalled.Message)
	case resource.Status.Phase == v1alpha1.PhaseMissing && resource.Spec.MissingPolicy == v1alpha1.MissingReport:
		return final("sandbox %q is gone from its gateway, and its missingPolicy is Report, so it will not be recreated", resource.Name)
	case whyStopped(resource) != nil:
		return whyStopped(resource)
	case stalled != nil:
		return fmt.Errorf("sandbox %q is not available: %s", resource.Name, stalled.Message)
	case resource.Status.ID != "":
		return waiting("sandbox %q is gone from its gateway", resource.Name)
	default:
		return waiting("sandbox %q has not been created yet%s", resource.Name, cause(resource))
	}
}

// whyStopped returns nil unless the spec keeps the sandbox stopped.
func whyStopped(resource *v1alpha1.Sandbox) error {
	switch expiry := resource.Spec.ExpireTime; {
	case expiry != nil && expiry.Time.Before(time.Now()):
		return final("sandbox %q expired at %s; move or remove spec.expireTime to start it again", resource.Name, expiry.UTC().Format(time.RFC3339))
	case resource.Spec.State == v1alpha1.StateStopped:
		return final("sandbox %q was stopped; start it with: %s", resource.Name, cluster.Command("start", resource))
	default:
		return nil
	}
}

func whyNotRunning(resource *v1alpha1.Sandbox, remote *openshell.Sandbox) error {
	phase := strings.ToLower(string(remote.Phase))
	switch remote.Phase {
	case openshell.PhaseDeleting:
		return whyAbsent(resource)
	case openshell.PhaseError, openshell.PhaseCompleted:
		return final("sandbox %q has ended, in phase %s%s", resource.Name, remote.Phase, remoteCause(remote))
	case openshell.PhaseStopping, openshell.PhaseStopped:
		return cmp.Or(whyStopped(resource), waiting("sandbox %q is %s", resource.Name, phase))
	}
	if stalled := cluster.Holds(resource, v1alpha1.ConditionStalled); stalled != nil && stalled.Reason == v1alpha1.ReasonImagePullFailed {
		return fmt.Errorf("sandbox %q cannot start: %s", resource.Name, stalled.Message)
	}
	return waiting("sandbox %q is %s", resource.Name, phase)
}

func cause(resource cluster.Resource) string {
	if obstacle := cluster.Obstacle(resource); obstacle != nil {
		return ": " + obstacle.Message
	}
	return ""
}

func remoteCause(remote *openshell.Sandbox) string {
	for _, condition := range remote.Conditions {
		if condition.Type == "Ready" && condition.Status != "True" {
			return ": " + cmp.Or(condition.Message, condition.Reason)
		}
	}
	return ""
}

// Outage says why a sandbox that was in use is out of reach, given what Running says now, even if that is nil.
func (s *Sandbox) Outage(err error) error {
	if IsFinal(err) || errors.As(err, &notYet{}) {
		return err
	}
	return fmt.Errorf("lost the connection to gateway %q", s.line.gateway.Name)
}

// Continuity says what a sandbox that was found again has in common with the one before.
func Continuity(before, after *Found) string {
	switch {
	case before.ID != after.ID:
		return "a new, empty sandbox: the old one and its files are gone"
	case before.InstanceID != after.InstanceID:
		return "the same sandbox, restarted: /sandbox is intact, but its processes ended"
	default:
		return "the same sandbox, with its files"
	}
}
