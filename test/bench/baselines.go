package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

func merge(patch string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(patch)) }

// floor is the least that any controller with a finalizer costs the API server.
func (c *cluster) floor(ctx context.Context, size int) error {
	finalizer := merge(`{"metadata": {"finalizers": ["` + v1alpha1.Finalizer + `"]}}`)
	ready := merge(`{"status": {"observedGeneration": 1, "phase": "Ready", "sessions": 0, "conditions": [
		{"type": "Ready", "status": "True", "reason": "Running", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`)
	return c.apply(ctx, size, func(name string) error {
		sandbox := newSandbox(name)
		if err := c.client.Create(ctx, sandbox); err != nil {
			return err
		}
		if err := c.client.Patch(ctx, sandbox, finalizer); err != nil {
			return err
		}
		return c.client.Status().Patch(ctx, sandbox, ready)
	})
}

func (c *cluster) barePatchLatency(ctx context.Context, size int) (time.Duration, error) {
	return c.latency(ctx, size, func(name string) error {
		return c.client.Status().Patch(ctx, newSandbox(name), merge(`{"status": {"sessions": 1}}`))
	})
}

// runAgentSandbox times the nearest well-known controller, with its defaults. Its types are not worth a dependency.
func (b *bench) runAgentSandbox(ctx context.Context, c *cluster, times *rounds) error {
	if err := b.installAgentSandbox(ctx, c); err != nil {
		return err
	}
	controller, err := launch(ctx, b.agentSandbox, c.Kubeconfig, "--leader-elect=false")
	if err != nil {
		return err
	}
	defer controller.stop()

	newPeer := func(name string) *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "agents.x-k8s.io/v1beta1", "kind": "Sandbox", "metadata": map[string]any{"namespace": namespace, "name": name},
			"spec": map[string]any{"podTemplate": map[string]any{"spec": map[string]any{"containers": []any{map[string]any{"name": "agent", "image": "example.com/agent:1"}}}}},
		}}
	}
	if err := watch(ctx, c, newPeer(""), c.seePeer); err != nil {
		return err
	}
	if err := c.fakeKubelet(ctx); err != nil {
		return err
	}
	return timed("Agent Sandbox", times, func() error {
		return c.apply(ctx, b.size, func(name string) error { return c.client.Create(ctx, newPeer(name)) })
	})
}

// installAgentSandbox finds the CRD through the module in which the controller was built.
func (b *bench) installAgentSandbox(ctx context.Context, c *cluster) error {
	program, err := filepath.EvalSymlinks(b.agentSandbox)
	if err != nil {
		return err
	}
	module, err := exec.CommandContext(ctx, "go", "list", "-C", filepath.Dir(program), "-m", "-f", "{{.Dir}}", "sigs.k8s.io/agent-sandbox").Output()
	if err != nil {
		return fmt.Errorf("finding Agent Sandbox's module: %w", err)
	}
	crd := filepath.Join(strings.TrimSpace(string(module)), "k8s/crds/agents.x-k8s.io_sandboxes.yaml")
	if _, err = c.Run(ctx, "apply", "--server-side", "--filename", crd); err == nil {
		// Not kubectl wait, which fails on a CRD that has no conditions yet.
		pause(ctx, crdInfancy+time.Second)
	}
	return err
}

func (c *cluster) seePeer(peer *unstructured.Unstructured) {
	conditions, _, _ := unstructured.NestedSlice(peer.Object, "status", "conditions")
	for _, condition := range conditions {
		if fields := condition.(map[string]any); fields["type"] == "Ready" && fields["status"] == "True" {
			c.mu.Lock()
			c.ready[peer.GetName()] = true
			c.mu.Unlock()
		}
	}
}

// fakeKubelet makes each pod ready with one patch, as soon as it appears.
func (c *cluster) fakeKubelet(ctx context.Context) error {
	running := merge(`{"status": {"phase": "Running", "podIP": "10.0.0.1", "podIPs": [{"ip": "10.0.0.1"}], "conditions": [{"type": "Ready", "status": "True"}]}}`)
	var group errgroup.Group
	group.SetLimit(writers)
	return watch(ctx, c, &corev1.Pod{}, func(pod *corev1.Pod) {
		if pod.Status.Phase == corev1.PodPending {
			group.Go(func() error {
				return c.client.Status().Patch(ctx, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: pod.Name}}, running)
			})
		}
	})
}
