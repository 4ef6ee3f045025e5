package ide

import (
	"regexp"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var (
	identifier       = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
	lastWord         = regexp.MustCompile(`[\pL\d_]*$`)
	loneDot          = regexp.MustCompile(`[ ({|]\.$`)
	templateKeywords = []string{"if", "else", "end", "range", "with"}
)

// templateWords offers what can come next in a Go template's action.
func (c *completer) templateWords() (completions []Completion) {
	typed := c.typed()
	open := strings.LastIndex(typed, "{{")
	if open < 0 || strings.Contains(typed[open:], "}}") {
		return nil
	}
	span, before := c.word(allPunctuation), lastWord.ReplaceAllString(typed, "")
	if strings.Count(typed[open:], `"`)%2 == 1 {
		if parent, ok := dataPathAt(typed, `"`); ok {
			return c.variableFields(parent, c.word(yamlPunctuation))
		}
		return nil
	}
	if strings.HasSuffix(before, ".") {
		return c.fieldsAfterDot(before, span)
	}
	if parent, ok := dataPathAt(before+".", ""); ok {
		for _, field := range c.variableFields(parent, span) {
			if identifier.MatchString(field.Label) {
				field.Label, field.Edit.Text = "."+field.Label, "."+field.Label
				completions = append(completions, field)
			}
		}
	}
	for _, keyword := range templateKeywords {
		completions = append(completions, offer(Value, span, keyword, "keyword"))
	}
	for _, name := range gotemplate.FunctionNames() {
		completions = append(completions, offer(Function, span, name, gotemplate.Signature(name)))
	}
	return completions
}

func (c *completer) fieldsAfterDot(before string, span text.Span) (completions []Completion) {
	parent, ok := dataPathAt(before, "")
	if !ok {
		return nil
	}
	for _, field := range c.variableFields(parent, span) {
		if !identifier.MatchString(field.Label) { // .a-b does not parse
			if !loneDot.MatchString(before) || !strings.HasSuffix(c.source[:span.Start], ".") {
				continue
			}
			field.Edit = text.Edit{Span: text.Span{Start: span.Start - 1, End: span.End}, Text: "(index . `" + field.Label + "`)"}
			field.Label = "." + field.Label
		}
		completions = append(completions, field)
	}
	return completions
}

// maxOpenBlocks bounds how many if, with and range may be open at the cursor.
const maxOpenBlocks = 12

// dataPathAt returns the path, in the template's data, of the value whose field is being typed at the end of a template's beginning.
func dataPathAt(beginning, quote string) (manifest.Path, bool) {
	action := beginning[strings.LastIndex(beginning, "{{"):]
	source := beginning + marker + quote + strings.Repeat(")", max(0, strings.Count(action, "(")-strings.Count(action, ")"))) + "}}"
	for blocks := range maxOpenBlocks {
		template, err := gotemplate.Compile(source + strings.Repeat("{{end}}", blocks))
		if err != nil {
			continue
		}
		for _, read := range template.Reads {
			if strings.HasSuffix(read.Path.Last(), marker) {
				return read.Path.Parent(), true
			}
		}
		break
	}
	return nil, false
}
