// Package simulator is an OpenShell gateway for tests and demos. It serves either generation over real gRPC and
// TLS, and fails on request.
//
// It isolates nothing: an exec or a shell is a process on this machine with the caller's rights, and no policy is
// enforced. So it listens on loopback unless told otherwise.
//
// Behaviour is written once, against the messages of 0.1.x, and a 0.0.x call is translated at the edge. It is
// stricter than a real gateway in one way: it refuses a field that the release would silently drop.
//
// Where a method takes a name, that is "workspace/name", or a bare name in whichever workspace has it.
package simulator

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"k8s.io/utils/clock"
)

// Versions holds one release of each generation.
var Versions = []string{"0.0.116", "0.1.7"}

// Options describes a gateway. The zero value is an open 0.1.7 on a free loopback port, where nothing takes any time.
type Options struct {
	// Version is reported as it is. One that starts with "0.0." speaks the old dialect, and any other the new.
	Version string
	Address string
	// Dir keeps the state and the sandboxes' files from one run to the next.
	Dir string

	// TLS is nil for plain HTTP/2.
	TLS *TLS
	// Token is the bearer token that every call but Health needs.
	Token string
	// CheckToken takes the place of Token. An error that is no gRPC status becomes UNAUTHENTICATED.
	CheckToken func(token string) error
	// DeniedWorkspaces are those that the caller has no right to.
	DeniedWorkspaces []string

	// Clock gives every timestamp and runs every delay.
	Clock clock.WithDelayedExecution
	// StartDelay is how long a sandbox takes to be READY, after a create, a start or a restart of the gateway.
	StartDelay time.Duration
	// StopDelay is how long a pod takes to end. Stop blocks for that long, and sessions outlive a delete by as much.
	StopDelay time.Duration
	// DeleteDelay is how long a sandbox stays DELETING.
	DeleteDelay time.Duration
	// LogDelay is how late a sandbox's own log lines arrive.
	LogDelay time.Duration
	// LoadDelay is how long a sandbox takes to pick up a new policy or credential.
	LoadDelay time.Duration

	// RunCommands runs the command that a sandbox was given. Otherwise its main process is only pretended.
	RunCommands bool
	// AllowDriverConfig is allow_driver_config of 0.1.x. 0.0.x always takes a driver_config.
	AllowDriverConfig bool
	// StopLeavesError has a stop leave a sandbox in ERROR, as 0.1.5 and later may. It can then be started.
	StopLeavesError bool
	// WithoutGPUs makes a cluster that has none.
	WithoutGPUs bool
	// WithoutServiceRouting gives services no URL.
	WithoutServiceRouting bool
	// Sidecar gives the SSH socket the name that it has in that topology of 0.0.x.
	Sidecar bool
	// WithoutSocketCount hides the supervisor's sockets from an exec on 0.0.x too.
	WithoutSocketCount bool
	// RuntimeClasses are those that the cluster has. Nil means any.
	RuntimeClasses []string
	// ForgetCalls keeps no record of calls, which would grow without end in a long run.
	ForgetCalls bool
}

// Simulator is a running gateway, and the means to disturb it. It is safe for concurrent use.
type Simulator struct {
	gateway *gateway
	calls   callLog
	freezer freezer

	// serving guards the fields below, and keeps restarts apart.
	serving     sync.Mutex
	server      *server
	releasePort func()
	closed      bool
}

// Start serves a gateway until Close.
func Start(options Options) (*Simulator, error) {
	options.Version = cmp.Or(options.Version, Versions[len(Versions)-1])
	options.Address = cmp.Or(options.Address, "127.0.0.1:0")
	if options.Clock == nil {
		options.Clock = clock.RealClock{}
	}
	if err := options.TLS.check(); err != nil {
		return nil, err
	}
	s := &Simulator{gateway: newGateway(options), releasePort: func() {}}
	if err := s.gateway.load(); err != nil {
		return nil, fmt.Errorf("reading the state in %s: %w", options.Dir, err)
	}
	if err := s.Up(); err != nil {
		return nil, err
	}
	return s, nil
}

// Close stops serving and ends every process. It removes the sandboxes' files, unless they are in Options.Dir.
func (s *Simulator) Close() {
	s.Down()
	s.serving.Lock()
	defer s.serving.Unlock()
	s.closed = true
	s.releasePort()
	s.gateway.do(func() {
		s.gateway.closed = true
		s.gateway.host.Close()
	})
}

// Address is the host and port, which no restart changes.
func (s *Simulator) Address() string { return s.gateway.currentOptions().Address }

// Version is the release being played.
func (s *Simulator) Version() (version string) {
	s.gateway.do(func() { version = s.gateway.release.name })
	return version
}

// Endpoint is the URL to dial.
func (s *Simulator) Endpoint() string {
	options := s.gateway.currentOptions()
	return options.scheme() + "://" + options.Address
}

func (o Options) scheme() string {
	if o.TLS == nil {
		return "http"
	}
	return "https"
}

// Reconfigure changes the options of a running gateway. Version, Address, Dir and Clock stay as they are.
func (s *Simulator) Reconfigure(change func(*Options)) {
	s.gateway.do(func() {
		options := &s.gateway.options
		before := *options
		change(options)
		options.Version, options.Address, options.Dir, options.Clock = before.Version, before.Address, before.Dir, before.Clock
	})
}

// SetToken changes the bearer token. Open streams go on.
func (s *Simulator) SetToken(token string) { s.Reconfigure(func(o *Options) { o.Token = token }) }

// SetTLS changes the certificates for new connections.
func (s *Simulator) SetTLS(tls *TLS) error {
	if err := tls.check(); err != nil {
		return err
	}
	s.Reconfigure(func(o *Options) { o.TLS = tls })
	return nil
}
