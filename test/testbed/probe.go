package testbed

import (
	"fmt"

	"github.com/openshell-operator/openshell-operator/test/simulator"
)

// ProbeResult is what an exec of the operator's prints in a sandbox with that many SSH sockets, its own included.
func ProbeResult(sockets int) *simulator.ExecResult {
	return &simulator.ExecResult{Stdout: fmt.Sprintf("\nsockets=%d\n", sockets)}
}
