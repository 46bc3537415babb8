package schema

// FormatVersion is the newest release format that this version reads and writes.
const FormatVersion = 1

// Kind says which tables a release has.
type Kind string

// The kinds of release.
const (
	KindTrajectories Kind = "trajectories"
	KindContinuity   Kind = "continuity"
)

// Manifest is a release's manifest.json. Readers ignore keys that they do not know.
type Manifest struct {
	FormatVersion int                  `json:"format_version"`
	Kind          Kind                 `json:"kind"`
	Tool          Tool                 `json:"tool"`
	Tables        map[string]TableSize `json:"tables"`
	// Files lists every file but the manifest and SHA256SUMS, by path.
	Files []File `json:"files"`

	// Redactions counts each marker in the cells of all tables.
	Redactions map[string]int64 `json:"redactions"`
	// Flags counts the distinct flagged values that no review has decided.
	Flags map[Code]int `json:"flags"`
	// Reviewed counts the distinct flagged values that a review has decided.
	Reviewed Reviewed `json:"reviewed"`
	// Kept holds the SHA-256 of each value or mail domain that was left in on purpose.
	Kept []string `json:"kept"`

	// The remaining fields belong to trajectory releases.
	Tasks           []string          `json:"tasks,omitzero"`
	Models          map[string]string `json:"models,omitzero"`
	MainPredecessor string            `json:"main_predecessor,omitzero"`
	Coverage        map[Subset]int64  `json:"coverage,omitzero"`
	// Expect holds the run counts that the author's config demanded.
	Expect map[Subset]int64 `json:"expect,omitzero"`
	// Unpinned lists the labels whose id in Models was read from the runs, not set by the config.
	Unpinned []string `json:"unpinned,omitzero"`
	// Excluded counts left-out folders by reason. Their names may be private.
	Excluded         map[string]int `json:"excluded,omitzero"`
	ExcludedByConfig []Exception    `json:"excluded_by_config,omitzero"`
	Accepted         []Exception    `json:"accepted,omitzero"`
	// Allow holds the fields that the config added to the allowlist, by column.
	Allow map[string][]string `json:"allow,omitzero"`
}

// Tool names the program that wrote a release.
type Tool struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// TableSize is the size of one table.
type TableSize struct {
	Rows int64 `json:"rows"`
}

// File is one file of a release. Path is relative and uses slashes.
type File struct {
	Path   string `json:"path"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Reviewed counts distinct flagged values by the decision taken on them.
type Reviewed struct {
	Kept     int `json:"kept"`
	Redacted int `json:"redacted"`
}

// Exception is a run that the author excluded or accepted by hand.
type Exception struct {
	RunID  string `json:"run_id"`
	Reason string `json:"reason"`
}
