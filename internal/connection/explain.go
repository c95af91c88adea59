package connection

import (
	"errors"
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/loop"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

var explanations = []struct {
	err         error
	reason, fix string
}{
	{ErrInvalidSecret, v1alpha1.ReasonSecretInvalid, "correct the Gateway's credentials Secret"},
	{openshell.ErrUntrusted, v1alpha1.ReasonCertificateUntrusted, "put the gateway's CA in ca.crt of the credentials Secret, and use a host that its certificate names"},
	{openshell.ErrCertificateExpired, v1alpha1.ReasonCertificateExpired, "renew the certificate"},
	{openshell.ErrUnauthenticated, v1alpha1.ReasonLoginRefused, "check the login in the Gateway's credentials Secret"},
	{openshell.ErrForbidden, v1alpha1.ReasonPermissionDenied, "give the operator's login the admin role in the workspace"},
	{openshell.ErrUnsupportedVersion, v1alpha1.ReasonUnsupportedVersion, "change the gateway's release"},
	{openshell.ErrInvalid, v1alpha1.ReasonRejected, "correct the spec"},
}

// retryInterval is the pause after a call that did not get through.
const retryInterval = 2 * time.Second

// Explain turns an error from a gateway into the WaitingError or StalledError that it stands for. Others pass through.
func Explain(err error) error {
	if err == nil || loop.IsBlocked(err) {
		return err
	}
	if unsupported, ok := errors.AsType[*openshell.UnsupportedError](err); ok {
		return loop.Stalled(v1alpha1.ReasonUnsupported, "%v", unsupported)
	}
	for _, known := range explanations {
		if errors.Is(err, known.err) {
			return loop.Stalled(known.reason, "%v; %s", err, known.fix)
		}
	}
	if errors.Is(err, openshell.ErrPrecondition) {
		return loop.Stalled(v1alpha1.ReasonRejected, "%v", err)
	}
	if errors.Is(err, openshell.ErrUnreachable) {
		return loop.Polling(retryInterval, v1alpha1.ReasonGatewayUnreachable, "%v", err)
	}
	return err
}
