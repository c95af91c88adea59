package console

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
)

const quitKeys = "\x03\x04" // Ctrl-C and Ctrl-D

// Keyboard hands keys to one listener after another. A read of a terminal cannot be interrupted, so a shell that
// read it directly would, once dead, still swallow its successor's first key.
type Keyboard struct{ keys chan []byte }

// NewKeyboard reads from in until it ends.
func NewKeyboard(in io.Reader) *Keyboard {
	k := &Keyboard{keys: make(chan []byte)}
	go func() {
		defer close(k.keys)
		buffer := make([]byte, 32<<10)
		for {
			n, err := in.Read(buffer)
			if n > 0 {
				k.keys <- bytes.Clone(buffer[:n])
			}
			if err != nil {
				return
			}
		}
	}()
	return k
}

// Keys returns what is typed until ctx ends.
func (k *Keyboard) Keys(ctx context.Context) io.Reader { return &listener{ctx: ctx, keys: k.keys} }

// Discard drops what is typed until ctx ends, and returns true early if the person gives up.
func (k *Keyboard) Discard(ctx context.Context) (quit bool) {
	for {
		select {
		case typed, open := <-k.keys:
			if !open || bytes.ContainsAny(typed, quitKeys) {
				return true
			}
		case <-ctx.Done():
			return false
		}
	}
}

type listener struct {
	ctx    context.Context
	keys   <-chan []byte
	unread []byte
}

func (l *listener) Read(p []byte) (int, error) {
	if len(l.unread) == 0 && l.ctx.Err() == nil {
		select {
		case l.unread = <-l.keys:
		case <-l.ctx.Done():
		}
	}
	if len(l.unread) == 0 {
		return 0, io.EOF
	}
	n := copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, nil
}

// Confirm asks a question to which anything but yes means no.
func Confirm(ctx context.Context, streams Streams, question string) bool {
	fmt.Fprintf(streams.Err, "%s [y/N] ", Clean(question))
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(streams.In).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		fmt.Fprintln(streams.Err)
		return false
	}
}
