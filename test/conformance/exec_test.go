package conformance_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"strings"
	"testing/iotest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

// terminal is a shell on a pty.
type terminal struct {
	keys    io.Writer
	screen  *gbytes.Buffer
	resizes chan openshell.TerminalSize
	hangUp  context.CancelFunc
	// exit gets the exit code, or the error.
	exit chan any
}

func (g *gateway) openTerminal(sandbox *openshell.Sandbox) *terminal {
	GinkgoHelper()
	ctx, cancel := context.WithCancel(ctx)
	stdin, keys := io.Pipe()
	DeferCleanup(func() { cancel(); _ = keys.Close() })
	t := &terminal{keys: keys, screen: gbytes.NewBuffer(), resizes: make(chan openshell.TerminalSize, 1), hangUp: cancel, exit: make(chan any, 1)}
	go func() {
		code, err := g.Exec(ctx, sandbox.Ref, openshell.Command{
			Args: []string{"bash", "--norc"}, Stdin: stdin, Stdout: t.screen,
			Terminal: &openshell.Terminal{Size: openshell.TerminalSize{Columns: 100, Rows: 30}, Resizes: t.resizes},
		})
		if _ = stdin.Close(); err != nil {
			t.exit <- err
		} else {
			t.exit <- code
		}
	}()
	Eventually(t.screen).Should(gbytes.Say(`[$#] `))
	return t
}

func (t *terminal) enter(line string) *gbytes.Buffer {
	GinkgoHelper()
	must(io.WriteString(t.keys, line+"\n"))
	return t.screen
}

var _ = onEachGateway("Exec", func(g *gateway) {
	var sandbox *openshell.Sandbox
	BeforeAll(func() { sandbox = g.ready(g.request()) })

	It("keeps the two outputs apart, and gives the exit code", func() {
		var stdout, stderr strings.Builder
		Expect(g.Exec(ctx, sandbox.Ref, openshell.Command{
			Args: []string{"bash", "-c", `echo "$WHO in $PWD"; echo oops >&2; exit 3`},
			Env:  map[string]string{"WHO": "it's $me"}, Workdir: "/usr", Stdout: &stdout, Stderr: &stderr,
		})).To(Equal(3))
		Expect(stdout.String()).To(Equal("it's $me in /usr\n"))
		Expect(stderr.String()).To(Equal("oops\n"))
	})

	It("passes arguments as text", func() {
		var stdout strings.Builder
		args := []string{"printf", "%s|", "a b", "", "$(id)", `'"\`, "*", "é", "two\nlines"}
		Expect(g.Exec(ctx, sandbox.Ref, openshell.Command{Args: args, Stdout: &stdout})).To(BeZero())
		Expect(stdout.String()).To(Equal(strings.Join(args[2:], "|") + "|"))
	})

	It("gives 127 for a missing program", func() {
		Expect(g.Exec(ctx, sandbox.Ref, openshell.Command{Args: []string{"no-such-program"}})).To(Equal(127))
	})

	DescribeTable("carries all of the input, and the output that follows its end", func(size int, wrap func(io.Reader) io.Reader) {
		input := make([]byte, size)
		must(rand.Read(input))
		var output bytes.Buffer
		Expect(g.Exec(ctx, sandbox.Ref, openshell.Command{
			Args: []string{"bash", "-c", "cat; sleep 0.2; printf end; exit 5"}, Stdin: wrap(bytes.NewReader(input)), Stdout: &output,
		})).To(Equal(5))
		Expect(output.Len()).To(Equal(size + len("end")))
		Expect(bytes.HasPrefix(output.Bytes(), input)).To(BeTrue())
	},
		Entry("when there is none", 0, func(io.Reader) io.Reader { return nil }),
		Entry("when it goes with the request", 1000, func(r io.Reader) io.Reader { return r }),
		Entry("when it is streamed", 3<<20, iotest.HalfReader),
	)

	It("returns when the command ends, though its input has not", func() {
		stdin, open := io.Pipe()
		defer open.Close()
		Expect(g.Exec(ctx, sandbox.Ref, openshell.Command{Args: []string{"bash", "-c", "exit 4"}, Stdin: stdin})).To(Equal(4))
	})

	It("gives a terminal that can be resized", func() {
		shell := g.openTerminal(sandbox)
		Eventually(shell.enter("stty size")).Should(gbytes.Say("30 100"))
		shell.resizes <- openshell.TerminalSize{Columns: 120, Rows: 40}
		Eventually(func() *gbytes.Buffer { return shell.enter("stty size") }).Should(gbytes.Say("40 120"))
		shell.enter("exit 9")
		Eventually(shell.exit).Should(Receive(Equal(9)))
	})

	It("never reports success for a shell that a stop has cut", func() {
		g.needs(openshell.FeatureStop)
		shell := g.openTerminal(sandbox)
		Expect(g.StopSandbox(ctx, sandbox.Name)).To(Succeed())
		Eventually(shell.exit).Should(Receive(Not(BeZero())))
	})
})
