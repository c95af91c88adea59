package command

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
	"github.com/openshell-operator/openshell-operator/internal/plugin/connect"
	"github.com/openshell-operator/openshell-operator/internal/plugin/tunnel"
)

func (p *plugin) forward() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "forward (NAME [LOCAL:]PORT|SERVICE... | gateway/NAME [LOCAL])",
		GroupID: groupUse,
		Short:   "Forward loopback ports to a sandbox, or to a gateway",
		Long: `Listen on 127.0.0.1, and carry each connection to a port in a sandbox. It outlives a restart of the gateway.
A name from spec.services stands for its port, and prints a URL for a browser.

With gateway/NAME it leads to the gateway itself, on the port that setup gave the openshell CLI.`,
		Example: `  kubectl openshell forward dev dashboard
  kubectl openshell forward dev 8080:3000 :9229
  kubectl openshell forward gateway/main`,
		Args:              arguments(1, -1),
		ValidArgsFunction: p.completeName(kindSandbox, kindGateway),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch k, name, err := parseName(kindSandbox, args[0]); {
			case err != nil:
				return err
			case k == kindSandbox && len(args) > 1:
				return p.forwardSandbox(cmd.Context(), name, args[1:])
			case k == kindGateway && len(args) <= 2:
				return p.forwardGateway(cmd.Context(), name, args[1:])
			default:
				return usageError(cmd, "expected: %s", cmd.UseLine())
			}
		},
	}
	p.sandboxFlags(cmd)
	return cmd
}

func (p *plugin) forwardSandbox(ctx context.Context, name string, args []string) (err error) {
	pairs := make([]tunnel.Ports, len(args))
	for i, arg := range args {
		if pairs[i], err = tunnel.ParsePorts(arg); err != nil {
			return err
		}
	}
	sandbox, found, err := p.running(ctx, name, protocol.PortForward)
	if err != nil {
		return err
	}
	resource, _, _ := sandbox.Resource()
	say := p.say()
	group, ctx := errgroup.WithContext(ctx)
	for _, ports := range pairs {
		listener, err := ports.Listen(resource)
		if err != nil {
			return err
		}
		if fmt.Fprintf(p.streams.Out, "Forwarding from %s -> %d\n", listener.Addr(), ports.Remote); ports.Service != "" {
			fmt.Fprintf(p.streams.Out, "Open %s at http://%s/\n", ports.Service, listener.Addr())
		}
		group.Go(func() error { return tunnel.Serve(ctx, listener, tunnel.ToSandbox(sandbox, ports.Remote), say) })
	}
	go sandbox.Notices(ctx, say)
	group.Go(func() error { return tunnel.Supervise(ctx, sandbox, found, say) })
	return group.Wait()
}

func (p *plugin) forwardGateway(ctx context.Context, name string, local []string) error {
	router, gateway, err := p.gateway(ctx, name)
	if err != nil {
		return err
	}
	endpoint, err := connect.Endpoint(gateway)
	if err != nil {
		return err
	}
	port := uint64(tunnel.GatewayPort(router.Cluster.Config.Host, gateway))
	if len(local) > 0 {
		if port, err = strconv.ParseUint(local[0], 10, 16); err != nil {
			return fmt.Errorf("%q is not a port; write a number up to 65535, or 0 for any free one", local[0])
		}
	}
	listener, err := tunnel.Listen(uint16(port))
	if err != nil {
		return err
	}
	fmt.Fprintf(p.streams.Out, "Forwarding from %s -> gateway/%s\n", listener.Addr(), name)
	return tunnel.Serve(ctx, listener, tunnel.ToGateway(router, endpoint), p.say())
}
