package simulator_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/openshell-operator/openshell-operator/internal/openshell"
	"github.com/openshell-operator/openshell-operator/test/simulator"
)

// BenchmarkFleet shows what the simulator itself adds to a benchmark with 10,000 sandboxes, each with a session.
func BenchmarkFleet(b *testing.B) {
	for b.Loop() {
		sim, err := simulator.Start(simulator.Options{ForgetCalls: true})
		for i := 0; i < 10_000 && err == nil; i++ {
			name := fmt.Sprint("sandbox-", i)
			if _, err = sim.CreateSandbox(openshell.NewSandbox{Name: name}); err == nil {
				_, err = sim.OpenSession(name)
			}
		}
		if err != nil {
			b.Fatal(err)
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "MiB")
		sim.Close()
	}
}
