package main

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestSamplesFollowThePeersPattern(t *testing.T) {
	for _, c := range []struct {
		rule   peerRule
		sample string
		alone  bool
	}{
		{peerRule{Regex: `(?i)\b(Lab_(?:a|b)[a-f]{8,12}\d?)(?:\s|$)`, Keywords: []string{"lab_"}}, `^output:\nLab_[abAB][a-fA-F]{8,12}\d?\n$`, true},
		{peerRule{Regex: `(?i)lab\w*['"]?\s*[=:]\s*['"]?(\d{20})`, Keywords: []string{"lab"}}, `(?i)lab.*\d{20}`, false},
	} {
		samples, alone := c.rule.samples(rand.New(rand.NewPCG(1, 1)))
		if len(samples) != samplesPerRule || alone != c.alone || samples[0] == samples[1] {
			t.Fatalf("%s: got %q, %v", c.rule.Regex, samples, alone)
		}
		for _, sample := range samples {
			if !regexp.MustCompile(c.sample).MatchString(sample) {
				t.Errorf("%s: got %q", c.rule.Regex, sample)
			}
		}
	}
}
