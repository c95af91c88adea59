package simulator

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/openshell-operator/openshell-operator/internal/openshell/wire/v01pb"
)

// Failures to answer a call with. Any other gRPC status will do as well.
var (
	ErrUnavailable  = status.Error(codes.Unavailable, "simulated outage")
	ErrInternal     = status.Error(codes.Internal, "simulated internal error")
	ErrDenied       = status.Error(codes.PermissionDenied, "simulated denial")
	ErrInvalid      = status.Error(codes.InvalidArgument, "simulated invalid argument")
	ErrPrecondition = status.Error(codes.FailedPrecondition, "simulated failed precondition")
)

// Call is a request that reached the gateway, whatever came of it. It holds no credential.
type Call struct {
	// Method is such as "CreateSandbox".
	Method string
	// Mutates is set for all but reads and watches, so for execs too.
	Mutates bool
	// Sandbox and Provider are the names that the call is about, if any.
	Sandbox, Provider string
}

// Interceptor stands in front of every call. It may fail one before proceed, or after it to lose the reply, or
// block. To let a call succeed it returns what proceed does. For a stream, proceed lasts until the end.
type Interceptor func(ctx context.Context, call Call, proceed func() error) error

type callLog struct {
	mu           sync.Mutex
	calls        []Call
	interceptors []*Interceptor
}

// Calls returns the calls since the start or ResetCalls, oldest first.
func (s *Simulator) Calls() []Call {
	s.calls.mu.Lock()
	defer s.calls.mu.Unlock()
	return slices.Clone(s.calls.calls)
}

// Mutations returns those of Calls that mutate.
func (s *Simulator) Mutations() []Call {
	return slices.DeleteFunc(s.Calls(), func(call Call) bool { return !call.Mutates })
}

// ResetCalls forgets the calls so far.
func (s *Simulator) ResetCalls() {
	s.calls.mu.Lock()
	defer s.calls.mu.Unlock()
	s.calls.calls = nil
}

// Intercept adds an interceptor behind those that are there.
func (s *Simulator) Intercept(interceptor Interceptor) (remove func()) {
	s.calls.mu.Lock()
	defer s.calls.mu.Unlock()
	s.calls.interceptors = append(s.calls.interceptors, &interceptor)
	return func() {
		s.calls.mu.Lock()
		defer s.calls.mu.Unlock()
		s.calls.interceptors = slices.DeleteFunc(s.calls.interceptors, func(other *Interceptor) bool { return other == &interceptor })
	}
}

// FailNext fails the next call of a method before it takes effect.
func (s *Simulator) FailNext(method string, err error) {
	s.interceptNext(method, func(func() error) error { return err })
}

// LoseNextReply lets the next call of a method take effect, and answers UNAVAILABLE.
func (s *Simulator) LoseNextReply(method string) {
	s.interceptNext(method, func(proceed func() error) error {
		_ = proceed()
		return ErrUnavailable
	})
}

func (s *Simulator) interceptNext(method string, act func(proceed func() error) error) {
	var spent atomic.Bool
	s.Intercept(func(_ context.Context, call Call, proceed func() error) error {
		if call.Method != method || spent.Swap(true) {
			return proceed()
		}
		return act(proceed)
	})
}

// Block holds every call of a method until release. One whose caller gives up first has no effect.
func (s *Simulator) Block(method string) (release func()) {
	released := make(chan struct{})
	remove := s.Intercept(func(ctx context.Context, call Call, proceed func() error) error {
		if call.Method == method {
			select {
			case <-released:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return proceed()
	})
	return sync.OnceFunc(func() {
		remove()
		close(released)
	})
}

// Delay holds every call of a method until release. Unlike with Block, it takes effect even if its caller has gone.
func (s *Simulator) Delay(method string) (release func()) {
	released := make(chan struct{})
	s.Intercept(func(_ context.Context, call Call, proceed func() error) error {
		if call.Method == method {
			<-released
		}
		return proceed()
	})
	return sync.OnceFunc(func() { close(released) })
}

func (l *callLog) record(call Call) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = append(l.calls, call)
}

func (l *callLog) intercept(ctx context.Context, call Call, handle func() error) error {
	l.mu.Lock()
	interceptors := slices.Clone(l.interceptors)
	l.mu.Unlock()
	handled := false
	proceed := func() error {
		handled = true
		return handle()
	}
	for _, interceptor := range slices.Backward(interceptors) {
		next := proceed
		proceed = func() error { return (*interceptor)(ctx, call, next) }
	}
	if err := proceed(); err != nil || handled {
		return err
	}
	return status.Error(codes.Internal, "an interceptor neither failed the call nor let it proceed")
}

func (g *gateway) describe(method string, request proto.Message) Call {
	reads := method == "Health" || method == "WatchSandbox" || strings.HasPrefix(method, "Get") || strings.HasPrefix(method, "List")
	call := Call{Method: method, Mutates: !reads}
	switch request := request.(type) {
	case *v01pb.ExecSandboxInput:
		call.Sandbox = request.GetStart().GetSandbox()
	case *v01pb.TcpForwardFrame:
		call.Sandbox = request.GetInit().GetSandbox()
	case interface{ GetProvider() *v01pb.Provider }:
		call.Provider = request.GetProvider().GetMetadata().GetName()
	case interface{ GetSandbox() string }:
		call.Sandbox = request.GetSandbox()
		if attachment, ok := request.(interface{ GetProvider() string }); ok {
			call.Provider = attachment.GetProvider()
		}
	case interface{ GetName() string }:
		if strings.Contains(method, "Sandbox") {
			call.Sandbox = request.GetName()
		} else if strings.Contains(method, "Provider") {
			call.Provider = request.GetName()
		}
	}
	g.do(func() {
		if sb := g.sandboxesByID[call.Sandbox]; sb != nil {
			call.Sandbox = sb.name()
		}
	})
	return call
}
