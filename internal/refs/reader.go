// Package refs reads the Secrets and ConfigMaps that resources refer to, without caching those that none does.
package refs

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
)

// +kubebuilder:rbac:groups="",resources=secrets;configmaps,verbs=get;list;watch

// Reader watches metadata only, and fetches an object's data when its resource version has changed.
// The objects that it returns are shared: do not change them.
type Reader struct {
	cache, live client.Reader
	fetched     *lru.Cache
}

// NewReader returns a Reader on the manager's cache and its uncached reader.
func NewReader(cache, live client.Reader) *Reader {
	return &Reader{cache: cache, live: live, fetched: lru.New(2048)}
}

// Secret returns a Secret.
func (r *Reader) Secret(ctx context.Context, key types.NamespacedName) (*corev1.Secret, error) {
	return read(ctx, r, key, "Secret", &corev1.Secret{})
}

// NamedSecret returns the data of the Secret that a field of a spec names. A missing Secret is a WaitingError.
func (r *Reader) NamedSecret(ctx context.Context, key types.NamespacedName, field string) (map[string][]byte, error) {
	secret, err := r.Secret(ctx, key)
	if apierrors.IsNotFound(err) {
		return nil, loop.Waiting(v1alpha1.ReasonSecretNotFound, "Secret %q does not exist; create it, or correct %s", key.Name, field)
	}
	if err != nil {
		return nil, fmt.Errorf("reading Secret %q: %w", key.Name, err)
	}
	return secret.Data, nil
}

// ConfigMap returns a ConfigMap.
func (r *Reader) ConfigMap(ctx context.Context, key types.NamespacedName) (*corev1.ConfigMap, error) {
	return read(ctx, r, key, "ConfigMap", &corev1.ConfigMap{})
}

// Metadata returns an empty object with which to watch or get the metadata of a core kind.
func Metadata(kind string) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}}
}

func read[T client.Object](ctx context.Context, r *Reader, key types.NamespacedName, kind string, object T) (T, error) {
	metadata := Metadata(kind)
	if err := r.cache.Get(ctx, key, metadata); err != nil {
		return object, err
	}
	if kept, ok := r.fetched.Get(metadata.UID); ok && kept.(T).GetResourceVersion() == metadata.ResourceVersion {
		return kept.(T), nil
	}
	if err := r.live.Get(ctx, key, object); err != nil {
		return object, err
	}
	r.fetched.Add(object.GetUID(), object)
	return object, nil
}
