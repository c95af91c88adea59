// Package adopt finds the sandboxes on a gateway that no resource stands for, and writes manifests that take them over.
package adopt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/ownership"
	"github.com/openshell-operator/openshell-operator/internal/plugin/cluster"
)

// Standing is how a sandbox on a gateway relates to this cluster.
type Standing int

// The standings.
const (
	// Managed has a resource.
	Managed Standing = iota
	// HandMade was not made by an operator, and has no resource.
	HandMade
	// Orphaned was made for a resource of this cluster that is gone.
	Orphaned
	// Foreign was made by another cluster's operator.
	Foreign
	// Undecided was made by an operator, and the person's rights do not show for whom.
	Undecided
)

// Owners is what the person's rights show of who owns what.
type Owners struct {
	// Sandboxes are those of every namespace if Complete, and otherwise of the chosen one.
	Sandboxes []v1alpha1.Sandbox
	Complete  bool
	// ClusterID is empty when it may not be read.
	ClusterID string

	namespace string
}

// ListOwners reads the resources. Call it after listing a gateway's sandboxes, or one made in between looks orphaned.
func ListOwners(ctx context.Context, c *cluster.Cluster, operatorNamespace string) (Owners, error) {
	var list v1alpha1.SandboxList
	err := c.ReadAll(ctx, "", &list)
	owners := Owners{Complete: err == nil, namespace: c.Namespace}
	if apierrors.IsForbidden(err) {
		err = c.ReadAll(ctx, c.Namespace, &list)
	}
	owners.Sandboxes, owners.ClusterID = list.Items, ClusterID(ctx, c, operatorNamespace)
	return owners, err
}

// ClusterID returns the id that marks objects as this cluster's, or nothing if it cannot be read.
func ClusterID(ctx context.Context, c *cluster.Cluster, operatorNamespace string) string {
	var record corev1.ConfigMap
	if err := c.Get(ctx, types.NamespacedName{Namespace: operatorNamespace, Name: ownership.ClusterConfigMap}, &record); err != nil {
		return ""
	}
	return strings.TrimSpace(record.Data[ownership.ClusterIDKey])
}

// Sort groups one workspace's sandboxes by standing, each group in name order.
func (o Owners) Sort(remotes []openshell.Sandbox) map[Standing][]openshell.Sandbox {
	ids, owners := map[string]bool{}, map[string]bool{}
	for i := range o.Sandboxes {
		resource := &o.Sandboxes[i]
		ids[resource.Status.ID], owners[ownership.Owner(resource)+" "+ownership.SandboxName(resource)] = true, true
		if resource.Spec.Adopt != nil {
			ids[resource.Spec.Adopt.ID] = true
		}
	}
	// A sandbox that a resource here owns shows the cluster's id too.
	clusterID := o.ClusterID
	for _, remote := range remotes {
		if ids[remote.ID] && owners[remote.Labels[ownership.OwnerLabel]+" "+remote.Name] {
			clusterID = cmp.Or(clusterID, remote.Labels[ownership.ClusterLabel])
		}
	}

	groups := map[Standing][]openshell.Sandbox{}
	for _, remote := range slices.SortedFunc(slices.Values(remotes), func(a, b openshell.Sandbox) int { return cmp.Compare(a.Name, b.Name) }) {
		standing := Orphaned
		switch maker := remote.Labels[ownership.ClusterLabel]; {
		case remote.Phase == openshell.PhaseDeleting:
			continue
		case ids[remote.ID]:
			standing = Managed
		case maker == "":
			standing = HandMade
		case clusterID != "" && maker != clusterID:
			standing = Foreign
		case owners[remote.Labels[ownership.OwnerLabel]+" "+remote.Name]:
			standing = Managed
		case clusterID == "", !o.Complete && !strings.HasPrefix(remote.Annotations[ownership.ResourceAnnotation], o.namespace+"/"):
			standing = Undecided
		}
		groups[standing] = append(groups[standing], remote)
	}
	return groups
}
