package stats

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// The settings of the bootstrap. The first three are the paper's.
const (
	Confidence = 0.95
	Resamples  = 5000
	Seed       = 20260518
	// MinUnits is the least number of units that gets an interval. With three,
	// one resample in 27 is all the smallest, so the interval is only the range.
	MinUnits = 4

	tail = (1 - Confidence) / 2
)

// Interval is the lower and upper end of a confidence interval.
type Interval [2]float64

// Bootstrap returns a percentile interval for each statistic. Item i belongs to
// unit units[i], counted from 0 without gaps, and whole units are resampled.
//
// An interval is nil if there are fewer than MinUnits units, or if so many
// resamples have no estimate that they could fill a tail. Every call starts
// from Seed, so an interval depends on nothing but its own data.
func Bootstrap(units []int, statistics ...Statistic) []*Interval {
	intervals := make([]*Interval, len(statistics))
	if len(units) == 0 || slices.Max(units)+1 < MinUnits {
		return intervals
	}
	estimates := make([][]float64, len(statistics))
	for i := range estimates {
		estimates[i] = make([]float64, 0, Resamples)
	}
	random := rand.NewPCG(Seed, 0)
	drawn := make([]int32, slices.Max(units)+1)
	sample := Sample{drawn, int32(len(drawn))}
	clustered := !slices.Equal(units, Each(len(units)))
	if clustered {
		sample.counts = make([]int32, len(units))
	}
	for range Resamples {
		clear(drawn)
		for range drawn {
			unit, _ := bits.Mul64(random.Uint64(), uint64(len(drawn)))
			drawn[unit]++
		}
		if clustered {
			sample.size = 0
			for item, unit := range units {
				sample.counts[item] = drawn[unit]
				sample.size += drawn[unit]
			}
		}
		for i, statistic := range statistics {
			if estimate := statistic(sample); !math.IsNaN(estimate) {
				estimates[i] = append(estimates[i], estimate)
			}
		}
	}
	for i, values := range estimates {
		if len(values) > Resamples*(1-tail) {
			slices.Sort(values)
			intervals[i] = &Interval{Quantile(values, tail), Quantile(values, 1-tail)}
		}
	}
	return intervals
}

// Each returns the units of n items that are resampled one by one.
func Each(n int) []int {
	units := make([]int, n)
	for i := range units {
		units[i] = i
	}
	return units
}
