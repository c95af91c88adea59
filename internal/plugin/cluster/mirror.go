package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// Mirror is a live copy of some resources. It rides out an API server that is away for a while.
type Mirror[T client.Object] struct {
	mu      sync.Mutex
	objects map[types.UID]T
	// deleted holds the final state of the one that went last.
	deleted map[types.UID]T
	changed chan struct{}
}

// Gateways mirrors the Gateways that match, until ctx ends. An empty namespace means all.
func (c *Cluster) Gateways(ctx context.Context, namespace string, match fields.Set) (*Mirror[*v1alpha1.Gateway], error) {
	return mirror(ctx, c, &v1alpha1.Gateway{}, &v1alpha1.GatewayList{}, namespace, match)
}

// Sandboxes is like Gateways.
func (c *Cluster) Sandboxes(ctx context.Context, namespace string, match fields.Set) (*Mirror[*v1alpha1.Sandbox], error) {
	return mirror(ctx, c, &v1alpha1.Sandbox{}, &v1alpha1.SandboxList{}, namespace, match)
}

// Named matches one resource.
func Named(name string) fields.Set { return fields.Set{"metadata.name": name} }

// OfGateway matches a Gateway's Sandboxes.
func OfGateway(name string) fields.Set { return fields.Set{"spec.gatewayRef.name": name} }

func mirror[T client.Object](ctx context.Context, c *Cluster, kind T, empty client.ObjectList, namespace string, match fields.Set) (*Mirror[T], error) {
	newList := func() client.ObjectList { return empty.DeepCopyObject().(client.ObjectList) }
	options := func(raw *metav1.ListOptions) *client.ListOptions {
		return &client.ListOptions{Namespace: namespace, FieldSelector: match.AsSelector(), Raw: raw}
	}
	// An informer retries for ever, so the first list is made here, where a missing right can be reported.
	first := newList()
	if err := c.ReadAll(ctx, namespace, first, options(nil)); err != nil {
		return nil, err
	}
	m := &Mirror[T]{objects: map[types.UID]T{}, changed: make(chan struct{})}
	if err := meta.EachListItem(first, func(item runtime.Object) error { m.record(item.(T), false); return nil }); err != nil {
		return nil, err
	}

	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: kind,
		ListerWatcher: plainLists{&cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, raw metav1.ListOptions) (runtime.Object, error) {
				list := first
				if first = nil; list != nil {
					return list, nil
				}
				list = newList()
				return list, c.List(ctx, list, options(&raw))
			},
			WatchFuncWithContext: func(ctx context.Context, raw metav1.ListOptions) (watch.Interface, error) {
				return c.Watch(ctx, newList(), options(&raw))
			},
		}},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc: func(added any) { m.record(added.(T), false) },
			UpdateFunc: func(before, after any) {
				if before.(T).GetUID() != after.(T).GetUID() {
					m.record(before.(T), true)
				}
				m.record(after.(T), false)
			},
			DeleteFunc: func(deleted any) {
				if missed, ok := deleted.(cache.DeletedFinalStateUnknown); ok {
					deleted = missed.Obj
				}
				m.record(deleted.(T), true)
			},
		},
	})
	go informer.RunWithContext(ctx)
	return m, nil
}

// plainLists makes the informer start from the list that was already made, so that it misses no deletion since.
type plainLists struct{ *cache.ListWatch }

func (plainLists) IsWatchListSemanticsUnSupported() bool { return true }

func (m *Mirror[T]) record(object T, deleted bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if uid := object.GetUID(); deleted {
		delete(m.objects, uid)
		m.deleted = map[types.UID]T{uid: object}
	} else {
		m.objects[uid] = object
	}
	close(m.changed)
	m.changed = make(chan struct{})
}

// Snapshot returns the resources in name order, and a channel that closes when they change. They are read-only.
func (m *Mirror[T]) Snapshot() ([]T, <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.SortedFunc(maps.Values(m.objects), func(a, b T) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	}), m.changed
}

// Latest returns the present state of a resource that was read earlier, or the last known one if it is gone.
func (m *Mirror[T]) Latest(earlier T) (latest T, gone bool, changed <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if latest, ok := m.objects[earlier.GetUID()]; ok {
		return latest, false, m.changed
	}
	if final, ok := m.deleted[earlier.GetUID()]; ok {
		return final, true, m.changed
	}
	return earlier, true, m.changed
}
