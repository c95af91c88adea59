// Package v01 speaks to OpenShell 0.1.x, where a workspace is a selector and streams address a sandbox by name.
package v01

import (
	"context"
	"fmt"

	"google.golang.org/grpc"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/internal/openshell/dialect"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/commonpb"
	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

type calls struct {
	rpc       v01pb.OpenShellClient
	workspace string
	scope     *v01pb.WorkspaceSelector
}

// New returns the calls for one workspace.
func New(conn grpc.ClientConnInterface, workspace string) dialect.Calls {
	scope := &v01pb.WorkspaceSelector{Selection: &v01pb.WorkspaceSelector_Workspace{Workspace: workspace}}
	return &calls{rpc: v01pb.NewOpenShellClient(conn), workspace: workspace, scope: scope}
}

func (c *calls) WorkspaceID(ctx context.Context) (string, error) {
	reply, err := c.rpc.GetWorkspace(ctx, &commonpb.GetWorkspaceRequest{Name: c.workspace})
	return reply.GetWorkspace().GetMetadata().GetId(), err
}

func (c *calls) CreateWorkspace(ctx context.Context) (string, error) {
	reply, err := c.rpc.CreateWorkspace(ctx, &commonpb.CreateWorkspaceRequest{Name: c.workspace})
	return reply.GetWorkspace().GetMetadata().GetId(), err
}

func pages[Item any](fetch func(token string) ([]Item, string, error)) ([]Item, error) {
	var all []Item
	for token := ""; ; {
		page, next, err := fetch(token)
		if err != nil {
			return nil, err
		}
		if all, token = append(all, page...), next; token == "" {
			return all, nil
		}
	}
}

func deleted(outcome v01pb.DeletionOutcome, err error) error {
	switch {
	case err != nil:
		return err
	case outcome == v01pb.DeletionOutcome_DELETION_OUTCOME_ALREADY_ABSENT:
		return dialect.ErrAbsent
	case outcome == v01pb.DeletionOutcome_DELETION_OUTCOME_UNSPECIFIED:
		return fmt.Errorf("%w: it did not say what became of the delete", openshell.ErrUnreachable)
	default:
		return nil
	}
}
