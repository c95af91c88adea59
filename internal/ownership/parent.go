package ownership

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
)

// GatewayOf returns the Gateway that a child refers to, or nil if there is none. One that we have released counts as
// none, though another finalizer may keep it: nothing connects to it any more, and the collector may be waiting for
// this very child.
func GatewayOf(ctx context.Context, reader client.Reader, child Child) (*v1alpha1.Gateway, error) {
	gateway := &v1alpha1.Gateway{}
	err := reader.Get(ctx, types.NamespacedName{Namespace: child.GetNamespace(), Name: child.GatewayName()}, gateway)
	if apierrors.IsNotFound(err) || err == nil && loop.Released(gateway) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the Gateway: %w", err)
	}
	return gateway, nil
}

// GatewayForDeletion is GatewayOf for a child that is being deleted. The collector can get to the child before the
// cache shows that its Gateway is going, and with it a Retain.
func GatewayForDeletion(ctx context.Context, cache, live client.Reader, child Child) (*v1alpha1.Gateway, error) {
	if gateway, err := GatewayOf(ctx, cache, child); err != nil || gateway != nil && gateway.DeletionTimestamp != nil {
		return gateway, err
	}
	return GatewayOf(ctx, live, child)
}

// AwaitGateway adds the way out to the reason why a deletion cannot reach its gateway.
func AwaitGateway(shortName string, resource metav1.Object, cause error) error {
	return loop.Reword(cause, "deletion waits for the gateway. To finish without it, and leave the remote side behind: "+AbandonCommand(shortName, resource)+". Cause: ", "")
}
