package command

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
	"github.com/openshell-operator/openshell-operator/internal/plugin/shell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/transfer"
)

func (p *plugin) copy() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cp (FILE NAME:PATH | NAME:PATH FILE)",
		GroupID: groupUse,
		Short:   "Copy a file or a folder to or from a sandbox",
		Long: `Copy as cp -r does: into the destination if that is a folder, and otherwise under its name.

A relative path in the sandbox starts at its home. The image needs tar.`,
		Example: `  kubectl openshell cp ./src dev:
  kubectl openshell cp dev:results/report.md .`,
		Args: arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			from, source := splitRemote(args[0])
			to, destination := splitRemote(args[1])
			if (from == "") == (to == "") {
				return usageError(cmd, "exactly one side must be in a sandbox, as NAME:PATH; write ./ before a local name that has a colon")
			}
			sandbox, found, err := p.running(cmd.Context(), from+to, protocol.Exec)
			if err != nil {
				return err
			}
			copier := transfer.Copier{Say: p.say(), Progress: io.Discard, Exec: func(ctx context.Context, command openshell.Command) (int, error) {
				return shell.Exec(ctx, sandbox, found, command, p.say())
			}}
			if console.IsTerminal(p.streams.Err) {
				copier.Progress = p.streams.Err
			}
			if to != "" {
				return copier.Upload(cmd.Context(), source, destination)
			}
			return copier.Download(cmd.Context(), source, destination)
		},
	}
	p.sandboxFlags(cmd)
	return cmd
}

// splitRemote reads NAME:PATH as scp does: a slash before the colon makes it a local path.
func splitRemote(argument string) (sandbox, path string) {
	sandbox, path, remote := strings.Cut(argument, ":")
	if !remote || sandbox == "" || strings.Contains(sandbox, "/") {
		return "", argument
	}
	return sandbox, path
}
