package drain_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/drain"
)

var start = time.Date(2027, 1, 31, 18, 0, 0, 0, time.UTC)

func warned(timeout time.Duration, reminded bool) v1alpha1.DrainStatus {
	return v1alpha1.DrainStatus{StartTime: new(metav1.NewTime(start)), Deadline: new(metav1.NewTime(start.Add(timeout))), Reminded: reminded}
}

var _ = DescribeTable("Deciding, with a timeout of five minutes", func(sessions drain.Sessions, record v1alpha1.DrainStatus, elapsed time.Duration, want drain.Step) {
	step, _ := drain.Decide(sessions, record, 5*time.Minute, start.Add(elapsed))
	Expect(step).To(Equal(want))
},
	Entry("nobody: no notice and no wait", drain.None, v1alpha1.DrainStatus{}, time.Duration(0), drain.Finish),
	Entry("still counting: no notice yet", drain.Checking, v1alpha1.DrainStatus{}, time.Duration(0), drain.Wait),
	Entry("unknown is busy", drain.Unknown, v1alpha1.DrainStatus{}, time.Hour, drain.Warn),
	Entry("a finished drain that somebody joins", drain.Open, v1alpha1.DrainStatus{Complete: true}, time.Hour, drain.Warn),
	Entry("within the grace period", drain.Open, warned(5*time.Minute, false), time.Minute, drain.Wait),
	Entry("near the end", drain.Open, warned(5*time.Minute, false), 270*time.Second, drain.Remind),
	Entry("reminded once", drain.Open, warned(5*time.Minute, true), 299*time.Second, drain.Wait),
	Entry("at the deadline", drain.Open, warned(5*time.Minute, true), 5*time.Minute, drain.Cut),
	Entry("a timeout that was raised", drain.Open, warned(time.Minute, true), 2*time.Minute, drain.Warn),
	Entry("a timeout that was lowered", drain.Open, warned(time.Hour, false), 6*time.Minute, drain.Cut),
)

var _ = It("always warns before it cuts, never cuts early, and ends", func() {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		timeout, now := time.Duration(random.Int64N(int64(time.Hour))), start.Add(time.Duration(random.Int64N(int64(time.Second))))
		first := now
		var record v1alpha1.DrainStatus
		for steps := 0; ; steps++ {
			Expect(steps).To(BeNumerically("<", 6))
			step, next := drain.Decide([]drain.Sessions{drain.Open, drain.Unknown}[random.IntN(2)], record, timeout, now)
			if step == drain.Cut {
				break
			}
			switch step {
			case drain.Warn:
				began := drain.WholeSecond(now)
				record.StartTime, record.Deadline = new(metav1.NewTime(began)), new(metav1.NewTime(drain.Deadline(began, timeout)))
			case drain.Remind:
				record.Reminded = true
			default:
				now = next
			}
		}
		Expect(record.StartTime).NotTo(BeNil())
		Expect(now.Sub(first)).To(And(BeNumerically(">=", timeout), BeNumerically("<", timeout+2*time.Second)))
	}
})

var _ = Describe("The notice", func() {
	It("stays text, whatever it holds", func() {
		dir := GinkgoT().TempDir()
		text := `$(touch made) '"; %s \c`
		script := drain.Announce(text)
		run := exec.Command("/bin/sh", append([]string{"-c", script.Text, "sh"}, script.Args...)...)
		run.Dir, run.Env = dir, []string{"TMPDIR=" + dir}
		Expect(run.Run()).To(Succeed())
		Expect(os.ReadFile(filepath.Join(dir, ".openshell-operator-notice"))).To(ContainSubstring(text))
		Expect(os.ReadDir(dir)).To(HaveLen(1))
	})

	It("has a hook that a Pod does not rewrite", func() {
		Expect(drain.WithHook("")).NotTo(Or(ContainSubstring("$$"), ContainSubstring("$("), ContainSubstring("\n")))
	})

	It("recognises the hook that running sandboxes were created with", func() {
		own, hooked := drain.WithoutHook(`[ -n "${OSOP_NOTICES-}" ] || { export OSOP_NOTICES=$BASHPID; ` +
			`(tail -n 1 -F --pid=$OSOP_NOTICES "${TMPDIR:-/tmp}/.openshell-operator-notice" <&- 2>&- &); }; history -a`)
		Expect(hooked).To(BeTrue())
		Expect(own).To(Equal("history -a"))
	})
})
