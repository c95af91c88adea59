package command

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
	"github.com/openshell-operator/openshell-operator/internal/plugin/shell"
)

func (p *plugin) connect() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "connect NAME",
		GroupID: groupUse,
		Short:   "Open a shell that shows drain notices and reconnects",
		Long: `Open a new shell in a sandbox. Leaving it does not end the sandbox's main process.

Drain notices show whatever program is running. If the gateway goes away, connect says so,
waits, opens a new shell when it is back, and says whether the sandbox is still the same one.`,
		Example:           "  kubectl openshell connect dev",
		Args:              arguments(1, 1),
		ValidArgsFunction: p.completeName(kindSandbox),
		RunE: func(cmd *cobra.Command, args []string) error {
			sandbox, err := p.follow(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if !p.onTerminal() {
				return errors.New("connect needs a terminal; in a script, use: kubectl openshell exec NAME -- COMMAND")
			}
			found, err := sandbox.Await(cmd.Context(), sandbox.Running, p.patience, p.say())
			if err != nil {
				return err
			}
			terminal, err := console.TakeOver(p.streams)
			if err != nil {
				return err
			}
			defer terminal.Restore()
			return exitWith(shell.Connect(cmd.Context(), sandbox, found, terminal))
		},
	}
	p.sandboxFlags(cmd)
	return cmd
}

func (p *plugin) onTerminal() bool {
	return console.IsTerminal(p.streams.In) && console.IsTerminal(p.streams.Out)
}
