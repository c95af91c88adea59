package shell

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/connect"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

// A shell outlives its connection inside tmux. Each has a server of its own, and so the environment of its own start.
const (
	sockets = `sockets="${TMPDIR:-/tmp}/.osop"; `

	// probe prints why no shell can be kept, or else the time and a line for each shell that there is.
	probe = sockets + `tmux -V >/dev/null 2>&1 || { echo no-tmux; exit; }; (exec 3<>/dev/ptmx) 2>/dev/null || { echo no-pty; exit; }; ` +
		`echo "now $(date +%s)"; for s in "$sockets"/*; do ` +
		`tmux -S "$s" list-panes -a -F "shell ${s##*/} #{session_created} #{pane_current_command}" 2>/dev/null; done; :`

	// startKept has no bar and no keys, and stays off the alternate screen, so that the terminal's own scrolling works.
	// The last words of the pane give tmux's client the shell's exit code.
	startKept = sockets + `mkdir -p "$sockets" && export OSOP_SOCKET="$sockets/$1" && exec tmux -u -S "$OSOP_SOCKET" -f /dev/null start-server \; ` +
		`set -g status off \; set -g prefix None \; unbind -a \; unbind -a -T root \; set -s escape-time 0 \; set -g default-terminal screen-256color \; ` +
		`set -ga terminal-overrides ',*:smcup@:rmcup@:indn@:E3@' \; new-session /bin/sh -c ` +
		`'trap : INT QUIT; (unset TMUX TMUX_PANE OSOP_SOCKET; ` + plainShell + `); tmux -S "$OSOP_SOCKET" detach-client -E "exit $?"'`

	// A client whose connection was cut can stay attached for good, so the others are detached.
	resumeKept = sockets + `exec tmux -u -S "$sockets/$1" attach-session -d`

	// plainShell is a shell of its own, so that leaving it does not end the sandbox's main process.
	plainShell = `[ -z "$(command -v bash)" ] || exec bash -l; exec /bin/sh -l`
)

var (
	shellLine = regexp.MustCompile(`(?m)^shell ([a-z0-9]{1,16}) (\d+) (.*)$`)
	nowLine   = regexp.MustCompile(`(?m)^now (\d+)$`)
)

// tmuxSupport is what a sandbox offers for keeping shells.
type tmuxSupport struct {
	// lack, unless empty, says what it would take to keep one.
	lack   string
	shells []keptShell
}

type keptShell struct {
	id, program string
	age         time.Duration
}

func (k keptShell) String() string {
	return fmt.Sprintf("%s (%s, %s old)", k.id, k.program, duration.HumanDuration(k.age))
}

func probeTmux(ctx context.Context, found *connect.Found) (tmuxSupport, error) {
	output := &console.FirstBytes{}
	_, err := found.Client.Exec(ctx, found.Ref, openshell.Command{Args: []string{"/bin/sh", "-c", probe}, NoLoginShell: true, Stdout: output})
	now := nowLine.FindStringSubmatch(output.String())
	switch {
	// A person can answer login files that a script cannot.
	case errors.Is(err, openshell.ErrNotStarted):
		return tmuxSupport{lack: "let the sandbox's login files finish without a terminal"}, nil
	case err != nil:
		return tmuxSupport{}, err
	case strings.HasPrefix(output.String(), "no-pty"):
		return tmuxSupport{lack: "add /dev/pts to filesystem_policy.read_write in its policy, and restart it"}, nil
	case now == nil:
		return tmuxSupport{lack: "use an image that has tmux, and a policy with /dev/pts in filesystem_policy.read_write"}, nil
	}
	var t tmuxSupport
	for _, match := range shellLine.FindAllStringSubmatch(output.String(), -1) {
		t.shells = append(t.shells, keptShell{id: match[1], program: match[3], age: seconds(now[1]) - seconds(match[2])})
	}
	return t, nil
}

func seconds(digits string) time.Duration {
	n, _ := strconv.ParseInt(digits, 10, 64) // only an age in a list depends on it
	return time.Duration(n) * time.Second
}

func (t tmuxSupport) has(id string) bool {
	return slices.ContainsFunc(t.shells, func(shell keptShell) bool { return shell.id == id })
}

func (t tmuxSupport) list() string {
	texts := make([]string, len(t.shells))
	for i, shell := range t.shells {
		texts[i] = shell.String()
	}
	return strings.Join(texts, ", ")
}

// choose returns the id of the shell that --resume means.
func (t tmuxSupport) choose(wanted string) (string, error) {
	switch {
	case t.lack != "":
		return "", fmt.Errorf("this sandbox keeps no shells; for that, %s", t.lack)
	case len(t.shells) == 0:
		return "", errors.New("there is no earlier shell to resume")
	case wanted == AnyShell && len(t.shells) == 1:
		return t.shells[0].id, nil
	case !t.has(wanted):
		return "", fmt.Errorf("choose one of its shells with --resume=ID: %s", t.list())
	default:
		return wanted, nil
	}
}
