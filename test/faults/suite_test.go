// Package faults_test proves that the operator keeps its promises while things go wrong. See docs/faults.md.
package faults_test

import (
	"flag"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/test/testbed"
)

var (
	long       = flag.Bool("faults.long", false, "Crash at every moment on both dialects, restore in every order, and play more and longer histories.")
	everyCrash = flag.Bool("faults.every-crash", false, "Crash at every write in all three ways, and play ten histories, in place of a sample of each.")
	seed       = flag.Uint64("faults.seed", 1, "The seed of the first history. It also picks the cases that a short run plays.")

	cluster *testbed.Cluster
)

func TestFaults(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Faults")
}

var _ = BeforeSuite(func() {
	cluster = testbed.StartCluster(testbed.AgentSandboxCRD())
	bePatient()
})

// A failure's journal is hundreds of lines long, so its first and last words are repeated where the log ends.
var _ = ReportAfterSuite("Causes", func(report Report) {
	for _, spec := range report.SpecReports.WithState(types.SpecStateFailureStates) {
		lines := strings.Split(spec.Failure.Message, "\n")
		if len(lines) > 10 {
			lines = slices.Delete(lines, 2, len(lines)-8)
		}
		AddReportEntry(spec.LeafNodeText, strings.Join(lines, "\n"))
	}
})

// bePatient allows for the many operators that share the machine, and the API server.
func bePatient() {
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
}

// sideBySide plays cases a few at a time, since each spends most of its time waiting.
func sideBySide[T any](cases []T, play func(T)) {
	var group sync.WaitGroup
	turns := make(chan struct{}, 10)
	for _, c := range cases {
		if turns <- struct{}{}; CurrentSpecReport().Failed() {
			break
		}
		group.Go(func() {
			defer func() { <-turns }()
			defer GinkgoRecover()
			play(c)
		})
	}
	group.Wait()
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// quick is set for make test, which plays a sample of the cases.
func quick() bool { return !*everyCrash && !*long }
