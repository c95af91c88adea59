package refs

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// The cache's indexes. Each maps a resource to the names, in its own namespace, of what it refers to.
const (
	ByGateway   = "gateway"
	BySecret    = "secret"
	ByConfigMap = "configMap"
)

// Index adds an index of one kind to the cache. Its keys hold the namespace, because a list that names one fails
// when the cache is limited to others.
func Index[T client.Object](ctx context.Context, indexer client.FieldIndexer, kind T, index string, names func(T) []string) error {
	return indexer.IndexField(ctx, kind, index, func(object client.Object) (targets []string) {
		for _, name := range names(object.(T)) {
			targets = append(targets, types.NamespacedName{Namespace: object.GetNamespace(), Name: name}.String())
		}
		return targets
	})
}

// List finds the resources that refer to target. They are the cache's own copies: do not change them.
func List(ctx context.Context, cache client.Reader, into client.ObjectList, index string, target types.NamespacedName) error {
	return cache.List(ctx, into, client.MatchingFields{index: target.String()}, client.UnsafeDisableDeepCopy)
}

// Requests returns a request for each resource of list's kind that refers to target.
func Requests(ctx context.Context, cache client.Reader, list client.ObjectList, index string, target types.NamespacedName) []reconcile.Request {
	return All(ctx, cache, list, client.MatchingFields{index: target.String()})
}

// All returns a request for each resource of list's kind that the options select.
func All(ctx context.Context, cache client.Reader, list client.ObjectList, options ...client.ListOption) []reconcile.Request {
	var requests []reconcile.Request
	list = list.DeepCopyObject().(client.ObjectList)
	err := cache.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(item.(client.Object))})
			return nil
		})
	}
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Cannot list the resources to wake")
	}
	return requests
}

// Referrers wakes the resources of list's kind that refer to the object that changed.
func Referrers(cache client.Reader, list client.ObjectList, index string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []reconcile.Request {
		return Requests(ctx, cache, list, index, client.ObjectKeyFromObject(changed))
	})
}
