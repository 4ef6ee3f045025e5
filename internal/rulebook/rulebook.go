// Package rulebook holds the one text of each rule, which feeds `capi-ls explain`, docs/rules.md and SARIF.
//
// It knows nothing of how a rule is checked.
package rulebook

import (
	"embed"
	"io/fs"
	"strings"
	"sync"
)

// Each page is a family. A rule ends with one diff, whose old side is the bad example and whose new side is the good one.
//
//go:embed rules/*.md
var pages embed.FS

// Rule is the text of one rule.
type Rule struct {
	ID, Family string
	// Summary is its first paragraph, which says what it finds.
	Summary string
	// Text is all of it in Markdown, without its heading.
	Text string
	// Bad and Good are its examples. For a rule about updates, Before is what both of them replace.
	Bad, Good, Before string
}

// All returns the rules, family by family.
func All() []Rule { return all() }

var all = sync.OnceValue(func() (rules []Rule) {
	names, _ := fs.Glob(pages, "rules/*.md") // the pattern is valid
	for _, name := range names {
		page, _ := pages.ReadFile(name)
		sections := strings.Split(strings.ReplaceAll(string(page), "\r\n", "\n"), "\n### ")
		for _, section := range sections[1:] {
			rules = append(rules, parse(strings.TrimSpace(strings.TrimPrefix(sections[0], "##")), section))
		}
	}
	return rules
})

const fence = "```"

func parse(family, section string) Rule {
	id, body, _ := strings.Cut(section, "\n\n")
	summary, _, _ := strings.Cut(body, "\n\n")
	prose, _, _ := strings.Cut(body, fence+"diff")
	diff := block(body, "diff")
	rule := Rule{ID: id, Family: family, Summary: strings.ReplaceAll(summary, "\n", " "), Bad: side(diff, '-'), Good: side(diff, '+'), Before: block(body, "yaml")}
	rule.Text = prose + "Bad:\n\n" + fence + "yaml\n" + rule.Bad + fence + "\n\nGood:\n\n" + fence + "yaml\n" + rule.Good + fence
	return rule
}

func block(markdown, language string) string {
	_, rest, _ := strings.Cut(markdown, fence+language+"\n")
	content, _, _ := strings.Cut(rest, fence)
	return content
}

func side(diff string, mark byte) string {
	var lines strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] == ' ' || line[0] == mark {
			lines.WriteString(line[1:])
		}
	}
	return lines.String()
}

// Summaries returns each rule's summary by its ID. The caller must not change it.
func Summaries() map[string]string { return summaries() }

var summaries = sync.OnceValue(func() map[string]string {
	byID := map[string]string{}
	for _, rule := range All() {
		byID[rule.ID] = rule.Summary
	}
	return byID
})
