// Package version names this version of the tool.
package version

// Name is the tool's name, as a manifest records it.
const Name = "handoff-dataset"

// number is a constant, not read from the build information, because it goes
// into every release and a release's bytes must not depend on how the binary was built.
const number = "0.2.0"

// String returns the version number.
func String() string { return number }
