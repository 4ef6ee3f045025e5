package ide

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// newItem offers the next item of a list of mappings.
func (c *completer) newItem(list manifest.Path) []Completion {
	schema, span := c.schemaAt(list), c.word(yamlPunctuation)
	if schema == nil || schema.Type != "array" || !isCollection(schema.Items) || !c.isAlone(span) {
		return nil
	}
	lines := c.writer().item(list.Last(), schema.Items, 0)
	completion := offer(Skeleton, span, "- new item of "+list.Last(), "")
	completion.Edit.Text, completion.Snippet, completion.Continues = c.plain(span, lines), c.snippet(span, lines), true
	return []Completion{completion}
}

func (c *completer) isAlone(word text.Span) bool {
	return strings.TrimSpace(c.source[text.LineStart(c.source, word.Start):text.LineEnd(c.source, word.Start)]) == word.In(c.source)
}

func (c *completer) column(offset int) int { return offset - text.LineStart(c.source, offset) }

// mayTakeDash reports whether the cursor's line can begin an item: right below another's dash, or below a key without a value.
func (c *completer) mayTakeDash() bool {
	word, nested := c.word(yamlPunctuation), false
	if !c.isAlone(word) {
		return false
	}
	for _, line := range slices.Backward(strings.Split(c.source[:text.LineStart(c.source, word.Start)], "\n")) {
		switch content, indent := strings.TrimSpace(line), len(line)-len(strings.TrimLeft(line, " ")); {
		case content == "" || content[0] == '#':
		case indent > c.column(word.Start):
			nested = true
		default:
			return indent == c.column(word.Start) && (strings.HasPrefix(content+" ", "- ") || !nested && strings.HasSuffix(content, ":"))
		}
	}
	return false
}

// itemOrKeys offers a new item and, where the list is not indented under its key, the keys beside that one. One parse serves both.
func (c *completer) itemOrKeys(units *build.Units, file *workspace.File) []Completion {
	word := c.word(yamlPunctuation)
	c.site = c.siteIn(units, file, c.source[:word.Start]+"- "+c.source[word.End:], word.Start+len("- "))
	if c.site == nil || c.inOperation || !c.isKey || len(c.path) < 3 { // the list, the index and the marker
		return nil
	}
	list := c.path.Parent().Parent()
	completions := c.newItem(list)
	typed := c.object.Document.File.Text
	if key := c.locate(list).Key; key == nil || key.Span.Start-text.LineStart(typed, key.Span.Start) != c.column(word.Start) {
		return completions
	}
	c.path = list.Parent().Child(marker)
	manifest.Set(c.object.Value, c.path, nil) // the site's object is this request's own
	return append(completions, c.keys()...)
}
