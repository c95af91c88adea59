package interactive

import (
	"context"
	"io"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// ServeSSH joins two streams to the sandbox's SSH server. A gateway has no notices to give.
func (c Client) ServeSSH(ctx context.Context, ref openshell.Ref, in io.Reader, out, _ io.Writer) error {
	tunnel, err := c.SSH(ctx, ref)
	if err != nil {
		return err
	}
	return Pipe(tunnel, in, out)
}

// Pipe carries bytes both ways, until the far side ends.
func Pipe(tunnel openshell.Tunnel, in io.Reader, out io.Writer) error {
	defer tunnel.Close()
	go func() {
		_, _ = io.Copy(tunnel, in) // the other direction meets the same failure
		_ = tunnel.CloseWrite()
	}()
	_, err := io.Copy(out, tunnel)
	return err
}
