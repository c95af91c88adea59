package ownership

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/refs"
)

// +kubebuilder:rbac:groups="",resources=namespaces,resourceNames=kube-system,verbs=get,roleName=openshell-operator-cluster
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=create,namespace=openshell-operator-system

// The ConfigMap beside the operator that holds the cluster's id, so that a backup carries it.
const (
	ClusterConfigMap = "openshell-operator-cluster"
	ClusterIDKey     = "id"
	// ClusterHomeKey holds the UID of kube-system in the one cluster that may use the id. Without it, any may.
	ClusterHomeKey = "home"
)

// Cluster finds the id that marks remote objects as this cluster's.
type Cluster struct {
	Client    client.Client
	Live      client.Reader
	Refs      *refs.Reader
	Namespace string

	mu   sync.Mutex
	last string
	// system is the UID of kube-system, once it has been read.
	system string
}

// ID returns the cluster's id. It follows the ConfigMap, which a restore may bring late, and puts it back if it goes.
func (c *Cluster) ID(ctx context.Context) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := types.NamespacedName{Namespace: c.Namespace, Name: ClusterConfigMap}
	record, err := c.Refs.ConfigMap(ctx, key)
	if apierrors.IsNotFound(err) {
		record = &corev1.ConfigMap{}
		if err = c.Live.Get(ctx, key, record); apierrors.IsNotFound(err) {
			record, err = c.create(ctx)
		}
	}
	if err != nil {
		return "", fmt.Errorf("reading the cluster id from ConfigMap %s: %w", key, err)
	}
	id := strings.TrimSpace(record.Data[ClusterIDKey])
	if id == "" || len(validation.IsValidLabelValue(id)) > 0 {
		return "", fmt.Errorf("key %q of ConfigMap %s must hold a label value; restore it, or delete the ConfigMap", ClusterIDKey, key)
	}
	if err := c.checkHome(ctx, strings.TrimSpace(record.Data[ClusterHomeKey])); err != nil {
		return "", err
	}
	c.last = id
	return id, nil
}

// checkHome holds a cluster that was restored from another's backup. Only a person knows whether the other still
// runs, and if it does, both would change and delete the same sandboxes.
func (c *Cluster) checkHome(ctx context.Context, home string) error {
	if home == "" {
		return nil
	}
	here, err := c.systemUID(ctx)
	if err != nil || here == home {
		return err
	}
	return loop.Stalled(v1alpha1.ReasonClusterIDCopied, "this cluster's id was restored from another cluster, so nothing is changed. "+
		`If that cluster is gone for good, take over its sandboxes: kubectl -n %[1]s patch configmap %[2]s -p '{"data":{%[3]q:%[4]q}}'. `+
		"If it still runs, leave them to it: kubectl -n %[1]s delete configmap %[2]s", c.Namespace, ClusterConfigMap, ClusterHomeKey, here)
}

func (c *Cluster) systemUID(ctx context.Context) (string, error) {
	if c.system == "" {
		var system corev1.Namespace
		if err := c.Live.Get(ctx, types.NamespacedName{Name: metav1.NamespaceSystem}, &system); err != nil {
			return "", fmt.Errorf("reading namespace %s: %w", metav1.NamespaceSystem, err)
		}
		c.system = string(system.UID)
	}
	return c.system, nil
}

// OnNewID wakes every resource of list's kind when the ConfigMap changes.
func (c *Cluster) OnNewID(list client.ObjectList) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []reconcile.Request {
		if changed.GetNamespace() != c.Namespace || changed.GetName() != ClusterConfigMap {
			return nil
		}
		return refs.All(ctx, c.Client, list)
	})
}

// create starts from the UID of kube-system, so that a reinstall finds the same id.
func (c *Cluster) create(ctx context.Context) (*corev1.ConfigMap, error) {
	here, err := c.systemUID(ctx)
	if err != nil {
		return nil, err
	}
	record := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: ClusterConfigMap, Labels: ManagedBy()},
		Data:       map[string]string{ClusterIDKey: cmp.Or(c.last, here), ClusterHomeKey: here},
	}
	err = c.Client.Create(ctx, record)
	// An operator that runs outside the cluster has no namespace yet, and has its user's rights.
	if apierrors.IsNotFound(err) {
		if err = c.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.Namespace}}); err == nil {
			err = c.Client.Create(ctx, record)
		}
	}
	return record, err
}
