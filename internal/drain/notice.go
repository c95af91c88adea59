package drain

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/session"
)

// An exec cannot write to another session's terminal. So each interactive bash follows a file, and an exec appends to
// that. Running sandboxes keep the hook that they were created with, so the file's path can never change.
const (
	// HookVariable carries the hook into the sandbox.
	HookVariable = "PROMPT_COMMAND"
	// FollowerVariable, when it is not empty, keeps a shell from following the file: its terminal is served already.
	FollowerVariable = "OSOP_NOTICES"

	file = `"${TMPDIR:-/tmp}/.openshell-operator-notice"`
	// The hook passes through a Pod, which would rewrite $$ and $(. It closes streams, as a policy may deny /dev/null.
	hook = `[ -n "${` + FollowerVariable + `-}" ] || { export ` + FollowerVariable + `=$BASHPID; ` +
		`(tail -n 1 -F --pid=$` + FollowerVariable + ` ` + file + ` <&- 2>&- &); }`

	prefix = "[openshell-operator] "
)

// WithHook returns the value of HookVariable, given the one that the user set.
func WithHook(own string) string {
	if own == "" {
		return hook
	}
	return hook + "; " + own
}

// WithoutHook undoes WithHook, and reports whether there was a hook.
func WithoutHook(value string) (own string, hooked bool) {
	if own, hooked = strings.CutPrefix(value, hook); hooked {
		own = strings.TrimPrefix(own, "; ")
	}
	return own, hooked
}

// Message says why sessions will end, and when.
func Message(reason v1alpha1.Disruption, gateway string, deadline, now time.Time) string {
	return fmt.Sprintf("%s. Sessions end at %s (in %s). Save your work and log out.",
		cause(reason, gateway), deadline.UTC().Format("2006-01-02 15:04:05 MST"), duration.HumanDuration(max(deadline.Sub(now), 0)))
}

func cause(reason v1alpha1.Disruption, gateway string) string {
	switch reason {
	case v1alpha1.DisruptionGatewayDelete:
		return fmt.Sprintf("Gateway %q is being deleted, and this sandbox with it", gateway)
	case v1alpha1.DisruptionGatewayRollout:
		return fmt.Sprintf("Gateway %q is about to restart; this sandbox and its files will stay", gateway)
	case v1alpha1.DisruptionRecreate:
		return "This sandbox is being replaced by a new, empty one"
	case v1alpha1.DisruptionRestart:
		return "This sandbox is being restarted, so that its programs get new API keys; /sandbox will stay"
	case v1alpha1.DisruptionStop:
		return "This sandbox is being stopped; /sandbox will stay"
	case v1alpha1.DisruptionExpire:
		return "This sandbox has expired and is being stopped; /sandbox will stay"
	default:
		return "This sandbox is being deleted"
	}
}

// Announce shows a message on the sandbox's terminals, and on those that open later.
func Announce(message string) session.Script {
	return session.Script{Text: `printf '\r\n%s\r\n' "$1" >>` + file, Args: []string{prefix + message}}
}

// CallOff tells the terminals that the drain is off. Its last line is blank, so those that open later see nothing.
func CallOff() session.Script {
	return session.Script{Text: `printf '\r\n%s\r\n\r\n' "$1" >>` + file, Args: []string{prefix + "The drain is called off. Your session goes on."}}
}

// Retire keeps the notice of a drain that is over from terminals that open later.
func Retire() session.Script { return session.Script{Text: `printf '\r\n' >>` + file} }
