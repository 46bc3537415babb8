package runid

import "testing"

func TestCoversWholeFolderNames(t *testing.T) {
	const run = "a__b-12/qwen_to_gemma/kind/view/r01"
	for key, want := range map[string]bool{
		run: true, "a__b-12": true, "a__b-12/": true, "a__b-12/qwen_to_gemma": true,
		"a__b-1": false, "a__b-12/qwen": false, "": false, "/": false, run + "/more": false,
	} {
		if got := Covers(key, run); got != want {
			t.Errorf("Covers(%q) = %t", key, got)
		}
	}
}

func TestIsAttempt(t *testing.T) {
	for name, want := range map[string]bool{"r01": true, "r99": true, "r00": false, "r1": false, "r100": false, "R01": false, "r0x": false} {
		if got := IsAttempt(name); got != want {
			t.Errorf("IsAttempt(%q) = %t", name, got)
		}
	}
}
