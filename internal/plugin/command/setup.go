package command

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/openshell-operator/openshell-operator/internal/plugin/cliconfig"
	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

func (p *plugin) setup() *cobra.Command {
	var name, endpoint string
	cmd := &cobra.Command{
		Use:     "setup GATEWAY",
		GroupID: groupManage,
		Short:   "Register a gateway with OpenShell's own CLI",
		Long: `Write an entry for the openshell CLI, after trying it. The active gateway stays as it is, and
another's entry is never overwritten. Run it again to refresh the credentials.

A gateway that cannot be reached from here gets a loopback port, which "forward gateway/NAME" serves.`,
		Example: `  kubectl openshell setup main
  kubectl openshell setup main --name prod --endpoint https://openshell.example.com`,
		Args:              arguments(1, 1),
		ValidArgsFunction: p.completeName(kindGateway),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var chosen *url.URL
			if endpoint != "" {
				if chosen, err = url.Parse(endpoint); err != nil || !plainEndpoint(chosen) {
					return usageError(cmd, "write --endpoint as https://host[:port] or http://host[:port]")
				}
			}
			router, gateway, err := p.gateway(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			entry, forwarded, err := cliconfig.Plan(cmd.Context(), router, gateway, chosen)
			if err != nil {
				return err
			}
			entry.Name = cmp.Or(name, entry.Name)
			directory, err := entry.Write()
			if err != nil {
				return err
			}

			say := console.Lines(p.streams.Out, "")
			say("Registered %s as %q, in %s.", entry.Endpoint, entry.Name, directory)
			if forwarded {
				say("The gateway is inside the cluster. Keep this running while you use it:")
				say("  kubectl openshell forward gateway/%s -n %s", gateway.Name, gateway.Namespace)
			}
			say("The active gateway is unchanged. Use this one with:")
			if entry.NeedsLogin() {
				say("  openshell gateway login %s", entry.Name)
			}
			if workspace := gateway.Spec.Workspace; workspace != "default" {
				say("  openshell -g %s --workspace %s sandbox list", entry.Name, workspace)
			} else {
				say("  openshell -g %s sandbox list", entry.Name)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "The entry's name; the default is NAMESPACE.GATEWAY")
	cmd.Flags().StringVar(&endpoint, "endpoint", "", "The URL at which you reach the gateway, such as that of a load balancer")
	p.gatewayFlags(cmd)
	return cmd
}

func plainEndpoint(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil && strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment == ""
}
