// Package dialect says what each generation of the wire must provide, and holds the conversions that they share.
package dialect

import (
	"context"
	"fmt"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
)

// PageSize keeps a page of the largest sandboxes within one message.
const PageSize = 200

// ErrAbsent stands for a delete that answered OK, but had nothing to delete.
var ErrAbsent = fmt.Errorf("%w: there was nothing to delete", openshell.ErrNotFound)

// Calls are one generation's calls for one workspace. They only translate: checks and proofs are the caller's.
// When a stream has ended before its first message went out, they return it with io.EOF, and reading it tells why.
type Calls interface {
	openshell.Workspaces
	openshell.Sandboxes
	openshell.Policies
	openshell.Providers
	openshell.Profiles
	openshell.Services
	openshell.Inference

	// Run starts a command whose whole input is known.
	Run(ctx context.Context, ref openshell.Ref, command openshell.Command, stdin []byte) (Output, error)
	// Interact starts a command whose input follows.
	Interact(ctx context.Context, ref openshell.Ref, command openshell.Command) (Interaction, error)

	CreateTunnelToken(ctx context.Context, ref openshell.Ref) (string, error)
	RevokeTunnelToken(ctx context.Context, token string) error
	// OpenTunnel leads to the SSH server if target is nil.
	OpenTunnel(ctx context.Context, ref openshell.Ref, target *commonpb.TcpRelayTarget, token string) (Frames, error)
}

// Output is what a command writes, and then its exit code.
type Output interface {
	Recv() (*commonpb.ExecSandboxEvent, error)
}

// Interaction is a running command. Only Recv may be called beside another method.
type Interaction interface {
	Output
	Input(data []byte) error
	EndInput() error
	Resize(size *commonpb.ExecSandboxWindowResize) error
}

// Frames carries the bytes of one TCP connection.
type Frames interface {
	Receive() ([]byte, error)
	Transmit(data []byte) error
	CloseSend() error
}
