package logs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/handoff-dataset/handoff-dataset/internal/source/files"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

// defaultKind is that of a checkpoint whose row names none.
const defaultKind = "handoff"

// faultsShown is the most faults of a links file that one error lists.
const faultsShown = 10

// checkpoint is a predecessor's work up to and including one record.
type checkpoint struct {
	predecessor *run
	step        int64
	kind        string
	// line is that of the first row that names it.
	line int
}

func (c *checkpoint) id() string {
	return strings.TrimPrefix(fmt.Sprintf("%s_step_%d", c.predecessor.id.Attempt, c.step), "_")
}

// linker applies a links file.
type linker struct {
	*tree
	// dir is the file's folder, at which its paths start.
	dir string
	// runsAt holds the runs under the path of each of their logs, and of each folder above those.
	runsAt map[string][]*run
	// lineOf holds the line that made each run a takeover.
	lineOf map[*run]int
	// spelling holds each view and kind as it was first typed.
	spelling map[string]string
}

// errElsewhere is for a path that exists, but not in this source. An export may have several.
var errElsewhere = errors.New("lies outside SOURCE")

// link makes takeovers of the runs that a links file names.
func (t *tree) link(name string, runs []*run) error {
	file, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	rows, unknown, err := readLinkRows(name)
	if err != nil {
		return fmt.Errorf("links %s: %w", name, err)
	}
	warn := func(message, hint string) {
		t.warnings = append(t.warnings, schema.Finding{Code: schema.ConfigUnused, Severity: schema.SeverityWarning, Path: filepath.Base(name), Message: message, Hint: hint})
	}
	for _, column := range unknown {
		warn(fmt.Sprintf("the column %.40q is not read", column), "the columns are "+strings.Join(linkColumns, ", "))
	}
	l := linker{tree: t, dir: filepath.Dir(file), runsAt: indexByPath(runs), lineOf: map[*run]int{}, spelling: map[string]string{}}
	if rel, ok := l.within(file); ok && t.byName[rel] != nil {
		t.byName[rel].used = true
	}
	var faults []string
	for _, row := range rows {
		if err := l.apply(row); errors.Is(err, errBothElsewhere) {
			warn(fmt.Sprintf("line %d links two logs that lie outside this source", row.line), "export the folder that holds all the logs")
		} else if err != nil {
			faults = append(faults, fmt.Sprintf("line %d: %v", row.line, err))
		}
	}
	if len(faults) > faultsShown {
		faults = append(faults[:faultsShown], fmt.Sprintf("and %d more", len(faults)-faultsShown))
	}
	if len(faults) > 0 {
		return fmt.Errorf("links %s, %s", name, strings.Join(faults, "\n  "))
	}
	return nil
}

var errBothElsewhere = errors.New("both logs lie outside SOURCE")

func indexByPath(runs []*run) map[string][]*run {
	index := map[string][]*run{}
	for _, r := range runs {
		paths := []string{r.path}
		for _, part := range r.parts {
			file := files.PlainName(part.entry.path)
			paths = append(paths, file, part.entry.name, linePath(file, part.span), linePath(part.entry.path, part.span), file+"#"+part.task, part.entry.path+"#"+part.task)
			if part.entry.conversation != nil {
				paths = append(paths, strings.TrimPrefix(file+"/"+eventsFolder, "./"))
			}
		}
		paths = slices.AppendSeq(paths, foldersAbove(r.file()))
		slices.Sort(paths)
		for _, path := range slices.Compact(paths) {
			index[norm.NFC.String(path)] = append(index[norm.NFC.String(path)], r)
		}
	}
	return index
}

// within returns a path relative to the source's root, whichever links the two were reached through.
func (l *linker) within(file string) (rel string, ok bool) {
	for _, pair := range [][2]string{{l.root, file}, {realPath(l.root), filepath.Join(realPath(filepath.Dir(file)), filepath.Base(file))}} {
		if rel, err := filepath.Rel(pair[0], pair[1]); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel), true
		}
	}
	return "", false
}

// find returns the run whose log a cell names.
func (l *linker) find(column, cell string) (*run, error) {
	if cell == "" {
		return nil, fmt.Errorf("the %s is empty; give the path of a log", column)
	}
	file := filepath.FromSlash(strings.ReplaceAll(cell, `\`, "/"))
	if !filepath.IsAbs(file) {
		file = filepath.Join(l.dir, file)
	}
	rel, inside := l.within(file)
	// An accent may be typed as one character and stored as two.
	runs := l.runsAt[norm.NFC.String(files.PlainName(rel))]
	_, err := os.Stat(strings.SplitN(file, "#", 2)[0])
	named := fmt.Sprintf("the %s %.300q", column, cell)
	switch e := l.byName[files.PlainName(rel)]; {
	case len(runs) == 1:
		return runs[0], nil
	case len(runs) > 1:
		return nil, fmt.Errorf("%s holds %d runs; name one log, or one line of a file as FILE#TASK or FILE:LINE", named, len(runs))
	case e != nil && len(e.problems) > 0:
		return nil, fmt.Errorf("%s cannot be read (%s); restore it, or remove the row", named, e.problems[0].Problem)
	case err != nil:
		return nil, fmt.Errorf("%s does not exist; paths start at the folder of the links file", named)
	case !inside || l.single:
		return nil, fmt.Errorf("%s %w; export the folder that holds both logs", named, errElsewhere)
	}
	return nil, fmt.Errorf("%s is not the log of a run; `export --dry-run` lists what is left out", named)
}

func (l *linker) apply(row linkRow) error {
	takeover, runErr := l.find("run", row.run)
	predecessor, predecessorErr := l.find("predecessor", row.predecessor)
	if errors.Is(runErr, errElsewhere) && errors.Is(predecessorErr, errElsewhere) {
		return errBothElsewhere
	}
	step, stepErr := parseStep(row.step)
	kind := cmp.Or(row.kind, defaultKind)
	if err := cmp.Or(runErr, predecessorErr, stepErr, l.checkName("view", row.view), l.checkName("kind", kind)); err != nil {
		return err
	}
	at := slices.IndexFunc(predecessor.checkpoints, func(c *checkpoint) bool { return c.step == step })
	switch earlier := takeover.from; {
	case takeover == predecessor:
		return errors.New("the run and the predecessor are the same log")
	case earlier != nil && earlier.predecessor == predecessor && earlier.step == step && earlier.kind == kind && takeover.id.View == row.view:
		return nil
	case earlier != nil:
		return fmt.Errorf("line %d gives this run another predecessor, step, view or kind; keep one of the two rows", l.lineOf[takeover])
	case predecessor.from != nil:
		return chainError(l.lineOf[predecessor])
	case len(takeover.checkpoints) > 0:
		return chainError(takeover.checkpoints[0].line)
	case takeover.task != "" && predecessor.task != "" && takeover.id.Task != predecessor.id.Task:
		return fmt.Errorf("the run worked on the task %.200q, but the predecessor on %.200q; correct the row", takeover.task, predecessor.task)
	case step >= predecessor.records():
		return fmt.Errorf("the step is %d, but the predecessor has %d records, counted from 0", step, predecessor.records())
	case at >= 0 && predecessor.checkpoints[at].kind != kind:
		return fmt.Errorf("line %d gives this predecessor and step the kind %.40q; one checkpoint has one kind", predecessor.checkpoints[at].line, predecessor.checkpoints[at].kind)
	case at < 0:
		at, predecessor.checkpoints = len(predecessor.checkpoints), append(predecessor.checkpoints, &checkpoint{predecessor, step, kind, row.line})
	}
	takeover.from, takeover.id.View, l.lineOf[takeover] = predecessor.checkpoints[at], row.view, row.line
	return nil
}

func chainError(otherLine int) error {
	return fmt.Errorf("with line %d, a takeover would itself be taken over, which a release cannot hold; keep one of the two rows", otherLine)
}

// checkName checks a cell that becomes a part of a run id.
func (l *linker) checkName(column, name string) error {
	key := column + words(name)
	switch l.spelling[key] = cmp.Or(l.spelling[key], name); {
	case name == "":
		return fmt.Errorf("the %s is empty; give a name such as repo_only", column)
	case name != idPart(name):
		return fmt.Errorf("the %s %.40q cannot be part of a run id; use letters, digits and _", column, name)
	case name != l.spelling[key]:
		return fmt.Errorf("the %s %.40q is spelt %.40q in an earlier row; use one spelling, or they count as two", column, name, l.spelling[key])
	}
	return nil
}

// readLinks fills in a takeover's checkpoint, or a predecessor's checkpoints. Nobody graded those.
func (b *builder) readLinks() {
	if b.run.from != nil {
		b.Run.CheckpointID = new(b.run.from.id())
	}
	for _, c := range b.run.checkpoints {
		b.Checkpoints = append(b.Checkpoints, &schema.Checkpoint{
			InitialRunID: b.Run.RunID, InstanceID: b.run.id.Task, Predecessor: b.run.id.Predecessor,
			CheckpointID: c.id(), CheckpointKind: new(c.kind), Step: new(c.step), Outcome: schema.Missing,
		})
	}
	slices.SortFunc(b.Checkpoints, func(x, y *schema.Checkpoint) int { return cmp.Compare(*x.Step, *y.Step) })
}
