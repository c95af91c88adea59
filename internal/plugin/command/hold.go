package command

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
)

func (p *plugin) hold() *cobra.Command {
	var length time.Duration
	cmd := &cobra.Command{
		Use:               "hold NAME --for DURATION",
		GroupID:           groupManage,
		Short:             "Keep a sandbox from being stopped as idle",
		Long:              "Wake a sandbox if it is idle, and keep it awake for some time. It replaces an earlier hold, so --for 0 ends one.",
		Example:           "  kubectl openshell hold dev --for 8h",
		Args:              arguments(1, 1),
		ValidArgsFunction: p.completeName(kindSandbox),
		RunE: func(cmd *cobra.Command, args []string) error {
			if length < 0 || !cmd.Flag("for").Changed {
				return usageError(cmd, "say for how long, such as --for 8h")
			}
			sandbox, err := p.follow(cmd.Context(), args[0], protocol.Exec)
			if err != nil {
				return err
			}
			until, outcome := time.Unix(0, 0), "is no longer held"
			if length > 0 {
				until = time.Now().Add(length)
				outcome = "stays awake until " + until.UTC().Format(time.RFC3339)
			}
			if err := sandbox.KeepAwake(cmd.Context(), until); err != nil {
				return err
			}
			_, err = fmt.Fprintf(p.streams.Out, "sandbox/%s %s\n", sandbox.Name, outcome)
			return err
		},
	}
	cmd.Flags().DurationVar(&length, "for", 0, "How long to keep it awake, such as 8h")
	p.gatewayFlags(cmd)
	return cmd
}
