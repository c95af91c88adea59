package command

import (
	"github.com/spf13/cobra"

	"github.com/openshell-operator/openshell-operator/internal/plugin/logs"
)

func (p *plugin) logs() *cobra.Command {
	var options logs.Options
	var output string
	cmd := &cobra.Command{
		Use:               "logs NAME",
		GroupID:           groupUse,
		Short:             "Print a sandbox's log",
		Long:              "Print what the gateway holds of a sandbox's log: policy decisions, relays and its own remarks.",
		Example:           "  kubectl openshell logs dev --tail 20 -f",
		Args:              arguments(1, 1),
		ValidArgsFunction: p.completeName(kindSandbox),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := oneOf(cmd, output, "json"); err != nil {
				return err
			}
			options.JSON = output == "json"
			sandbox, err := p.follow(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			found, err := sandbox.Await(cmd.Context(), sandbox.Existing, p.patience, p.say())
			if err != nil {
				return err
			}
			return logs.Print(cmd.Context(), sandbox, found, options, p.streams.Out, p.say())
		},
	}
	cmd.Flags().BoolVarP(&options.Follow, "follow", "f", false, "Go on printing new lines, also after a restart of the gateway")
	cmd.Flags().IntVar(&options.Tail, "tail", -1, "How many earlier lines to print; -1 is all")
	cmd.Flags().DurationVar(&options.Since, "since", 0, "Leave out lines that are older than this, such as 5m")
	cmd.Flags().StringVarP(&output, "output", "o", "", "json prints one object per line")
	completeFlag(cmd, "output", "json")
	p.sandboxFlags(cmd)
	return cmd
}
