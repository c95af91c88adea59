package main

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"
)

// rounds are the repeats of one measure.
type rounds []round

type round struct {
	took time.Duration
	// cpu has the seconds of each process, by the start of its name.
	cpu map[string]float64
}

func timed(what string, times *rounds, run func() error) error {
	began, before := time.Now(), cpuSeconds()
	err := run()
	this := round{time.Since(began), cpuSeconds()}
	fmt.Printf("%s: %.1f s. CPU:", what, this.took.Seconds())
	for _, name := range slices.Sorted(maps.Keys(this.cpu)) {
		this.cpu[name] -= before[name]
		fmt.Printf(" %s %.1f", name, this.cpu[name])
	}
	fmt.Println()
	*times = append(*times, this)
	return err
}

func (r rounds) median() time.Duration {
	return medianOf(r, func(each round) time.Duration { return each.took })
}

// cpu is a program's median. Linux keeps 15 characters of its name.
func (r rounds) cpu(program string) float64 {
	return medianOf(r, func(each round) float64 { return each.cpu[fmt.Sprintf("%.15s", filepath.Base(program))] })
}

func medianOf[T cmp.Ordered](r rounds, read func(round) T) T {
	var values []T
	for _, each := range r {
		values = append(values, read(each))
	}
	return percentile(values, 50)
}

func percentile[T cmp.Ordered](values []T, percent int) T {
	return slices.Sorted(slices.Values(values))[(len(values)*percent+99)/100-1]
}
