package main_test

import (
	"encoding/json"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

var _ = onEachDialect("logs", func() {
	It("prints one clean line for each entry", func() {
		Expect(sim.Log(remote(), "first", "\x1b]0;title\a\x1b[2J\u009b\u202etwo\nlines\r")).To(Succeed())
		Expect(run("logs", "dev", "--tail", "2")).To(MatchRegexp(`\A\S+Z sandbox \S+ +first\n\S+Z sandbox \S+ +\]0;title\[2Jtwo lines \n\z`))

		var entry struct{ Source, Message string }
		Expect(json.Unmarshal([]byte(run("logs", "dev", "--tail", "1", "-o", "json")), &entry)).To(Succeed())
		Expect(entry.Message).To(Equal("]0;title[2Jtwo lines "))
	})

	It("follows through a cut watch and a restart, neither losing nor repeating a line", func() {
		twin := openshell.LogLine{Time: time.Now().Truncate(time.Second), Source: openshell.SourceSandbox, Level: "INFO", Message: "twin"}
		Expect(sim.LogLines(remote(), twin, twin)).To(Succeed())
		session := start("logs", "dev", "-f")
		Expect(sim.Log(remote(), "live")).To(Succeed())
		Eventually(session.Out).Should(gbytes.Say("live"))
		Eventually(func() int { return sim.Watches(remote()) }).Should(Equal(2))

		Expect(sim.EndWatches(remote())).To(Succeed())
		Expect(sim.LogLines(remote(), twin)).To(Succeed())
		Expect(sim.Log(remote(), "in the gap")).To(Succeed())
		Eventually(session.Out).Should(gbytes.Say("in the gap"))

		Expect(sim.Restart()).To(Succeed())
		Expect(sim.Log(remote(), "after the restart")).To(Succeed())
		Eventually(session.Out).Should(gbytes.Say("after the restart"))

		w.Delete(sandbox)
		Eventually(session).Should(gexec.Exit(1))
		Expect(session.Err).To(gbytes.Say(`sandbox "dev" was deleted`))
		output := string(session.Out.Contents())
		Expect(strings.Count(output, "twin")).To(Equal(3))
		Expect(strings.Count(output, " live\n")).To(Equal(1))
	})

	It("reads the log of a sandbox that has failed, back to --since", func() {
		Expect(sim.LogLines(remote(), openshell.LogLine{Time: time.Now().Add(-2 * time.Hour), Message: "ancient"})).To(Succeed())
		Expect(sim.Log(remote(), "last words")).To(Succeed())
		Expect(sim.DeletePod(remote())).To(Succeed())
		Expect(run("logs", "dev", "--since", "1h")).To(And(ContainSubstring("last words"), Not(ContainSubstring("ancient"))))
	})
})
