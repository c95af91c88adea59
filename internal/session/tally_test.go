package session

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
	"github.com/openshell-operator/openshell-operator/internal/openshell"
)

const unknown = -1

// diary writes a sandbox's log, and tells a tally each line that is not lost.
type diary struct {
	tally
	now time.Time
	log []openshell.LogLine
}

func (d *diary) write(source openshell.LogSource, format string, args ...any) {
	d.now = d.now.Add(time.Millisecond)
	line := openshell.LogLine{Time: d.now, Source: source, Message: fmt.Sprintf(format, args...)}
	d.log = append(d.log, line)
	d.apply(line, line.Relay(openshell.Dialect00), d.now)
}

func channel(n int) string { return fmt.Sprintf("%08d-0000-4000-8000-000000000000", n) }

func (d *diary) answered() {
	d.write(openshell.SourceGateway, "supervisor session: relay opened successfully")
}
func (d *diary) accepted() { d.write(openshell.SourceGateway, "supervisor session: accepted") }
func (d *diary) opened(n int) {
	d.write(openshell.SourceSandbox, "NET:OPEN [INFO] [msg:ssh relay open (channel_id=%s, target=unix:/s)]", channel(n))
}
func (d *diary) open(n int) { d.answered(); d.opened(n) }
func (d *diary) close(n int) {
	d.write(openshell.SourceSandbox, "NET:CLOSE [INFO] [msg:ssh relay closed (channel_id=%s, target=unix:/s)]", channel(n))
}

func (d *diary) noise(lines int) {
	for range lines {
		d.write(openshell.SourceSandbox, "noise")
	}
}

// settled is the count once every line has had time to arrive.
func (d *diary) settled() int {
	d.now = d.now.Add(lateness)
	if !d.known(d.now) {
		return unknown
	}
	return len(d.sessions)
}

// restart is a new operator, which has the checkpoint and what the gateway still holds.
func (d *diary) restart(saved *v1alpha1.Tally, instance string) {
	held := d.log[max(0, len(d.log)-openshell.LogCapacity):]
	d.tally = resume(saved, held, &openshell.Sandbox{Phase: openshell.PhaseReady, InstanceID: instance}, openshell.Dialect00)
}

var _ = Describe("The tally", func() {
	var d *diary
	BeforeEach(func() { d = &diary{now: time.Unix(1_800_000_000, 0), tally: tally{instance: "first"}} })

	It("ignores repeats and closes that it never saw open", func() {
		d.open(1)
		d.opened(1)
		d.close(7)
		Expect(d.settled()).To(Equal(1))
	})

	It("is unknown after a lost open line, whatever comes later", func() {
		d.answered()
		Expect(d.known(d.now)).To(BeTrue(), "the line may only be late")
		Expect(d.exact(d.now)).To(BeFalse())
		Expect(d.settled()).To(Equal(unknown))
		d.open(2)
		d.close(2)
		Expect(d.known(d.now)).To(BeFalse())
	})

	It("takes the two lines of a relay in either order, but carries no credit forward", func() {
		d.opened(1)
		d.answered()
		Expect(d.settled()).To(Equal(1))
		d.opened(2)
		Expect(d.settled()).To(Equal(2))
		d.answered()
		Expect(d.settled()).To(Equal(unknown))
	})

	It("doubts a session that outlives its supervisor's connection", func() {
		d.open(1)
		d.accepted()
		Expect(d.settled()).To(Equal(unknown))
		d.close(1)
		Expect(d.settled()).To(BeZero())
	})

	DescribeTable("goes back to zero only at a stop or a new start", func(sandbox openshell.Sandbox, want int) {
		d.open(1)
		d.observe(&sandbox)
		Expect(d.settled()).To(Equal(want))
	},
		Entry(nil, openshell.Sandbox{Phase: openshell.PhaseStopped}, 0),
		Entry(nil, openshell.Sandbox{Phase: openshell.PhaseReady, InstanceID: "second"}, 0),
		Entry(nil, openshell.Sandbox{Phase: openshell.PhaseStopping}, 1),
		Entry(nil, openshell.Sandbox{Phase: openshell.PhaseError, InstanceID: "first"}, 1),
		Entry(nil, openshell.Sandbox{Phase: openshell.PhaseProvisioning}, 1),
	)

	DescribeTable("resumes only while the log still holds its checkpoint and a line before it", func(gap, want int) {
		d.open(1)
		d.noise(3000)
		saved := d.checkpoint(d.now)
		d.noise(gap)
		d.restart(saved, "first")
		Expect(d.settled()).To(Equal(want))
	}, Entry(nil, 0, 1), Entry(nil, 1998, 1), Entry(nil, 1999, unknown), Entry(nil, 2000, unknown))

	It("does not resume from a twin of its checkpoint's line", func() {
		line := openshell.LogLine{Time: d.now, Source: openshell.SourceSandbox, Message: "twin"}
		other := openshell.LogLine{Time: d.now, Source: openshell.SourceSandbox, Message: "other"}
		d.log = slices.Repeat([]openshell.LogLine{other, line}, openshell.LogCapacity)
		d.restart(&v1alpha1.Tally{Mark: fingerprintOf(line).String()}, "first")
		Expect(d.settled()).To(Equal(unknown))
	})

	It("keeps only the new start's sessions after a stop and start that it missed", func() {
		d.open(1)
		saved := d.checkpoint(d.now)
		d.accepted()
		d.open(2)
		d.restart(saved, "second")
		Expect(d.sessions).To(Equal(map[string]bool{channel(2): false}))
	})

	It("holds a bounded number of relays whose close never comes", func() {
		for n := range 3 * maxRelays {
			d.open(n)
		}
		Expect(d.sessions).To(HaveLen(maxRelays))
		Expect(d.settled()).To(Equal(unknown))
		d.settle(3*maxRelays, &echo{})
		Expect(d.settled()).To(Equal(unknown), "a count of sockets that it cannot hold settles nothing")
	})

	It("holds a bounded number of open lines that the gateway never matches", func() {
		for range 3 * maxRelays {
			d.pay(d.now)
		}
		Expect(d.early).To(HaveLen(maxRelays))
	})

	It("marks lines as released checkpoints do", func() {
		Expect(fingerprintOf(openshell.LogLine{Time: d.now, Source: openshell.SourceSandbox, Message: "noise"}).String()).To(Equal("9b6f94c83130c20d"))
	})

	It("never shows fewer sessions than there are, through lost lines, noise and restarts", func() {
		var known int
		for seed := range uint64(60) {
			random, live := rand.New(rand.NewPCG(seed, 0)), []int{}
			d = &diary{now: time.Unix(1_800_000_000, 0)}
			var saved *v1alpha1.Tally
			for step := range 60 {
				lost := random.IntN(25) == 0
				switch act := random.IntN(10); {
				case act < 4:
					live = append(live, step)
					if d.answered(); !lost {
						d.opened(step)
					}
				case act < 7 && len(live) > 0:
					if !lost {
						d.close(live[0])
					}
					live = live[1:]
				case act == 7:
					d.noise(random.IntN(900))
				case act == 8:
					d.restart(saved, "")
				default:
					if checkpoint := d.checkpoint(d.now); checkpoint != nil {
						saved = checkpoint
					}
				}
				if count := d.settled(); count != unknown {
					known++
					Expect(count).To(BeNumerically(">=", len(live)), "seed %d, step %d", seed, step)
				}
			}
		}
		Expect(known).To(BeNumerically(">", 1000), "a tally that never knows would pass too")
	})
})
