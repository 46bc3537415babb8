package main

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A task is a bug in one file of the invented repository toyworks/pagelet.
type task struct {
	id, difficulty, commit, issue string
	file, source                  string // source has a %s where the versions differ
	demo                          string // a command that shows the bug
	failToPass, passToPass        []string
	versions                      map[stage]version
}

// A stage names how far a fix has come.
type stage int

const (
	untouched stage = iota
	partial
	broken
	fixed
)

// A version is the faulty code at one stage, and how it behaves.
type version struct {
	code, demoOutput string
	failing          []string
}

func (t *task) text(s stage) string { return fmt.Sprintf(t.source, t.versions[s].code) }

func (t *task) diff(from, to stage) string {
	if from == to {
		return ""
	}
	return fmt.Sprintf("diff --git a/%s b/%[1]s\n", t.file) + udiff.Unified("a/"+t.file, "b/"+t.file, t.text(from), t.text(to))
}

func (t *task) testFile() string { return "tests/test_" + strings.TrimPrefix(t.file, "pagelet/") }

var escaping = &task{
	id: "toyworks__pagelet-12", difficulty: "<15 min fix", commit: "5d1c0a7e3b9f42c68a10d7e4f2b6c3985e7a1f04",
	issue: "Titles are not escaped\n\nA page titled `<script>alert(1)</script>` runs that script in the reader's browser. " +
		"The title should be text, both in <title> and in the heading. The body is HTML and must stay as it is.",
	file: "pagelet/render.py",
	source: `"""Wrap a body in a complete page."""

import html

PAGE = "<title>{title}</title>\n<h1>{heading}</h1>\n{body}"


def link(url: str, label: str) -> str:
    return f'<a href="{html.escape(url)}">{html.escape(label)}</a>'


def render(title: str, body: str) -> str:
%s
`,
	demo:       `python -c "from pagelet.render import render; print(render('<script>alert(1)</script>', '<p>Hi</p>'))"`,
	failToPass: []string{"test_title_is_text", "test_heading_is_text"},
	passToPass: []string{"test_link", "test_plain_title", "test_body_stays_html"},
	versions: map[stage]version{
		untouched: {
			"    return PAGE.format(title=title, heading=title, body=body)",
			"<title><script>alert(1)</script></title>\n<h1><script>alert(1)</script></h1>\n<p>Hi</p>",
			[]string{"test_title_is_text", "test_heading_is_text"},
		},
		partial: {
			"    return PAGE.format(title=html.escape(title), heading=title, body=body)",
			"<title>&lt;script&gt;alert(1)&lt;/script&gt;</title>\n<h1><script>alert(1)</script></h1>\n<p>Hi</p>",
			[]string{"test_heading_is_text"},
		},
		broken: {
			"    title, body = html.escape(title), html.escape(body)\n    return PAGE.format(title=title, heading=title, body=body)",
			"<title>&lt;script&gt;alert(1)&lt;/script&gt;</title>\n<h1>&lt;script&gt;alert(1)&lt;/script&gt;</h1>\n&lt;p&gt;Hi&lt;/p&gt;",
			[]string{"test_body_stays_html"},
		},
		fixed: {
			"    text = html.escape(title)\n    return PAGE.format(title=text, heading=text, body=body)",
			"<title>&lt;script&gt;alert(1)&lt;/script&gt;</title>\n<h1>&lt;script&gt;alert(1)&lt;/script&gt;</h1>\n<p>Hi</p>",
			nil,
		},
	},
}

var slugs = &task{
	id: "toyworks__pagelet-31", difficulty: "15 min - 1 hour", commit: "b84e6f20c1d5437a9e02f6b1a8c47d3e90f5b2c6",
	issue: "Slugs have stray hyphens\n\n`slugify(\"Top 10: tips & tricks!\")` gives `top-10--tips---tricks-`. " +
		"I expect `top-10-tips-tricks`: one hyphen between words and none at either end.",
	file: "pagelet/slug.py",
	source: `"""Turn a title into a file name."""

import re


def slugify(title: str) -> str:
%s


def filename(title: str) -> str:
    return slugify(title) + ".html"
`,
	demo:       `python -c "from pagelet.slug import slugify; print(slugify('Top 10: tips & tricks!'))"`,
	failToPass: []string{"test_single_hyphens", "test_ends_are_trimmed"},
	passToPass: []string{"test_lower_case", "test_digits_stay", "test_filename"},
	versions: map[stage]version{
		untouched: {`    return re.sub(r"[^a-z0-9]", "-", title.lower())`, "top-10--tips---tricks-", []string{"test_single_hyphens", "test_ends_are_trimmed"}},
		partial:   {`    return re.sub(r"[^a-z0-9]+", "-", title.lower())`, "top-10-tips-tricks-", []string{"test_ends_are_trimmed"}},
		broken:    {`    return "-".join(re.findall(r"[a-z]+", title.lower()))`, "top-tips-tricks", []string{"test_digits_stay"}},
		fixed:     {`    return "-".join(re.findall(r"[a-z0-9]+", title.lower()))`, "top-10-tips-tricks", nil},
	},
}

const repoLicense = `Copyright (c) 2026 The pagelet authors

Permission to use, copy, modify, and/or distribute this software for any
purpose with or without fee is hereby granted.

THE SOFTWARE IS PROVIDED "AS IS" AND THE AUTHOR DISCLAIMS ALL WARRANTIES WITH
REGARD TO THIS SOFTWARE INCLUDING ALL IMPLIED WARRANTIES OF MERCHANTABILITY AND
FITNESS. IN NO EVENT SHALL THE AUTHOR BE LIABLE FOR ANY SPECIAL, DIRECT,
INDIRECT, OR CONSEQUENTIAL DAMAGES OR ANY DAMAGES WHATSOEVER RESULTING FROM
LOSS OF USE, DATA OR PROFITS, WHETHER IN AN ACTION OF CONTRACT, NEGLIGENCE OR
OTHER TORTIOUS ACTION, ARISING OUT OF OR IN CONNECTION WITH THE USE OR
PERFORMANCE OF THIS SOFTWARE.
`
