package testbed

import (
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/openshell-operator/openshell-operator/internal/operator"
)

// Operator is the real operator, in this process.
type Operator struct {
	// Config and Options are read by each Start.
	Config  *rest.Config
	Options operator.Options

	logs   *gbytes.Buffer
	stop   func()
	mu     sync.Mutex
	writes []Write
}

// Write is a request to Kubernetes that was not a read.
type Write struct {
	Method, Path string
	Status       int
}

// NewOperator returns another operator for this World, not yet started.
func (w *World) NewOperator() *Operator {
	o := &Operator{Config: rest.CopyConfig(w.OperatorConfig), logs: gbytes.NewBuffer(), stop: func() {}}
	o.Config.Wrap(func(next http.RoundTripper) http.RoundTripper { return recorder{next, o} })
	o.Options = w.OperatorOptions(w.Clock, w.Namespace)
	o.Options.Manager.Logger = zap.New(zap.WriteTo(io.MultiWriter(o.logs, ginkgo.GinkgoWriter)), zap.ConsoleEncoder())
	ginkgo.DeferCleanup(o.Stop)
	return o
}

// Start runs the operator until Stop, or the end of the spec.
func (o *Operator) Start() {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	config, options := o.Config, o.Options
	go func() {
		defer ginkgo.GinkgoRecover()
		defer close(done)
		if err := operator.Run(ctx, config, options); ctx.Err() == nil {
			Expect(err).NotTo(HaveOccurred())
		}
	}()
	o.stop = func() {
		cancel()
		<-done
	}
}

// Stop returns once the operator has ended.
func (o *Operator) Stop() { o.stop() }

// Restart starts a new operator, which remembers nothing.
func (o *Operator) Restart() {
	o.Stop()
	o.Start()
}

// Logs is all that the operator has logged.
func (o *Operator) Logs() string { return string(o.logs.Contents()) }

// Writes returns the operator's writes since the start or ResetWrites, Events included.
func (o *Operator) Writes() []Write {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.writes)
}

// ResetWrites forgets the writes so far.
func (o *Operator) ResetWrites() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.writes = nil
}

type recorder struct {
	next     http.RoundTripper
	operator *Operator
}

func (r recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.next.RoundTrip(request)
	if request.Method != http.MethodGet && err == nil {
		r.operator.mu.Lock()
		defer r.operator.mu.Unlock()
		r.operator.writes = append(r.operator.writes, Write{request.Method, request.URL.Path, response.StatusCode})
	}
	return response, err
}

// Refuse answers the requests that match with an HTTP status, from the next Start until lift is called.
func (o *Operator) Refuse(status int, matches func(*http.Request) bool) (lift func()) {
	var lifted atomic.Bool
	o.Config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if lifted.Load() || !matches(request) {
				return next.RoundTrip(request)
			}
			return &http.Response{StatusCode: status, Body: http.NoBody, Request: request}, nil
		})
	})
	return func() { lifted.Store(true) }
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
