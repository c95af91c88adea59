package connect

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// line holds a client of one Gateway, and dials again when it is lost. Each dial reads status and credentials afresh.
type line struct {
	router  Router
	gateway types.NamespacedName

	mu      sync.Mutex
	current openshell.Client
}

func (l *line) client(ctx context.Context) (openshell.Client, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil {
		select {
		case <-l.current.Done():
			// It is not closed here: a stream may still work, and the client closes itself after the last one.
		default:
			return l.current, nil
		}
	}
	var gateway v1alpha1.Gateway
	err := l.router.Cluster.Read(ctx, l.gateway, &gateway)
	if err == nil {
		l.current, err = l.router.Open(ctx, &gateway)
	}
	return l.current, err
}

// retire makes the next call dial again, and leaves the client's streams alone.
func (l *line) retire(client openshell.Client) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current == client {
		l.current = nil
	}
}
