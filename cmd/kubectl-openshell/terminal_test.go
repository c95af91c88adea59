package main_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"syscall"

	"github.com/creack/pty"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"golang.org/x/term"

	"github.com/openshell-operator/openshell-operator/test/simulator"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

// terminal is the plugin on a real pty.
type terminal struct {
	cmd      *exec.Cmd
	pty, tty *os.File
	before   *term.State
	screen   *gbytes.Buffer
	exited   chan struct{}
}

func onTerminal(args ...string) *terminal {
	GinkgoHelper()
	testbed.NeedsGNUShell()
	t := &terminal{cmd: plugin(args...), screen: gbytes.NewBuffer(), exited: make(chan struct{})}
	var err error
	t.pty, t.tty, err = pty.Open()
	Expect(err).NotTo(HaveOccurred())
	t.resize(200, 40)
	t.before = t.mode()
	t.cmd.Stdin, t.cmd.Stdout, t.cmd.Stderr = t.tty, t.tty, t.tty
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	Expect(t.cmd.Start()).To(Succeed())
	go func() { _, _ = io.Copy(t.screen, t.pty) }()
	go func() { _ = t.cmd.Wait(); close(t.exited) }()
	DeferCleanup(func() {
		_ = t.cmd.Process.Kill()
		<-t.exited
		GinkgoWriter.Printf("The terminal showed:\n%q\n", t.text())
		Expect(t.tty.Close()).To(Succeed())
		Expect(t.pty.Close()).To(Succeed())
	})
	return t
}

// connect opens a shell in the spec's sandbox, and waits until the operator counts it.
func connect() *terminal {
	GinkgoHelper()
	t := onTerminal("connect", sandbox.Name)
	t.await("%s", simulator.Prompt)
	Eventually(w.Live(sandbox)).Should(testbed.HaveSessions(int32(sim.Sessions(remote()))))
	return t
}

func (t *terminal) ExitCode() int {
	select {
	case <-t.exited:
		return t.cmd.ProcessState.ExitCode()
	default:
		return -1
	}
}

func (t *terminal) text() string { return string(t.screen.Contents()) }

func (t *terminal) mode() *term.State { return must(term.GetState(int(t.pty.Fd()))) }

func (t *terminal) resize(columns, rows uint16) {
	Expect(pty.Setsize(t.pty, &pty.Winsize{Cols: columns, Rows: rows})).To(Succeed())
}

func (t *terminal) press(keys string) { must(t.pty.WriteString(keys)) }

func (t *terminal) enter(line string) { t.press(line + "\r") }

// await waits for a text that comes after all that was awaited before.
func (t *terminal) await(format string, args ...any) {
	GinkgoHelper()
	Eventually(t.screen).Should(gbytes.Say("%s", regexp.QuoteMeta(fmt.Sprintf(format, args...))))
}

// expectWorking has the shell do a sum, whose answer cannot be the echo of what was typed.
func (t *terminal) expectWorking() {
	GinkgoHelper()
	n := rand.Int32()
	t.enter(fmt.Sprintf("echo sum=$((%d + 1))", n))
	t.await("sum=%d", int64(n)+1)
}

func (t *terminal) expectExit(code int) {
	GinkgoHelper()
	Eventually(t.exited).Should(BeClosed())
	Expect(t.ExitCode()).To(Equal(code))
	Expect(t.mode()).To(Equal(t.before), "the terminal's mode was not restored")
}
