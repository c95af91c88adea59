package sandbox

import (
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// failedExecs is how many execs must fail before the image is blamed, and not a moment's trouble.
const failedExecs = 2

// shellUnproven reports whether a sandbox may be running without bash. 0.0.x needs bash for every exec, and for the default
// main process. So only a sandbox with a command can be in its Ready phase while no exec works.
func shellUnproven(sandbox *v1alpha1.Sandbox, seen observation) bool {
	if !seen.running() || sandbox.Spec.Suspend || seen.version.Dialect() != openshell.Dialect00 {
		return false
	}
	command := seen.actual.Spec.Command
	return len(command) > 0 && command[0] != "/bin/bash" && !seen.sessions.Execs.Work
}

// checkShell returns nil unless status has to say that exec may not work. Until a probe has answered, an earlier verdict stands.
func checkShell(s *scope, seen observation) error {
	was := meta.FindStatusCondition(s.Stored.Status.Conditions, v1alpha1.ConditionReady)
	judged := was != nil && s.Stored.Status.ID == seen.actual.ID
	switch {
	case !shellUnproven(s.Resource, seen):
		return nil
	case seen.sessions.Execs.Failed >= failedExecs, judged && was.Reason == v1alpha1.ReasonShellMissing:
		return loop.Stalled(v1alpha1.ReasonShellMissing, "the command runs, but every exec fails. OpenShell runs each through /bin/bash, so use an image that has bash")
	case judged && was.Reason == v1alpha1.ReasonRunning:
		return nil
	default:
		return loop.Waiting(v1alpha1.ReasonProvisioning, "the command runs, and no exec has worked yet")
	}
}
