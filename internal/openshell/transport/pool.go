package transport

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/singleflight"
)

// A gateway holds the 201st stream of a connection without a word.
const streamsPerConnection = 100

// pool spreads streams over as few connections as hold them.
type pool struct {
	connect func() (*connection, error)
	growth  singleflight.Group

	mu          sync.Mutex
	connections []*connection
}

func (p *pool) acquire(ctx context.Context) (*connection, error) {
	for {
		if conn := p.withRoom(); conn != nil {
			return conn, nil
		}
		select {
		case grown := <-p.growth.DoChan("", p.grow):
			if grown.Err != nil {
				return nil, grown.Err
			}
		case <-ctx.Done():
			return nil, explainContext(ctx.Err())
		}
	}
}

func (p *pool) withRoom() *connection {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.connections = slices.DeleteFunc(p.connections, func(c *connection) bool { return c.usable.Err() != nil })
	for _, conn := range p.connections {
		if conn.acquire(streamsPerConnection) {
			return conn
		}
	}
	return nil
}

func (p *pool) grow() (any, error) {
	conn, err := p.connect()
	if err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.connections = append(p.connections, conn)
	}
	return nil, err
}

// release keeps one idle connection, so that a run of execs needs no handshakes.
func (p *pool) release(conn *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	conn.release()
	spare := func(other *connection) bool { return other != conn && other.usable.Err() == nil && other.idle() }
	if conn.idle() && slices.ContainsFunc(p.connections, spare) {
		conn.retire()
	}
}
