package console

import (
	"bytes"
	"unicode/utf8"
)

const (
	escape     = 0x1b
	bell       = 0x07
	cancel     = 0x18
	substitute = 0x1a

	maxParameters = 64
)

type position int

const (
	inText position = iota
	inEscape
	inIntermediate
	inControlSequence
	inString
)

// modes follows a program's output far enough to tell where a notice fits, and which screen it would land on.
type modes struct {
	position   position
	parameters []byte
	// continuations is how many bytes the current UTF-8 character still lacks.
	continuations int

	alternateScreen bool
	midLine         bool
}

// atBoundary reports whether text may be inserted without splitting a character or an escape sequence.
func (m *modes) atBoundary() bool { return m.position == inText && m.continuations == 0 }

func (m *modes) advance(b byte) {
	switch {
	case b == escape:
		m.position, m.continuations = inEscape, 0
	case b == cancel, b == substitute:
		m.position, m.continuations = inText, 0
	case m.position == inText:
		m.text(b)
	case m.position == inEscape:
		m.escaped(b)
	case m.position == inIntermediate && b >= '0', m.position == inString && b == bell:
		m.position = inText
	case m.position == inControlSequence && b >= '@':
		m.control(b)
	case m.position == inControlSequence && len(m.parameters) < maxParameters:
		m.parameters = append(m.parameters, b)
	}
}

func (m *modes) text(b byte) {
	switch {
	case !utf8.RuneStart(b):
		m.continuations = max(m.continuations-1, 0)
	case b >= 0xf0:
		m.continuations = 3
	case b >= 0xe0:
		m.continuations = 2
	case b >= 0xc0:
		m.continuations = 1
	default:
		m.continuations = 0
	}
	if b == '\n' || b >= ' ' {
		m.midLine = b != '\n'
	}
}

func (m *modes) escaped(b byte) {
	switch {
	case b == '[':
		m.position, m.parameters = inControlSequence, m.parameters[:0]
	case b == ']', b == 'P', b == 'X', b == '^', b == '_':
		m.position = inString
	case b < '0':
		m.position = inIntermediate
	default:
		m.position = inText
	}
}

func (m *modes) control(final byte) {
	m.position = inText
	numbers, private := bytes.CutPrefix(m.parameters, []byte("?"))
	if !private || final != 'h' && final != 'l' {
		return
	}
	for number := range bytes.SplitSeq(numbers, []byte(";")) {
		if mode := string(number); mode == "1049" || mode == "1047" || mode == "47" {
			m.alternateScreen = final == 'h'
		}
	}
}
