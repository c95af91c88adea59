// Package transfer copies files to and from a sandbox, over exec.
package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

// Copier copies to and from one sandbox.
type Copier struct {
	Exec func(context.Context, openshell.Command) (int, error)
	// Progress gets one line that is drawn again and again. Say gets what was left out.
	Progress io.Writer
	Say      console.Say
}

// run runs a script with its arguments, and fails in the words of its stderr.
func (c Copier) run(ctx context.Context, script string, in io.Reader, out io.Writer, args ...string) error {
	var complaints console.FirstBytes
	code, err := c.Exec(ctx, openshell.Command{Args: append([]string{"/bin/sh", "-c", script, "cp"}, args...), Stdin: in, Stdout: out, Stderr: &complaints})
	if err != nil || code == 0 {
		return err
	}
	return errors.New("in the sandbox: " + cmp.Or(strings.TrimSpace(complaints.String()), fmt.Sprintf("the copy exited with %d", code)))
}

// remotePath starts a script by putting the path of its first argument in $p. It can start with ~, and never reads as an option.
const remotePath = `case $1 in /*) p=$1;; "~"|"~/"*) p=$HOME${1#"~"};; *) p=./$1;; esac; `
