package conformance_test

import (
	"context"
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

func uniqueName() string { return "c-" + strings.ToLower(rand.Text()[:8]) }

// request is for a sandbox that stops quickly, which one with the default shell does not.
func (g *gateway) request() openshell.NewSandbox {
	request := openshell.NewSandbox{Name: uniqueName(), Spec: openshell.SandboxSpec{Image: os.Getenv("CONFORMANCE_IMAGE")}}
	if g.Version().Has(openshell.FeatureCommand) {
		request.Spec.Command = []string{"sleep", "3600"}
	}
	return request
}

func (g *gateway) create(request openshell.NewSandbox) *openshell.Sandbox {
	GinkgoHelper()
	created := must(g.CreateSandbox(ctx, request))
	DeferCleanup(g.remove, request.Name)
	return created
}

func (g *gateway) ready(request openshell.NewSandbox) *openshell.Sandbox {
	GinkgoHelper()
	return g.await(g.create(request).Name, openshell.PhaseReady)
}

func (g *gateway) await(name string, phase openshell.Phase) (sandbox *openshell.Sandbox) {
	GinkgoHelper()
	Eventually(func() openshell.Phase {
		if sandbox = must(g.GetSandbox(ctx, name)); sandbox.Phase == openshell.PhaseError && phase != openshell.PhaseError {
			StopTrying("the sandbox failed").Attach("conditions", sandbox.Conditions).Now()
		}
		return sandbox.Phase
	}).Should(Equal(phase))
	return sandbox
}

func (g *gateway) remove(name string) {
	GinkgoHelper()
	Expect(errorOf(g.DeleteSandbox(ctx, name))).To(beGoneOrSucceed())
	Eventually(func() error { return errorOf(g.GetSandbox(ctx, name)) }).Should(MatchError(openshell.ErrNotFound))
}

func beGoneOrSucceed() OmegaMatcher { return Or(Succeed(), MatchError(openshell.ErrNotFound)) }

// sh runs a script that must succeed, and returns its output.
func (g *gateway) sh(sandbox *openshell.Sandbox, script string) string {
	GinkgoHelper()
	var stdout, stderr strings.Builder
	code := must(g.Exec(ctx, sandbox.Ref, openshell.Command{Args: []string{"bash", "-c", script}, Stdout: &stdout, Stderr: &stderr}))
	Expect(code).To(BeZero(), stderr.String())
	return stdout.String()
}

// recording collects a watch's events until it ends.
type recording struct {
	dialect openshell.Dialect
	ended   chan struct{}

	mu     sync.Mutex
	events []openshell.Event
}

func (g *gateway) record(sandbox *openshell.Sandbox) *recording {
	GinkgoHelper()
	ctx, cancel := context.WithCancel(ctx)
	DeferCleanup(cancel)
	watch := must(g.WatchSandbox(ctx, sandbox.Ref, openshell.WatchOptions{LogTail: openshell.LogCapacity, EventTail: 50}))
	r := &recording{dialect: g.dialect(), ended: make(chan struct{})}
	go func() {
		defer close(r.ended)
		for event, err := watch.Next(); err == nil; event, err = watch.Next() {
			r.mu.Lock()
			r.events = append(r.events, event)
			r.mu.Unlock()
		}
	}()
	return r
}

func collect[T any](r *recording, pick func(openshell.Event) *T) (picked []T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, event := range r.events {
		if value := pick(event); value != nil {
			picked = append(picked, *value)
		}
	}
	return picked
}

func (r *recording) sandboxes() []openshell.Sandbox {
	return collect(r, func(e openshell.Event) *openshell.Sandbox { return e.Sandbox })
}

func (r *recording) lines() []openshell.LogLine {
	return collect(r, func(e openshell.Event) *openshell.LogLine { return e.Log })
}

func (r *recording) platform() []openshell.PlatformEvent {
	return collect(r, func(e openshell.Event) *openshell.PlatformEvent { return e.Platform })
}

func (r *recording) relays(kind openshell.RelayKind) (events []openshell.RelayEvent) {
	for _, line := range r.lines() {
		if event := line.Relay(r.dialect); event.Kind == kind {
			events = append(events, event)
		}
	}
	return events
}

// sessions are those that have opened and not ended.
func (r *recording) sessions() []openshell.RelayEvent {
	return slices.DeleteFunc(r.relays(openshell.SessionOpened), func(opened openshell.RelayEvent) bool {
		return slices.Contains(r.relays(openshell.SessionEnded), openshell.RelayEvent{Kind: openshell.SessionEnded, ID: opened.ID})
	})
}
