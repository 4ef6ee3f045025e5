package ide

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Kind says what a completion or a symbol stands for.
type Kind int

// The kinds.
const (
	Field Kind = iota
	Value
	Object
	Variable
	Function
	Skeleton
)

// Completion is one thing that can be typed at a cursor.
type Completion struct {
	Label, Detail string
	Documentation Markdown
	Kind          Kind
	// Edit inserts plain text.
	Edit text.Edit
	// Snippet, if not empty, is a richer text for the same span, with $1 for a tab stop.
	// Its later lines are indented relative to the cursor's line.
	Snippet string
	// Continues marks a completion after which there is more to offer at once.
	Continues bool
}

// completer makes the completions of one cursor.
type completer struct {
	*site
	// view is set in a Helm template, and source is then its text.
	view   *chartView
	source string
	offset int
}

// Complete returns what can be typed at an offset, best first. The editor narrows the list by what is typed.
func Complete(units *build.Units, file *workspace.File, offset int) []Completion {
	if strings.HasPrefix(file.Text, text.BOM) {
		offset = max(offset, len(text.BOM))
	}
	c := &completer{source: file.Text, offset: offset}
	completions, isAmongValues := c.chartValues(units, file)
	if !isAmongValues {
		completions = c.patchTarget(units, file)
	}
	isDone := isAmongValues || completions != nil
	if !isDone && isChartTemplate(units, file) {
		if c.view = viewOfTemplate(file.Text, offset); c.view == nil {
			return nil
		}
		c.source = c.view.source
	}
	switch {
	case isDone, c.view == nil && units.Plain(file).Templating != "":
	case c.view == nil && file.Documents != nil && openPlaceholder.MatchString(c.linePrefix()):
		completions = c.placeholders(units)
	case c.mayTakeDash():
		completions = c.itemOrKeys(units, file)
	default:
		completions = c.keysOrValues(units, file)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(completions, func(completion Completion) bool {
		repeated := seen[completion.Label]
		seen[completion.Label] = true
		return repeated || completion.Label == "" || strings.Contains(completion.Label, marker)
	})
}

func (c *completer) keysOrValues(units *build.Units, file *workspace.File) []Completion {
	if c.site = c.siteIn(units, file, c.source, c.offset); c.site == nil {
		return nil
	}
	if c.inOperation {
		return c.operationParts()
	}
	if c.isKey && manifest.IsIndex(c.path.Parent().Last()) {
		// After "- ", only the schema tells a key from a value.
		if item := c.schemaAt(c.path.Parent()); item != nil && item.Type != "" && !isCollection(item) {
			c.path, c.isKey = c.path.Parent(), false
		}
	}
	if argument := c.argument(); argument != nil {
		return c.argumentWords(argument)
	}
	if c.isKey {
		return c.keys()
	}
	return c.values()
}

func (c *completer) siteIn(units *build.Units, file *workspace.File, typed string, offset int) *site {
	s, column := typingSite(units, file, typed, offset), offset-text.LineStart(typed, offset)
	if c.view == nil || s == nil || len(s.object.Value) <= 1 && len(s.path) == 1 && !isInDefinition(file.Text, c.offset) {
		return s.typingInText(column) // a new document is begun as in any file
	}
	return c.view.retype(s, file, sync.OnceValue(func() *build.Units { return withoutLineAt(units, file, c.offset) })).typingInText(column)
}

func (c *completer) linePrefix() string { return c.source[text.LineStart(c.source, c.offset):c.offset] }

// word returns the span around the cursor up to white space or one of the delimiters.
func (c *completer) word(delimiters string) text.Span {
	delimiters += " \t\r\n"
	start := c.offset - len(c.linePrefix()) + strings.LastIndexAny(c.linePrefix(), delimiters) + 1
	length := strings.IndexAny(c.source[c.offset:], delimiters)
	if length < 0 {
		length = len(c.source) - c.offset
	}
	return text.Span{Start: start, End: c.offset + length}
}

// Delimiters for word.
const (
	yamlPunctuation = `"'[]{},:`
	allPunctuation  = yamlPunctuation + "./()|$=-`\\"
)

func offer(kind Kind, span text.Span, label, detail string) Completion {
	return Completion{Label: label, Detail: detail, Kind: kind, Edit: text.Edit{Span: span, Text: label}}
}

// fieldsOf offers a schema's fields by their bare names, the required ones first.
func fieldsOf(parent *shape.Schema, span text.Span) []Completion {
	var required, optional []Completion
	for _, name := range shape.FieldNames(parent) {
		field := new(parent.Properties[name])
		completion := offer(Field, span, name, shape.TypeName(field))
		if completion.Documentation = describe(field); shape.Requires(parent, name) {
			completion.Detail += ", required"
			required = append(required, completion)
		} else {
			optional = append(optional, completion)
		}
	}
	return append(required, optional...)
}

var openPlaceholder = regexp.MustCompile(`(^|[^$])\$\{\w*$`)

// placeholders offers names alone, since a value may be a credential.
func (c *completer) placeholders(units *build.Units) (completions []Completion) {
	span := c.word(allPunctuation)
	details := map[string]string{}
	for _, file := range units.Files() {
		for _, use := range file.Expansion.Uses {
			if use.State != placeholder.Invalid && use.Name != "" && use.Name != span.In(c.source) {
				details[use.Name] = "used in the workspace"
			}
		}
	}
	for name := range units.Variables {
		details[name] = "has a value"
	}
	for _, name := range manifest.Keys(details) {
		completion := offer(Variable, span, name, details[name])
		if rest := c.source[span.End:]; !strings.HasPrefix(rest, "}") && !strings.HasPrefix(rest, ":=") {
			completion.Edit.Text += "}"
		}
		completions = append(completions, completion)
	}
	return completions
}
