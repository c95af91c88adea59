package main_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/test/simulator"
)

var _ = onOneDialect("connect, at its start and its end,", func() {
	It("waits for a sandbox that is still starting", func() {
		sim.Hold()
		w.Create(w.NewSandbox("young", gateway))
		t := onTerminal("connect", "young")
		t.await(`waiting: sandbox "young"`)
		sim.Release()
		t.await("%s", simulator.Prompt)
	})

	It("gives up on Ctrl-C while it waits", func() {
		t := connect()
		sim.Down()
		t.await("Ctrl-C gives up")
		t.press("\x03")
		t.expectExit(130)
	})

	It("gives up on a sandbox in which no shell will start", func() {
		sim.FailExecs(simulator.ErrDenied)
		t := onTerminal("connect", "dev")
		t.await(`error: cannot open a shell in sandbox "dev"`)
		t.expectExit(1)
	})

	It("falls back on sh in an image without bash", func() {
		asked := make(chan simulator.Exec, 1)
		sim.OnExec(func(exec simulator.Exec) *simulator.ExecResult { asked <- exec; return &simulator.ExecResult{} })
		onTerminal("connect", "dev", "--plain").expectExit(0)

		args := (<-asked).Args
		bare := exec.Command(args[0], args[1:]...)
		bare.Env, bare.Stdin = []string{"PATH=" + home, "HOME=" + home}, strings.NewReader("echo shell=$0\n")
		Expect(bare.Output()).To(ContainSubstring("shell=/bin/sh"))
	})

	DescribeTable("restores the terminal after a signal", func(signal syscall.Signal) {
		t := connect()
		Expect(t.mode()).NotTo(Equal(t.before))
		t.enter(fullScreenProgram)
		t.await(enterFullScreen)
		Expect(t.cmd.Process.Signal(signal)).To(Succeed())
		t.expectExit(128 + int(signal))
		t.await(leaveFullScreen)
	}, Entry("TERM", syscall.SIGTERM), Entry("HUP", syscall.SIGHUP))

	It("keeps nothing on disk", func() {
		t := connect()
		t.enter("exit")
		t.expectExit(0)
		Expect(os.ReadDir(home)).To(BeEmpty())
	})
})
