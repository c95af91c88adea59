package command

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/plugin/connect"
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
			command := openshell.Command{Args: args[1:], Workdir: workdir, Stdout: p.streams.Out, Stderr: p.streams.Err}
			if tty {
				return exitWith(p.execOnTerminal(cmd.Context(), args[0], command))
			}
			if stdin {
				command.Stdin = p.streams.In
			}
			return exitWith(p.execOnStreams(cmd.Context(), args[0], command))
		},
	}
	cmd.Flags().BoolVarP(&stdin, "stdin", "i", true, "Pass stdin to the command")
	cmd.Flags().BoolVarP(&tty, "tty", "t", false, "Give the command a terminal")
	cmd.Flags().StringVar(&workdir, "workdir", "", "The directory to run the command in")
	p.sandboxFlags(cmd)
	return cmd
}

func (p *plugin) execOnTerminal(ctx context.Context, name string, command openshell.Command) (int, error) {
	sandbox, found, err := p.running(ctx, name, protocol.Exec)
	if err != nil {
		return 0, err
	}
	terminal, err := console.TakeOver(p.streams)
	if err != nil {
		return 0, err
	}
	defer terminal.Restore()
	return shell.ExecOnTerminal(ctx, sandbox, found, command, terminal)
}

func (p *plugin) execOnStreams(ctx context.Context, name string, command openshell.Command) (int, error) {
	// A program that reads stderr gets the command's bytes and no others.
	notify := console.Lines(io.Discard, "")
	if console.IsTerminal(p.streams.Err) {
		notify = p.say()
	}
	sandbox, err := p.follow(ctx, name, protocol.Exec)
	if err != nil {
		return 0, err
	}
	// Scripts run many commands, and asking first would add a request to each.
	if found := sandbox.Presumed(); found != nil {
		if code, err := shell.Exec(ctx, sandbox, found, command, notify); !connect.NotEntered(err) {
			return code, err
		}
	}
	found, err := sandbox.Await(ctx, sandbox.Awake, p.timeout, p.say())
	if err != nil {
		return 0, err
	}
	return shell.Exec(ctx, sandbox, found, command, notify)
}
