package logs

import (
	"path"
	"regexp"

	"github.com/handoff-dataset/handoff-dataset/internal/agentlog/minisweagent"
	"github.com/handoff-dataset/handoff-dataset/internal/jsonscan"
	"github.com/handoff-dataset/handoff-dataset/internal/source"
	"github.com/handoff-dataset/handoff-dataset/internal/source/files"
	"github.com/handoff-dataset/handoff-dataset/schema"
)

func (x *examiner) examineMini(l *log, doc jsonscan.Value) {
	config := doc.Get("info", "config")
	l.task, l.model, l.agent = doc.Get("instance_id").String(), config.Get("model", "model_name").String(), string(schema.LogMiniSWEAgent)
	l.bare = doc.Kind() == jsonscan.Array
	x.learnFromSettings(config)
}

// diffHeader matches a patch. What a model submits may as well be prose.
var diffHeader = regexp.MustCompile(`(?m)^(diff --git |--- .*\r?\n\+\+\+ )`)

func (b *builder) readMini(yield func(files.Record) bool) {
	doc := b.document(b.run.parts[0])
	b.describe("log", doc)
	b.Run.AgentConfigJSON = b.allowed(agentColumn, doc.Get("info", "config"))

	messages, ending := recordsOf(miniLog, doc), doc.Get("info")
	if !ending.Get("exit_status").Known() {
		for _, message := range messages.Elements() {
			if message.Get("role").Is("exit") {
				ending = message.Get("extra")
			}
		}
	}
	status, submission := ending.Get("exit_status").String(), ending.Get("submission").Text()
	b.Run.ExecutionStatus = source.Optional(status)
	message := ending.Get("exception_str").String()
	switch {
	case submission == nil:
	case diffHeader.MatchString(*submission), *submission == "" && status != "":
		b.Run.Patch = submission
	case message == "":
		message = *submission // Version 1 keeps an exception's text here.
	}
	if status != "" && status != minisweagent.Submitted {
		b.fail(status, message)
	}
	yieldAll(messages, yield)
}

// predictionsFile lies beside the folders of a batch's tasks.
const predictionsFile = "preds.json"

// addPredictions takes from a batch's predictions the model and the patch of each log that does not name its model.
func (t *tree) addPredictions(runs []*run) {
	lacking := map[*entry][]*run{}
	for _, r := range runs {
		if r.model != "" || r.format() != schema.LogMiniSWEAgent {
			continue
		}
		for _, dir := range []string{path.Dir(r.file()), path.Dir(path.Dir(r.file()))} {
			if e := t.byName[path.Join(dir, predictionsFile)]; e != nil {
				lacking[e] = append(lacking[e], r)
				break
			}
		}
	}
	var reader files.Reader
	for e, runs := range lacking {
		folder := open(&reader, t.root, "")
		predictions := folder.Object(e.name)
		e.used, e.problems = true, problemsOf(folder)
		for _, r := range runs {
			prediction := predictions.Get(r.id.Task)
			r.model, r.patch = prediction.Get("model_name_or_path").String(), prediction.Get("model_patch").Text()
		}
	}
}
