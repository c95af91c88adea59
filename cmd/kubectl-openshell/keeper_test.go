package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"sigs.k8s.io/yaml"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/test/project"
	"github.com/openshell-operator/openshell-operator/test/testbed"
)

var _ = onEachDialect("connect, where the sandbox has tmux and may open a pty", func() {
	BeforeEach(func() {
		needs("tmux")
		var sample v1alpha1.Sandbox
		Expect(yaml.UnmarshalStrict(must(os.ReadFile(project.Path("config/samples/managed/sandbox.yaml"))), &sample)).To(Succeed())
		sandbox = w.ReadySandbox("kept", gateway, func(s *v1alpha1.Sandbox) { s.Spec.Policy = sample.Spec.Policy })
		sockets := filepath.Join(inSandbox("../tmp"), ".osop", "*")
		DeferCleanup(func() {
			for _, socket := range must(filepath.Glob(sockets)) {
				_ = exec.Command("tmux", "-S", socket, "kill-server").Run()
			}
		})
	})
	open := func(args ...string) *terminal {
		t := onTerminal(append([]string{"connect", "kept"}, args...)...)
		t.await("sandbox$")
		return t
	}

	It("comes back from a gateway's crash to the same shell, with its job, and passes the exit code on", func() {
		t := open()
		t.enter(`mine=42; until [ -e ~/stop ]; do echo tick-$((++n)).; sleep 0.1; done`)
		t.await("tick-2.")
		Expect(sim.Restart()).To(Succeed())
		t.await("reconnected to the same shell")
		Eventually(t.screen).Should(gbytes.Say(`tick-\d\d+\.`))
		Expect(os.WriteFile(inSandbox("stop"), nil, 0o600)).To(Succeed())
		t.enter("\x02echo still=$mine:$TMUX.")
		t.await("still=42:.")
		t.enter("exit 7")
		t.expectExit(7)
		Expect(t.text()).NotTo(Or(ContainSubstring(enterFullScreen), ContainSubstring("[exited]"), ContainSubstring("[detached")))
	})

	It("offers a shell that was left, picks it up, and keeps none with --plain", func() {
		t := open()
		t.enter("mine=$((6*7))")
		t.expectWorking()
		Expect(t.cmd.Process.Signal(syscall.SIGHUP)).To(Succeed())
		Eventually(t.exited).Should(BeClosed())
		Eventually(w.Live(sandbox)).Should(testbed.HaveSessions(0))

		second := open()
		second.await("earlier shells: ")
		second.enter("exit")
		second.expectExit(0)
		open("--plain").expectWorking()

		t = open("--resume")
		t.enter("echo still=$mine")
		t.await("still=42")
		t.enter("exit")
		t.expectExit(0)
		onTerminal("connect", "kept", "--resume").await("there is no earlier shell")
	})
})
