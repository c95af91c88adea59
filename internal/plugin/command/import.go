package command

import (
	"github.com/spf13/cobra"

	"github.com/openshell-operator/openshell-operator/internal/plugin/adopt"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

func (p *plugin) importSandboxes() *cobra.Command {
	importer := adopt.Importer{Say: console.Lines(p.streams.Err, "")}
	var output string
	cmd := &cobra.Command{
		Use:     "import GATEWAY [SANDBOX...]",
		GroupID: groupManage,
		Short:   "Print manifests that adopt a gateway's unmanaged sandboxes",
		Long: `Print a Sandbox for each sandbox on the gateway that no resource stands for, with its policy and
services, and with deletionPolicy Retain. Applying them changes nothing on the gateway.

Commands and environment values may hold secrets, so they are left out.`,
		Example: `  kubectl openshell import main > sandboxes.yaml
  kubectl openshell import main my-assistant | kubectl apply -f -`,
		Args:              arguments(1, -1),
		ValidArgsFunction: p.completeName(kindGateway),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := oneOf(cmd, output, "yaml", "json"); err != nil {
				return err
			}
			if importer.Router, importer.Gateway, err = p.gateway(cmd.Context(), args[0]); err != nil {
				return err
			}
			importer.Only = args[1:]
			manifests, err := importer.Manifests(cmd.Context())
			if err != nil {
				return err
			}
			if len(manifests) == 0 {
				importer.Say("Gateway %q has no sandbox to import in workspace %q.", importer.Gateway.Name, importer.Gateway.Spec.Workspace)
			}
			if output == "json" {
				return adopt.WriteJSON(p.streams.Out, manifests)
			}
			return adopt.WriteYAML(p.streams.Out, manifests)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "yaml", "yaml or json")
	completeFlag(cmd, "output", "yaml", "json")
	operatorNamespaceFlag(cmd, &importer.OperatorNamespace)
	p.gatewayFlags(cmd)
	return cmd
}
