package stats

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"
)

func TestQuantile(t *testing.T) {
	for q, want := range map[float64]float64{0: 10, 0.5: 25, 0.9: 79, 1: 100} {
		if got := Quantile([]float64{10, 20, 30, 100}, q); math.Abs(got-want) > 1e-9 {
			t.Errorf("quantile %v is %v, want %v", q, got, want)
		}
	}
	if got := Quantile(nil, 0.5); !math.IsNaN(got) {
		t.Errorf("the median of nothing is %v", got)
	}
}

func TestMcNemarIsTheBinomialTest(t *testing.T) {
	if got := McNemar(0, 0); got != 1 {
		t.Errorf("p without discordant pairs is %v", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		b, c := rapid.IntRange(1, 3000).Draw(t, "b"), rapid.IntRange(0, 3000).Draw(t, "c")
		want := min(1, 2*distuv.Binomial{N: float64(b + c), P: 0.5}.CDF(float64(min(b, c))))
		if got := McNemar(b, c); math.Abs(got-want) > 1e-9*want+1e-300 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestCountedStatisticsEqualThoseOfCopies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.SampledFrom([]float64{0, 1, 2, 7, 40, math.NaN()})).Draw(t, "values")
		var sample Sample
		var copies []float64
		var sum float64
		for _, value := range values {
			count := rapid.Int32Range(0, 3).Draw(t, "count")
			sample.counts, sample.size = append(sample.counts, count), sample.size+count
			if !math.IsNaN(value) {
				copies = append(copies, slices.Repeat([]float64{value}, int(count))...)
				sum += value * float64(count)
			}
		}
		slices.Sort(copies)
		got := []float64{Median(values)(sample), Mean(values)(sample)}
		if want := []float64{Quantile(copies, 0.5), sum / float64(len(copies))}; slices.Compare(got, want) != 0 {
			t.Fatalf("median and mean are %v, want %v", got, want)
		}
	})
}

func TestResamplingClustersWidensTheInterval(t *testing.T) {
	// 100 clusters of 9 equal values carry the information of 100 values.
	var values []float64
	var clusters []int
	for item := range 900 {
		values, clusters = append(values, float64(item/9%2)), append(clusters, item/9)
	}
	for n, units := range map[float64][]int{900: Each(900), 100: clusters} {
		got, margin := *Bootstrap(units, Mean(values))[0], 1.96*0.5/math.Sqrt(n)
		if math.Abs(got[0]-(0.5-margin)) > margin/8 || math.Abs(got[1]-(0.5+margin)) > margin/8 {
			t.Errorf("%v units give %v, want 0.5 ± %.3f", n, got, margin)
		}
	}
}

func TestNoIntervalWithoutGrounds(t *testing.T) {
	if got := Bootstrap(Each(3), Mean([]float64{1, 2, 3}))[0]; got != nil {
		t.Errorf("three units gave %v", *got)
	}
	after, before := Median([]float64{1, 2, 3, 4, 5}), Median([]float64{0, 0, 5, 5, 5})
	got := Bootstrap(Each(5), Change(after, before), after)
	if got[0] != nil || got[1] == nil {
		t.Errorf("got %v; only the change, whose divisor is often zero, should lack an interval", got)
	}
}

func TestHolm(t *testing.T) {
	// Sorted, they are multiplied by 5, 4, 3, 2 and 1, and none may fall below the one before.
	got := Holm([]float64{0.75, 0.015625, 0.125, 0.625, 0.109375})
	for i, want := range []float64{1, 0.078125, 0.4375, 1, 0.4375} {
		if got[i] != want {
			t.Errorf("got %v, want %v at %d", got, want, i)
		}
	}
}
