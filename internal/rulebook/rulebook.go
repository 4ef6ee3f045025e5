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

//go:embed rules/*.md
var pages embed.FS

// Rule is the text of one rule.
type Rule struct {
	ID, Family string
	// Summary is its first paragraph, which says what it finds.
	Summary string
	// Text is all of it in Markdown, without its heading.
	Text string
}

// All returns the rules, family by family.
func All() []Rule { return all() }

var all = sync.OnceValue(func() (rules []Rule) {
	names, _ := fs.Glob(pages, "rules/*.md") // the pattern is valid
	for _, name := range names {
		page, _ := pages.ReadFile(name)
		sections := strings.Split(strings.ReplaceAll(string(page), "\r\n", "\n"), "\n### ")
		for _, section := range sections[1:] {
			id, body, _ := strings.Cut(section, "\n")
			body = strings.TrimSpace(body)
			summary, _, _ := strings.Cut(body, "\n\n")
			rules = append(rules, Rule{id, strings.TrimSpace(strings.TrimPrefix(sections[0], "##")), strings.ReplaceAll(summary, "\n", " "), body})
		}
	}
	return rules
})

// Summaries returns each rule's summary by its ID. The caller must not change it.
func Summaries() map[string]string { return summaries() }

var summaries = sync.OnceValue(func() map[string]string {
	byID := map[string]string{}
	for _, rule := range All() {
		byID[rule.ID] = rule.Summary
	}
	return byID
})
