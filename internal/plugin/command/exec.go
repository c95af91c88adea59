package command

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
	"github.com/openshell-operator/openshell-operator/internal/plugin/shell"
)

func (p *plugin) exec() *cobra.Command {
	var stdin, tty bool
	var workdir string
	cmd := &cobra.Command{
		Use:     "exec NAME -- COMMAND [ARG...]",
		GroupID: groupUse,
		Short:   "Run a command, once",
		Long: `Run a command in a sandbox, passing stdin, stdout, stderr and the exit code through.

A command is never sent twice. If the connection is lost under it, exec says so and exits with 255.`,
		Example: `  kubectl openshell exec dev -- make test
  tar c src | kubectl openshell exec dev -- tar x`,
		DisableFlagsInUseLine: true,
		ValidArgsFunction:     p.completeName(kindSandbox),
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 1 || len(args) < 2 {
				return usageError(cmd, "expected: %s", cmd.UseLine())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if tty && !p.onTerminal() {
				return usageError(cmd, "--tty needs a terminal on stdin and stdout")
			}
			sandbox, found, err := p.running(cmd.Context(), args[0], protocol.Exec)
			if err != nil {
				return err
			}
			command := openshell.Command{Args: args[1:], Workdir: workdir, Stdout: p.streams.Out, Stderr: p.streams.Err}
			if tty {
				terminal, err := console.TakeOver(p.streams)
				if err != nil {
					return err
				}
				defer terminal.Restore()
				return exitWith(shell.ExecOnTerminal(cmd.Context(), sandbox, found, command, terminal))
			}
			if stdin {
				command.Stdin = p.streams.In
			}
			// A program that reads stderr gets the command's bytes and no others.
			notify := console.Lines(io.Discard, "")
			if console.IsTerminal(p.streams.Err) {
				notify = p.say()
			}
			return exitWith(shell.Exec(cmd.Context(), sandbox, found, command, notify))
		},
	}
	cmd.Flags().BoolVarP(&stdin, "stdin", "i", true, "Pass stdin to the command")
	cmd.Flags().BoolVarP(&tty, "tty", "t", false, "Give the command a terminal")
	cmd.Flags().StringVar(&workdir, "workdir", "", "The directory to run the command in")
	p.sandboxFlags(cmd)
	return cmd
}
