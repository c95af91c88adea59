package tunnel

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"net/url"
	"time"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/plugin/connect"
)

const (
	// Gateways get ports below every common range of ephemeral ones.
	firstGatewayPort, gatewayPorts = 20000, 10000
	dialTimeout                    = 15 * time.Second
)

// GatewayPort is the local port of a Gateway of a cluster. It is derived, so that setup and forward agree on it
// without any record.
func GatewayPort(server string, gateway *v1alpha1.Gateway) uint16 {
	sum := sha256.Sum256([]byte(server + " " + gateway.Namespace + "/" + gateway.Name))
	return uint16(firstGatewayPort + binary.BigEndian.Uint32(sum[:])%gatewayPorts)
}

// ToGateway opens TCP connections to a gateway's endpoint. TLS and the login stay the caller's own.
func ToGateway(router connect.Router, endpoint *url.URL) Opener {
	return func(ctx context.Context) (io.ReadWriteCloser, error) {
		ctx, cancel := context.WithTimeout(ctx, dialTimeout)
		defer cancel()
		return router.Dial(ctx, connect.Address(endpoint))
	}
}
