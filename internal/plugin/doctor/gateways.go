package doctor

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/connection"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/plugin/adopt"
	"github.com/openshell-operator/openshell-operator/internal/plugin/cluster"
	"github.com/openshell-operator/openshell-operator/internal/plugin/connect"
)

const (
	visitTimeout   = 20 * time.Second
	visitorsAtOnce = 8
)

// visit is what a gateway itself said.
type visit struct {
	version   openshell.Version
	sandboxes []openshell.Sandbox
	err       error
}

// gateways visits each gateway that the operator calls Ready. For the others, their conditions say it all.
func (d Doctor) gateways(ctx context.Context, found *findings, gateways []v1alpha1.Gateway) {
	visits := make([]*visit, len(gateways))
	var visitors errgroup.Group
	visitors.SetLimit(visitorsAtOnce)
	for i := range gateways {
		if cluster.Holds(&gateways[i], v1alpha1.ConditionReady) != nil {
			visitors.Go(func() error { visits[i] = d.visit(ctx, &gateways[i]); return nil })
		}
	}
	_ = visitors.Wait() // each visit holds its own error

	owners, err := adopt.ListOwners(ctx, d.Router.Cluster, d.OperatorNamespace)
	if err != nil {
		found.unread("sandboxes", err)
		return
	}
	for i, v := range visits {
		gateway := &gateways[i]
		switch subject := subjectOf("gateway", gateway); {
		case v == nil:
		case connect.LacksRight(v.err):
			found.add(Skipped, subject, "", "it is Ready, but was not tried from here: %v", v.err)
		case v.err != nil:
			fix := "check your network's way to " + gateway.Status.Endpoint + ", and that the operator is running"
			if blocker, _ := loop.BlockerOf(connection.Explain(v.err)); blocker.Stalled {
				fix = "check the credentials in Secret " + gateway.Status.ClientSecretName
			}
			found.add(Problem, subject, fix, "its status says Ready, but from here: %v", v.err)
		default:
			found.add(OK, subject, "", "OpenShell %s answers at %s", v.version, gateway.Status.Endpoint)
			strays(found, gateway, owners.Sort(v.sandboxes))
		}
	}
}

func (d Doctor) visit(ctx context.Context, gateway *v1alpha1.Gateway) *visit {
	ctx, cancel := context.WithTimeout(ctx, visitTimeout)
	defer cancel()
	client, err := d.Router.Open(ctx, gateway)
	if err != nil {
		return &visit{err: err}
	}
	defer client.Close()
	v := &visit{version: client.Version(), err: connect.Identify(ctx, client, gateway)}
	if v.err == nil {
		v.sandboxes, v.err = client.ListSandboxes(ctx)
	}
	return v
}

func strays(found *findings, gateway *v1alpha1.Gateway, groups map[adopt.Standing][]openshell.Sandbox) {
	subject := subjectOf("gateway", gateway)
	for _, orphan := range groups[adopt.Orphaned] {
		found.add(Warning, subject,
			fmt.Sprintf("take it back with: kubectl openshell import %s %s -n %s | kubectl apply -f -; to be rid of it, then set its deletionPolicy to Delete and delete it",
				gateway.Name, orphan.Name, gateway.Namespace),
			"sandbox %q is still there, but its resource %s is gone", orphan.Name, orphan.Annotations[ownership.ResourceAnnotation])
	}
	if n := len(groups[adopt.Undecided]); n > 0 {
		found.add(Skipped, subject, "", "your rights do not show whether the resources of %s still exist", loop.Count(n, "sandbox", "sandboxes"))
	}
	if n := len(groups[adopt.HandMade]); n > 0 {
		found.add(OK, subject, "", "it also has %s made by hand; see: %s", loop.Count(n, "sandbox", "sandboxes"), cluster.Command("import", gateway))
	}
}
