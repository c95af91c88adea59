package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
)

// byAdoptID indexes Sandboxes across namespaces, since two Gateways can stand for one gateway.
const byAdoptID = "adoptID"

func adoptIDs(object client.Object) []string {
	if id := adoptID(object.(*v1alpha1.Sandbox)); id != "" {
		return []string{id}
	}
	return nil
}

func adoptID(sandbox *v1alpha1.Sandbox) string {
	if sandbox.Spec.Adopt == nil {
		return ""
	}
	return sandbox.Spec.Adopt.ID
}

// rival names another Sandbox with a better claim. A sandbox's labels never change, so they cannot show an adoption.
func (p *pass) rival(ctx context.Context, found *openshell.Sandbox) (disproof, err error) {
	var claimants v1alpha1.SandboxList
	if err := p.Client.List(ctx, &claimants, client.MatchingFields{byAdoptID: found.ID}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing other claims: %w", err)
	}
	if owner := found.Labels[ownership.OwnerLabel]; owner != "" && owner != ownership.Owner(p.sandbox) && p.sandbox.Status.ID != found.ID {
		creator, err := p.creator(ctx, found)
		if err != nil {
			return nil, err
		}
		claimants.Items = append(claimants.Items, creator...)
	}
	for i := range claimants.Items {
		other := &claimants.Items[i]
		if key := client.ObjectKeyFromObject(other); key != p.key && ownership.SandboxName(other) == found.Name && outranks(other, p.sandbox, found) {
			return fmt.Errorf("it belongs to Sandbox %s", key), nil
		}
	}
	return nil, nil
}

// creator returns the Sandbox for which a real one was made, if it still exists. It may be in a namespace that the
// cache leaves out.
func (p *pass) creator(ctx context.Context, found *openshell.Sandbox) ([]v1alpha1.Sandbox, error) {
	namespace, name, ok := strings.Cut(found.Annotations[ownership.ResourceAnnotation], "/")
	if !ok {
		return nil, nil
	}
	var creator v1alpha1.Sandbox
	if err := p.Live.Get(ctx, types.NamespacedName{Namespace: namespace, Name: name}, &creator); err != nil || !created(&creator, found) {
		return nil, client.IgnoreNotFound(err)
	}
	return []v1alpha1.Sandbox{creator}, nil
}

// outranks puts the holder first, then the creator, then the oldest.
func outranks(a, b *v1alpha1.Sandbox, found *openshell.Sandbox) bool {
	rank := func(s *v1alpha1.Sandbox) int {
		switch {
		case s.Status.ID == found.ID:
			return 0
		case created(s, found):
			return 1
		default:
			return 2
		}
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.UID, b.UID)) < 0
}

func created(sandbox *v1alpha1.Sandbox, found *openshell.Sandbox) bool {
	return found.Labels[ownership.OwnerLabel] == ownership.Owner(sandbox)
}
