package command

import (
	"github.com/spf13/cobra"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
	"github.com/openshell-operator/openshell-operator/internal/plugin/shell"
)

func (p *plugin) attach() *cobra.Command {
	var stdin bool
	cmd := &cobra.Command{
		Use:     "attach NAME",
		GroupID: groupUse,
		Short:   "Watch the main process, or type to it",
		Long: `Show the recent output of a sandbox's main process, and follow it. Ctrl-C leaves.

With --stdin your keys go to that process, Ctrl-C too, and if it exits the sandbox ends.
Ctrl-P and then Ctrl-Q leaves it running.`,
		Example:           "  kubectl openshell attach dev -i",
		Args:              arguments(1, 1),
		ValidArgsFunction: p.completeName(kindSandbox),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			sandbox, found, err := p.running(ctx, args[0], protocol.Exec)
			if err != nil {
				return err
			}
			attachment, notify := openshell.Attachment{Stdout: p.streams.Out, Stderr: p.streams.Err}, p.say()
			if stdin && p.onTerminal() {
				terminal, err := console.TakeOver(p.streams)
				if err != nil {
					return err
				}
				defer terminal.Restore()
				terminal.Say("attached to the main process. Ctrl-P and then Ctrl-Q leaves it running.")
				attachment, notify = openshell.Attachment{Stdin: terminal.Keys(ctx), Stdout: terminal, Terminal: terminal.Remote(ctx)}, terminal.Alert
			} else if stdin {
				attachment.Stdin = p.streams.In
			}
			return exitWith(shell.Attach(ctx, sandbox, found, attachment, notify))
		},
	}
	cmd.Flags().BoolVarP(&stdin, "stdin", "i", false, "Pass stdin to the main process")
	p.sandboxFlags(cmd)
	return cmd
}
