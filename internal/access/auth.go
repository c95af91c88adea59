package access

import (
	"context"
	"errors"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/authenticator"
	"k8s.io/apiserver/pkg/authentication/request/headerrequest"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/openshell-operator/openshell-operator/internal/access/protocol"
)

// frontProxyLogin believes the user in a request's headers only if the API server's front-proxy certificate came with it.
// There is no other way to log in, so every request has been through the API server's audit.
func frontProxyLogin(ctx context.Context, config *rest.Config) (authenticator.Request, error) {
	const configMap = "extension-apiserver-authentication"
	clients, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	ca, err := dynamiccertificates.NewDynamicCAFromConfigMapController("front-proxy", metav1.NamespaceSystem, configMap, "requestheader-client-ca-file", clients)
	if err != nil {
		return nil, err
	}
	headers := headerrequest.NewRequestHeaderAuthRequestController(configMap, metav1.NamespaceSystem, clients, "requestheader-username-headers",
		"requestheader-uid-headers", "requestheader-group-headers", "requestheader-extra-headers-prefix", "requestheader-allowed-names")
	if err := headers.RunOnce(ctx); err != nil {
		return nil, err
	}
	if len(headers.UsernameHeaders()) == 0 {
		return nil, errors.New("the API server runs without --requestheader-username-headers, so it cannot serve aggregated APIs")
	}
	go ca.Run(ctx, 1)
	go headers.Run(ctx, 1)
	type names = headerrequest.StringSliceProviderFunc
	return headerrequest.NewDynamicVerifyOptionsSecure(ca.VerifyOptions, names(headers.AllowedClientNames),
		names(headers.UsernameHeaders), names(headers.UIDHeaders), names(headers.GroupHeaders), names(headers.ExtraHeaderPrefixes)), nil
}

// authorize asks again what the API server has asked, because a WebSocket arrives there as a get.
func (h *handler) authorize(ctx context.Context, who user.Info, subresource protocol.Subresource, sandbox types.NamespacedName) error {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: who.GetName(), UID: who.GetUID(), Groups: who.GetGroups(), Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: subresource.Verb(), Group: protocol.Group, Version: protocol.Version, Resource: "sandboxes", Subresource: string(subresource),
			Namespace: sandbox.Namespace, Name: sandbox.Name,
		},
	}}
	for key, values := range who.GetExtra() {
		review.Spec.Extra[key] = values
	}
	if err := h.client.Create(ctx, review); err != nil {
		return fmt.Errorf("checking your rights: %w", err)
	}
	if !review.Status.Allowed {
		return protocol.Errorf(protocol.ErrDenied, "%s", subresource.Missing(sandbox.Namespace, sandbox.Name))
	}
	return nil
}
