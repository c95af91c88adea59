package simulator_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

const socketCount = `grep -c ' 03 .* /run/openshell/ssh.sock$' /proc/1/net/unix`

var _ = describeEach("Sessions", func(r *rig) {
	It("runs a shell with the sandbox's variables, beside the files that execs see", func() {
		shell := must(r.sim.Shell("dev"))
		Expect(shell.Output()).To(ContainSubstring("hook-42"))
		r.run(`echo kept >"$HOME/a"; echo scratch >"$TMPDIR/b"`)
		shell.Type(`echo "$(cat ~/a)+$(cat $TMPDIR/b)"`)
		Eventually(shell.Output).Should(ContainSubstring("kept+scratch"))

		r.restartSandbox("dev")
		Expect(shell.Cut()).To(BeTrue())
		Expect(r.run(`cat "$HOME/a" "$TMPDIR/b"`)).To(Equal("kept"))
	})

	It("shows an exec the socket count on 0.0.x only", func() {
		must(r.sim.OpenSession("dev"))
		Expect(r.run(socketCount)).To(Equal(map[bool]string{true: "2", false: "0"}[r.legacy]))
		r.sim.Reconfigure(func(o *simulator.Options) { o.WithoutSocketCount = true })
		Expect(r.run(socketCount)).To(Equal("0"))
	})

	It("lets a hook answer an exec, and still logs its relay", func() {
		r.sim.OnExec(func(simulator.Exec) *simulator.ExecResult { return &simulator.ExecResult{Stdout: "scripted"} })
		Expect(r.run("echo real")).To(Equal("scripted"))
		Expect(r.log()).To(ContainElements(ContainSubstring("ssh relay open"), ContainSubstring("ssh relay closed")))
	})

	It("loses and holds back lines on request", func() {
		Expect(r.sim.DropLines("dev", 1, "ssh relay open")).To(Succeed())
		session := must(r.sim.OpenSession("dev"))
		Expect(r.sim.StallLog("dev")).To(Succeed())
		session.Close()
		Expect(r.log()).NotTo(ContainElement(ContainSubstring(session.ID())))
		Expect(r.sim.ResumeLog("dev")).To(Succeed())
		Expect(r.log()).To(ContainElement(And(ContainSubstring("closed"), ContainSubstring(session.ID()))))
	})

	It("keeps only the newest lines of a flood", func() {
		session := must(r.sim.OpenSession("dev"))
		Expect(r.sim.Flood("dev", 3000)).To(Succeed())
		Expect(r.log()).To(And(HaveLen(openshell.LogCapacity), Not(ContainElement(ContainSubstring(session.ID())))))
	})

	It("cuts sessions at a restart, and forgets the sandbox only at a rebuild", func() {
		session, identity := must(r.sim.OpenSession("dev")), r.sim.WorkspaceID("default")
		Expect(r.sim.Restart()).To(Succeed())
		Expect(session.Cut()).To(BeTrue())
		Eventually(r.client.Done()).Should(BeClosed())
		r.client = connect(r.sim)
		Expect(r.client.GetSandbox(ctx, "dev")).To(HaveField("Phase", openshell.PhaseReady))
		Expect(r.log()).To(ContainElement(ContainSubstring("bridge failed (channel_id=" + session.ID())))

		Expect(r.sim.Rebuild("")).To(Succeed())
		Expect(connect(r.sim).WorkspaceID(ctx)).NotTo(Equal(identity))
		Expect(r.sim.Sandboxes()).To(BeEmpty())
	})
})
