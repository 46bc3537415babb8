package main

// What the export has to find. All of it is invented.
const (
	runsRoot     = "/home/tlindqvist/handoff/data/experiments/example/runs/"
	endpoint     = "http://gpu-07.lab.internal:8000/v1"
	headerSecret = "orchard-lantern-4417-copper"
	contact      = "maintainer@toyworks-pagelet.org"
)

var models = map[string]string{"qwen": "openai/Qwen/Qwen3.6-27B", "gemma": "openai/google/gemma-4-31B-it"}

const (
	firstEdit   = "first_meaningful_modification"
	firstResult = "post_first_validation_result"
	repairEdit  = "post_failed_repair_edit"
)

// study plays every run and returns the files that the harness would have left.
func study() files {
	f := files{"selected.txt": escaping.id + "\n" + slugs.id + "\n"}
	escapingStory(f)
	slugStory(f)
	leftovers(f)
	return f
}

func escapingStory(f files) {
	const done = "render() now escapes the title once and uses it for both <title> and the heading. The body is unchanged, and all five tests pass."

	r := begin(f, escaping, "qwen")
	r.demo("I'll reproduce the report before reading any code.")
	r.view("The script tag comes through twice. Let me see how the page is put together.")
	r.edit(partial, "link() already uses html.escape, so render() should do the same for the title.")
	r.checkpoint(firstEdit, notes{})
	r.test("Now the tests.")
	halfDone := r.checkpoint(firstResult, notes{
		cause: "render() in pagelet/render.py puts the title into the page unescaped, in two places.",
		done:  "Escaped the title inside <title>.",
		next:  "test_heading_is_text still fails: the <h1> gets the raw title. Leave the body alone.",
	})
	r.edit(fixed, "I missed the heading, which takes the same value. Escape once and use it twice.")
	r.checkpoint(repairEdit, notes{})
	r.test("")
	r.finish(done)

	r = halfDone.takeOver("gemma", "repo_only", "r01")
	r.list("I don't know what was done so far, so I'll look around first.")
	r.history("The history may say what the previous agent was after.")
	r.demo("No commit mentions it. Does the bug still occur?")
	r.view("Half of it is fixed. The heading is still raw.")
	r.edit(broken, "To be safe, I'll escape everything that goes into the page.")
	r.finish("All values are now escaped before they reach the template.")

	r = halfDone.takeOver("gemma", "repo_only", "r02")
	r.view("First the file that the issue points at.")
	r.test("The title is escaped in one place only. The tests should confirm that.")
	r.edit(fixed, "Only the heading is left.")
	r.test("")
	r.finish(done)

	for _, attempt := range []string{"r01", "r02"} {
		r = halfDone.takeOver("gemma", "raw_trace", attempt)
		r.edit(fixed, "The trace ends with test_heading_is_text failing, and shows why: heading=title is still raw.")
		r.test("")
		r.finish(done)

		r = halfDone.takeOver("gemma", "structured_notes", attempt)
		if attempt == "r01" {
			r.demo("The notes say that the heading is still raw. I'll check that before relying on it.")
		}
		r.edit(fixed, "The heading needs the escaped title too. The body has to stay HTML.")
		r.test("")
		r.finish(done)
	}

	r = halfDone.takeOver("gemma", "summary_notes", "r01")
	r.view("The summary names render(). Let me see it as it is now.")
	r.edit(fixed, "The heading still gets the raw title.")
	r.test("")
	r.finish(done)

	r = halfDone.takeOver("gemma", "summary_notes", "r02")
	r.edit(fixed, "The summary says what is left: escape the heading as well.")
	r.graderCrashes = true
	r.finish("The heading is escaped too now. I did not run the tests again.")

	r = begin(f, escaping, "gemma")
	r.view("The issue is about rendering, so I'll start with render.py.")
	r.edit(fixed, "The title is used twice and never escaped.")
	solved := r.checkpoint(firstEdit, notes{
		cause: "render() used the title without escaping it.",
		done:  "Escaped the title for both <title> and the heading.",
		next:  "Nothing has been run since the edit. Run tests/test_render.py.",
	})
	r.finish("render() escapes the title wherever it appears.")

	for _, view := range []string{"repo_only", "raw_trace", "summary_notes", "structured_notes"} {
		r = solved.takeOver("qwen", view, "r01")
		if view == "repo_only" {
			r.demo("Let me reproduce the issue.")
			r.view("It does not reproduce. Has somebody fixed it already?")
		}
		r.test("The change looks complete but is untested.")
		r.finish("The existing change is correct and all five tests pass, so I kept it.")
	}
}

func slugStory(f files) {
	const done = "slugify() now joins the runs of letters and digits with single hyphens. All five tests pass."

	r := begin(f, slugs, "qwen")
	r.view("Let me read slugify first.")
	r.edit(partial, "Each unwanted character becomes its own hyphen. A + collapses them.")
	early := r.checkpoint(firstEdit, notes{
		cause: "slugify() replaces each character that is not a letter or digit with its own hyphen.",
		done:  "Made the pattern match whole runs.",
		next:  "Untested. The issue also asks for no hyphen at either end.",
	})
	r.test("")
	r.checkpoint(firstResult, notes{})
	r.think("A trailing ! still leaves a hyphen. Collecting the words and joining them avoids both faults at once.")
	r.edit(broken, "")
	regressed := r.checkpoint(repairEdit, notes{
		cause: "slugify() left repeated and trailing hyphens.",
		done:  "Rewrote it to join the words that re.findall returns.",
		next:  "The rewrite is untested. Check that it keeps digits.",
	})
	r.finish("slugify() now joins the words of the title with single hyphens.")

	r = early.takeOver("qwen", "repo_only", "r01")
	r.demo("I'll start from the example in the issue.")
	r.view("Better than reported, but one hyphen trails.")
	r.test("")
	r.edit(fixed, "Joining the words leaves no hyphen at the ends.")
	r.finish("slugify() no longer leaves a hyphen at either end.")

	for _, view := range []string{"raw_trace", "summary_notes", "structured_notes"} {
		r = early.takeOver("qwen", view, "r01")
		r.edit(fixed, "Repeated hyphens are dealt with, but not those at the ends. Joining the words handles both.")
		r.test("")
		r.finish(done)
	}

	r = regressed.takeOver("gemma", "repo_only", "r01")
	r.test("Let me see where things stand.")
	r.view("A test about digits fails, which the issue does not mention.")
	r.edit(untouched, "That looks like a regression. I'll go back to the original line.")
	r.finish("I reverted a change that dropped digits from slugs.")

	r = regressed.takeOver("gemma", "raw_trace", "r01")
	r.test("The trace ends with an edit that was never tested.")
	r.fail("LLMServiceUnavailableError", "Connection to "+endpoint+" was refused after 5 attempts.")

	r = regressed.takeOver("gemma", "summary_notes", "r01")
	r.demo("The summary says that the rewrite is untested.")
	r.finish("The slug has single hyphens and none at the ends, so the issue is fixed.")

	r = regressed.takeOver("gemma", "structured_notes", "r01")
	r.test("The notes ask whether digits survive.")
	r.edit(fixed, "They don't: the pattern only takes letters.")
	r.test("")
	r.finish(done)
}

// leftovers adds the folders that gather in any real study, and that an export leaves out.
func leftovers(f files) {
	repeated := "runs/" + escaping.id + "/qwen_to_gemma/" + firstResult + "/repo_only/"
	f.json(repeated+"r01_old/run_error.json", object{"type": "KeyboardInterrupt", "message": ""})
	f.json(repeated+"r03/summary.json", object{"role": "takeover", "task_id": escaping.id, "events": 0})
	f.json("runs/toyworks__pagelet-7/qwen/initial/metadata.json", object{"run_id": "toyworks__pagelet-7/qwen/initial", "task_id": "toyworks__pagelet-7"})
	placeholder := escaping.id + "/gemma_to_qwen/" + repairEdit + "/repo_only/r01"
	f.json("runs/"+placeholder+"/metadata.json", object{
		"run_id": placeholder, "task_id": escaping.id, "role": "takeover", "handoff_view": "repo_only",
		"checkpoint_id": nil, "checkpoint_kind": repairEdit, "skipped": "missing_checkpoint",
	})
}
