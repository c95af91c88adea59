package main

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

// besideHungGateways times one Gateway's new Sandboxes twice: in calm, and while 20 others have work and answer no call.
func (b *bench) besideHungGateways(ctx context.Context) error {
	const gateways, each, batch = 20, 20, 200
	var calm, troubled rounds
	return b.withOperator(ctx, batch, new(rounds), func(o *operator) error {
		grow := func(what string, times *rounds) error {
			from := o.size
			o.size += batch
			return timed(what, times, func() error {
				return o.applyFrom(ctx, from, o.size, func(name string) error { return o.client.Create(ctx, newSandbox(name)) })
			})
		}
		if err := grow("calm", &calm); err != nil {
			return err
		}
		var hanging errgroup.Group
		for i := range gateways {
			sim, err := simulator.Start(simulator.Options{})
			if err != nil {
				return err
			}
			defer sim.Close()
			hanging.Go(func() error { return o.addHungGateway(ctx, sim, fmt.Sprint("hung-", i), each) })
		}
		if err := hanging.Wait(); err != nil {
			return err
		}
		if err := grow("beside hung gateways", &troubled); err != nil {
			return err
		}
		ratio := troubled.median().Seconds() / calm.median().Seconds()
		b.report(ratio <= 2, fmt.Sprint(batch, " to Ready beside ", gateways, " hung gateways"), "at most 2 times", "%.1f s, %.2f times the calm %.1f s", troubled.median().Seconds(), ratio, calm.median().Seconds())
		return nil
	})
}

// addHungGateway lets the gateway go on answering pings, so that only a call's own timeout frees a worker.
func (c *cluster) addHungGateway(ctx context.Context, sim *simulator.Simulator, name string, sandboxes int) error {
	gateway := &v1alpha1.Gateway{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: v1alpha1.GatewaySpec{External: &v1alpha1.ExternalGateway{Endpoint: sim.Endpoint()}}}
	err := c.addGateway(ctx, gateway)
	sim.Block("GetSandbox")
	sim.Block("CreateSandbox")
	for i := 0; i < sandboxes && err == nil; i++ {
		sandbox := newSandbox(fmt.Sprint(name, "-", i))
		sandbox.Spec.GatewayRef.Name = name
		err = c.client.Create(ctx, sandbox)
	}
	return err
}
