package testbed

import (
	"os/exec"
	"sync"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/test/simulator"
)

// The simulator's shells look for tail beside bash first.
var hasGNUShell = sync.OnceValue(func() bool {
	return exec.Command("bash", "-c", `((BASH_VERSINFO >= 4)) && PATH=${BASH%/*}:/usr/local/bin:/usr/bin:/bin tail --pid=1 --version`).Run() == nil
})

// NeedsGNUShell skips a spec where this machine's shell cannot show a notice, as on macOS.
func NeedsGNUShell() {
	if !hasGNUShell() {
		ginkgo.Skip("a sandbox's shell needs bash 4 or later, and GNU tail")
	}
}

// StartShell opens a real bash in a sandbox.
func StartShell(sim *simulator.Simulator, name string) *simulator.Shell {
	ginkgo.GinkgoHelper()
	NeedsGNUShell()
	shell, err := sim.Shell(name)
	Expect(err).NotTo(HaveOccurred())
	return shell
}
