package rules

import (
	"regexp"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// textPass is one rule's look at the text of a file.
type textPass struct {
	*reporter
	unit *build.Unit
	file *workspace.File
	// suspects are the placeholders that clusterctl will not treat as their author expects.
	suspects func() []suspect
}

func newTextPass(unit *build.Unit) *textPass {
	p := &textPass{unit: unit, file: unit.File}
	p.suspects = sync.OnceValue(func() []suspect { return findSuspects(unit) })
	return p
}

func eachProblem(kind manifest.ProblemKind, explain func(*textPass, manifest.Problem)) func(*textPass) {
	return func(p *textPass) {
		for _, problem := range p.unit.Problems() {
			if problem.Kind == kind {
				explain(p, problem)
			}
		}
	}
}

func checkTemplating(p *textPass) {
	if tool := p.unit.Templating; tool != "" && !p.unit.IsRendered {
		firstLine := text.Span{End: text.LineEnd(p.file.Text, 0)}
		if strings.Contains(firstLine.In(p.file.Text), IgnoreMarker) && strings.HasPrefix(p.file.Text, "#") { // it covers the next line
			start := text.NextLine(p.file.Text, 0)
			firstLine = text.Span{Start: start, End: text.LineEnd(p.file.Text, start)}
		}
		p.report(inText(p.file, firstLine), "this %s template was not checked; %s", tool, p.unit.Outcome.Remedy)
	}
}

func explainTextLimit(p *textPass, problem manifest.Problem) {
	p.report(inText(p.file, problem.Span), "not checked: %s", problem.Message)
}

func explainDuplicateKey(p *textPass, problem manifest.Problem) {
	p.report(inText(p.file, problem.Span), "%s", problem.Message).relate(inText(p.file, problem.First), "first set here")
}

var unquotedTemplate = regexp.MustCompile(`^\s*(?:- )?(?:[\w./-]+: +)?(\{\{.*?)\s*(?: #.*)?$`)

func explainSyntax(p *textPass, problem manifest.Problem) {
	if HoldsSecret(problem.Document) { // the library's message may quote the data
		p.report(inText(p.file, problem.Span), "this Secret is not valid YAML; quote its values, and check the indentation")
		return
	}
	source := p.file.Text
	if spaces := noBreakSpaces(source, problem.Document.Span); spaces != nil {
		p.report(inText(p.file, spaces[0].Span), "this is a no-break space, which YAML does not take for a space").
			fix(safe, "Change to ordinary spaces", editText(p.file, spaces...))
		return
	}
	start := text.LineStart(source, problem.Span.Start)
	match := unquotedTemplate.FindStringSubmatchIndex(source[start:text.LineEnd(source, start)])
	if match == nil {
		p.report(inText(p.file, problem.Span), "%s", problem.Message)
		return
	}
	template := text.Span{Start: start + match[2], End: start + match[3]}
	p.report(inText(p.file, template), "YAML reads {{ as the start of a mapping; quote the template").
		fix(safe, "Quote the template", editText(p.file, yamledit.QuoteSpan(source, template)))
}

// structuralNoBreak matches no-break spaces where YAML needs real ones: in the indentation, after a dash, or after a key.
var structuralNoBreak = regexp.MustCompile(`(?m)^[ -]*(?:"?[\w./-]+"?:)?(\x{A0}[ \x{A0}]*)`)

// noBreakSpaces returns the edits that put ordinary spaces in their place. Text that is copied from a web page often has them.
func noBreakSpaces(source string, document text.Span) (edits []text.Edit) {
	for _, match := range structuralNoBreak.FindAllStringSubmatchIndex(document.In(source), -1) {
		span := text.Span{Start: document.Start + match[2], End: document.Start + match[3]}
		edits = append(edits, text.Edit{Span: span, Text: strings.ReplaceAll(span.In(source), "\u00a0", " ")})
	}
	return edits
}

// HoldsSecret reports whether a document, which may be nil, is or may be a Secret.
func HoldsSecret(document *manifest.Document) bool { return document != nil && document.HoldsSecret() }
