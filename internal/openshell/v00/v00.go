// Package v00 speaks to OpenShell 0.0.x, where a workspace is a string and streams address a sandbox by id.
package v00

import (
	"context"

	"google.golang.org/grpc"

	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v00pb"
)

type calls struct {
	rpc       v00pb.OpenShellClient
	inference v00pb.InferenceClient
	workspace string
}

// New returns the calls for one workspace.
func New(conn grpc.ClientConnInterface, workspace string) dialect.Calls {
	return &calls{rpc: v00pb.NewOpenShellClient(conn), inference: v00pb.NewInferenceClient(conn), workspace: workspace}
}

func (c *calls) WorkspaceID(ctx context.Context) (string, error) {
	reply, err := c.rpc.GetWorkspace(ctx, &commonpb.GetWorkspaceRequest{Name: c.workspace})
	return reply.GetWorkspace().GetMetadata().GetId(), err
}

func (c *calls) CreateWorkspace(ctx context.Context) (string, error) {
	reply, err := c.rpc.CreateWorkspace(ctx, &commonpb.CreateWorkspaceRequest{Name: c.workspace})
	return reply.GetWorkspace().GetMetadata().GetId(), err
}

// pages reads until a short page. A delete between two pages can hide an item, so a list never proves absence.
func pages[Item any](fetch func(offset uint32) ([]Item, error)) ([]Item, error) {
	var all []Item
	for {
		page, err := fetch(uint32(len(all)))
		if err != nil {
			return nil, err
		}
		if all = append(all, page...); len(page) < dialect.PageSize {
			return all, nil
		}
	}
}

func deleted(done bool, err error) error {
	if err == nil && !done {
		return dialect.ErrAbsent
	}
	return err
}
