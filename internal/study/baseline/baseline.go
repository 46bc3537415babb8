// Package baseline chooses the view that a study's other views are compared
// with, for the report and the viewer alike.
package baseline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff-dataset/handoff-dataset/internal/study/runid"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// Choice is the baseline view.
type Choice struct {
	View string
	// Hint says how to choose another, if the study has views and View is not among them.
	Hint string
}

// Choose returns the view that --baseline names, else the manifest's, else repo_only.
// views are those that the release's takeovers have. It is an error for the flag to name another.
func Choose(flag string, manifest *schema.Manifest, views []string) (Choice, error) {
	choice := Choice{View: cmp.Or(flag, manifest.BaselineView, runid.RepoOnly)}
	listed := strings.Join(slices.Compact(slices.SortedFunc(slices.Values(views), runid.CompareLabels)), ", ")
	switch {
	case slices.Contains(views, choice.View):
	case flag != "" && len(views) == 0:
		return Choice{}, fmt.Errorf("--baseline: no run has the view %q, because the release has no takeovers", flag)
	case flag != "":
		return Choice{}, fmt.Errorf("--baseline: no run has the view %q; the views are %s", flag, listed)
	case len(views) > 0:
		choice.Hint = fmt.Sprintf("No run has the baseline view %s, so no view is compared with it. "+
			"Name the baseline with --baseline VIEW, or with baseline_view in the export's config. The views are %s.", choice.View, listed)
	}
	return choice, nil
}
