package drain

import (
	"strings"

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

	// The default main process, /bin/bash -l, ignores SIGTERM as any interactive bash does, so its pod would sit out the
	// whole grace period. No other shell has that name and is a login shell.
	exitOnTerm = `; case $0 in /bin/bash) ! shopt -q login_shell || trap exit TERM;; esac`

	prefix = "[openshell-operator] "
)

// WithHook returns the value of HookVariable, given the one that the user set, and whether the main process is the default shell.
func WithHook(own string, defaultShell bool) string {
	value := hook
	if defaultShell {
		value += exitOnTerm
	}
	if own != "" {
		value += "; " + own
	}
	return value
}

// WithoutHook undoes WithHook, and reports whether there was a hook.
func WithoutHook(value string) (own string, hooked bool) {
	if own, hooked = strings.CutPrefix(value, hook); hooked {
		own = strings.TrimPrefix(strings.TrimPrefix(own, exitOnTerm), "; ")
	}
	return own, hooked
}

// Announce shows a message on the sandbox's terminals, and on those that open later.
func Announce(message string) session.Script {
	return session.Script{Text: `printf '\r\n%s\r\n' "$1" >>` + file, Args: []string{prefix + message}}
}

// retraction ends in a blank line, so terminals that open later see nothing.
func retraction(notice Notice) session.Script {
	if notice == Retire {
		return session.Script{Text: `printf '\r\n' >>` + file}
	}
	return session.Script{Text: `printf '\r\n%s\r\n\r\n' "$1" >>` + file, Args: []string{prefix + "The drain is called off. Your session goes on."}}
}
