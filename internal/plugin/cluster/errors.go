package cluster

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// ErrNotInstalled means that the API server does not know the operator's kinds.
var ErrNotInstalled = errors.New("openshell-operator is not installed in this cluster")

// reworded keeps its cause for apierrors' predicates.
type reworded struct {
	text  string
	cause error
}

func (r *reworded) Error() string { return r.text }
func (r *reworded) Unwrap() error { return r.cause }

// Explain words the failure of a request as one line. The key may lack a name, a namespace or both.
func (c *Cluster) Explain(err error, verb string, object runtime.Object, key types.NamespacedName) error {
	if err == nil {
		return nil
	}
	gvk, _ := c.GroupVersionKindFor(object)
	gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	mapping, unknown := c.RESTMapper().RESTMapping(gvk.GroupKind(), gvk.Version)
	if unknown != nil {
		return err
	}
	what, where := mapping.Resource.GroupResource().String(), "across the cluster"
	if key.Name != "" {
		what = fmt.Sprintf("%s %q", gvk.Kind, key.Name)
	}
	if key.Namespace != "" {
		where = fmt.Sprintf("in namespace %q", key.Namespace)
	}

	reword := func(format string, args ...any) error { return &reworded{fmt.Sprintf(format, args...), err} }
	if transport, ok := errors.AsType[*url.Error](err); ok {
		return reword("cannot reach the Kubernetes API at %s: %v", c.Config.Host, transport.Err)
	}
	switch {
	case apierrors.IsNotFound(err) && apierrors.IsUnexpectedServerError(err) && gvk.Group == v1alpha1.Group:
		return fmt.Errorf("%w: it has no %s kind; check --context, or install the CRDs", ErrNotInstalled, gvk.Kind)
	case apierrors.IsNotFound(err):
		return reword("there is no %s %s", what, where)
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), " cannot "+verb+" resource "):
		return reword("you may not %s %s %s; ask for a role with %q on %s", verb, what, where, verb, mapping.Resource.GroupResource())
	case apierrors.IsUnauthorized(err):
		return reword("the Kubernetes API at %s refused your login; log in again", c.Config.Host)
	default:
		return reword("cannot %s %s %s: %v", verb, what, where, err)
	}
}
