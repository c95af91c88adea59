package simulator

import (
	"maps"
	"net"
	"slices"
	"sync"
	"syscall"
)

// freezer holds up all traffic while the gateway hangs.
type freezer struct {
	mu     sync.Mutex
	thawed chan struct{}
}

func (f *freezer) freeze() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.thawed == nil {
		f.thawed = make(chan struct{})
	}
}

func (f *freezer) thaw() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.thawed != nil {
		close(f.thawed)
		f.thawed = nil
	}
}

// wait reports false if the connection closed first.
func (f *freezer) wait(closed <-chan struct{}) bool {
	f.mu.Lock()
	thawed := f.thawed
	f.mu.Unlock()
	if thawed == nil {
		return true
	}
	select {
	case <-thawed:
		return true
	case <-closed:
		return false
	}
}

// listener knows its connections, because gRPC's Stop would wait for one that is stuck in its handshake.
type listener struct {
	net.Listener
	freezer *freezer

	mu          sync.Mutex
	connections map[*connection]bool
	closed      bool
}

func newListener(tcp net.Listener, freezer *freezer) *listener {
	return &listener{Listener: tcp, freezer: freezer, connections: map[*connection]bool{}}
}

func (l *listener) Accept() (net.Conn, error) {
	tcp, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		_ = tcp.Close()
		return nil, net.ErrClosed
	}
	conn := &connection{Conn: tcp, listener: l, closed: make(chan struct{})}
	l.connections[conn] = true
	return conn, nil
}

func (l *listener) closeConnections() {
	_ = l.Close()
	l.mu.Lock()
	l.closed = true
	connections := slices.Collect(maps.Keys(l.connections))
	l.mu.Unlock()
	for _, conn := range connections {
		_ = conn.Close()
	}
}

type connection struct {
	net.Conn
	listener *listener
	closed   chan struct{}
}

func (c *connection) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	if !c.listener.freezer.wait(c.closed) {
		return 0, net.ErrClosed
	}
	return n, err
}

func (c *connection) Write(data []byte) (int, error) {
	if !c.listener.freezer.wait(c.closed) {
		return 0, net.ErrClosed
	}
	return c.Conn.Write(data)
}

func (c *connection) Close() error {
	c.listener.mu.Lock()
	if c.listener.connections[c] {
		delete(c.listener.connections, c)
		close(c.closed)
	}
	c.listener.mu.Unlock()
	return c.Conn.Close()
}

// reserve binds an IPv4 address without listening on it. Connections are refused, and yet no other server is
// given the port while the gateway is down.
func reserve(address net.Addr) (release func()) {
	tcp, ok := address.(*net.TCPAddr)
	if !ok || tcp.IP.To4() == nil {
		return func() {}
	}
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return func() {}
	}
	syscall.CloseOnExec(fd)
	_ = syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1)
	_ = syscall.Bind(fd, &syscall.SockaddrInet4{Port: tcp.Port, Addr: [4]byte(tcp.IP.To4())})
	return sync.OnceFunc(func() { _ = syscall.Close(fd) })
}
