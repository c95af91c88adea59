package refs

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
)

// File returns one key of a ConfigMap. If it is missing, the error names the field that refers to it.
func (r *Reader) File(ctx context.Context, namespace string, ref v1alpha1.ConfigMapKeyReference, field string) ([]byte, error) {
	configMap, err := r.ConfigMap(ctx, types.NamespacedName{Namespace: namespace, Name: ref.Name})
	if apierrors.IsNotFound(err) {
		return nil, loop.Waiting(v1alpha1.ReasonConfigMapNotFound, "ConfigMap %q does not exist; create it, or correct %s", ref.Name, field)
	} else if err != nil {
		return nil, fmt.Errorf("reading ConfigMap %q: %w", ref.Name, err)
	}
	if text, found := configMap.Data[ref.Key]; found {
		return []byte(text), nil
	}
	// kubectl puts a file here when it is not UTF-8, which the parser can explain.
	if file, found := configMap.BinaryData[ref.Key]; found {
		return file, nil
	}
	return nil, loop.Stalled(v1alpha1.ReasonConfigMapNotFound, "ConfigMap %q has no key %q; add it, or correct %s", ref.Name, ref.Key, field)
}

// FileName is how a message names a file.
func FileName(ref v1alpha1.ConfigMapKeyReference) string {
	return fmt.Sprintf("%s in ConfigMap %q", ref.Key, ref.Name)
}
