package drain

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/openshell-operator/openshell-operator/api/v1alpha1"
)

// Word returns the record as it is once the terminals have been told, now, of its deadline.
func Word(record v1alpha1.DrainStatus, requests []Request, now time.Time) v1alpha1.DrainStatus {
	now = WholeSecond(now)
	if !told(&record) {
		record.StartTime, record.Deadline = new(metav1.NewTime(now)), new(metav1.NewTime(now))
	}
	until := deadline(&record, requests, now)
	record.Deadline = new(metav1.NewTime(until))
	record.Reminded = !now.Before(reminderTime(&record))
	record.Message = fmt.Sprintf("%s. Sessions end at %s (in %s). Save your work and log out.",
		requests[0].Notice, until.UTC().Format("2006-01-02 15:04:05 MST"), duration.HumanDuration(max(until.Sub(now), 0)))
	return record
}

// cutTime is when sessions may be cut with no further notice. It is the deadline that was told, or a later one that
// the requests now allow. Only an edit to the Sandbox's own timeout makes it sooner.
func cutTime(record *v1alpha1.DrainStatus, requests []Request) time.Time {
	cut := later(record.Deadline.Time, soonest(requests, record.StartTime.Time))
	if own := requests[0].OwnTimeout; own != nil {
		cut = earlier(cut, WholeSecond(record.StartTime.Add(*own)))
	}
	return cut
}

// deadline is the one to tell now. A request that wants it sooner than cutTime starts its grace period from now, so the
// terminals get a new notice and time to act on it.
func deadline(record *v1alpha1.DrainStatus, requests []Request, now time.Time) time.Time {
	return earlier(cutTime(record, requests), soonest(requests, later(WholeSecond(now), record.StartTime.Time)))
}

func soonest(requests []Request, start time.Time) time.Time {
	first := requests[0].deadline(start)
	for _, request := range requests[1:] {
		first = earlier(first, request.deadline(start))
	}
	return first
}

func reminderTime(record *v1alpha1.DrainStatus) time.Time {
	return record.Deadline.Add(-min(30*time.Second, record.Deadline.Sub(record.StartTime.Time)/4))
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
