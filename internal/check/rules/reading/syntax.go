package reading

import (
	"regexp"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

func eachProblem(kind manifest.ProblemKind, explain func(*rule.TextPass, manifest.Problem)) func(*rule.TextPass) {
	return func(p *rule.TextPass) {
		for _, problem := range p.Unit.Problems() {
			if problem.Kind == kind {
				explain(p, problem)
			}
		}
	}
}

var templateSkipped = &rule.Rule{
	ID:       "template-skipped",
	Severity: finding.Info,
	NamesGap: true,
	Text:     checkTemplating,
	Doc: rule.Doc{
		Summary: "A Jinja, ytt or Chainsaw template, or a Helm template outside a chart, was not checked.",
		Details: "A cluster sees only the output, so pipe that to `capi-ls check -`.",
		Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata:
-  name: {{ .Values.name }}
+  name: edge
 spec: {size: small}
`,
	},
}

func checkTemplating(p *rule.TextPass) {
	if tool := p.Unit.Templating; tool != "" && !p.Unit.IsRendered {
		firstLine := text.Span{End: text.LineEnd(p.File.Text, 0)}
		if strings.Contains(firstLine.In(p.File.Text), rule.IgnoreMarker) && strings.HasPrefix(p.File.Text, "#") { // it covers the next line
			start := text.NextLine(p.File.Text, 0)
			firstLine = text.Span{Start: start, End: text.LineEnd(p.File.Text, start)}
		}
		p.Report(rule.InText(p.File, firstLine), "this %s template was not checked; %s", tool, p.Unit.Outcome.Remedy)
	}
}

var inputLimit = &rule.Rule{
	ID:       "input-limit",
	Severity: finding.Error,
	Text:     eachProblem(manifest.Limit, explainTextLimit),
	Objects: []rule.Check{subject.EachRefusal(subject.PastLimit, explainObjectLimit),
		subject.EachEvent(topology.PastLimit, explainStoppedTemplate)},
	Doc: rule.Doc{
		Summary: "A file, a document or a Go template is past one of capi-ls's limits, and was not checked.",
		Details: "The limits lie far above real use; `docs/reference.md` lists them. A template that runs this long would stall the\n" +
			"topology controller too.",
		Example: `
 kind: ClusterClass
 spec:
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
         valueFrom:
-          template: 'a{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}'
+          template: 'a{{ range until 9 }}{{ . }}{{ end }}'
`,
	},
}

func explainTextLimit(p *rule.TextPass, problem manifest.Problem) {
	p.Report(rule.InText(p.File, problem.Span), "not checked: %s", problem.Message)
}

var duplicateField = &rule.Rule{
	ID:       "duplicate-field",
	Severity: finding.Error,
	Text:     eachProblem(manifest.DuplicateKey, explainDuplicateKey),
	Doc: rule.Doc{
		Summary: "A mapping has the same key twice.",
		Details: "Strict field validation refuses the object. Tools that are lenient keep one of the values and drop the other silently.",
		Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata: {name: edge}
 spec:
-  size: large
   size: small
`,
	},
}

func explainDuplicateKey(p *rule.TextPass, problem manifest.Problem) {
	p.Report(rule.InText(p.File, problem.Span), "%s", problem.Message).Relate(rule.InText(p.File, problem.First), "first set here")
}

var unquotedTemplate = regexp.MustCompile(`^\s*(?:- )?(?:[\w./-]+: +)?(\{\{.*?)\s*(?: #.*)?$`)

var yamlSyntax = &rule.Rule{
	ID:       "yaml-syntax",
	Severity: finding.Error,
	Text:     eachProblem(manifest.Syntax, explainSyntax),
	Doc: rule.Doc{
		Summary: "A document is not valid YAML or JSON.",
		Details: "kubectl and clusterctl stop at it. capi-ls still checks the documents around it.",
		Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
-metadata: {name: edge
+metadata: {name: edge}
 spec: {size: small}
`,
	},
}

func explainSyntax(p *rule.TextPass, problem manifest.Problem) {
	if rule.HoldsSecret(problem.Document) { // the library's message may quote the data
		p.Report(rule.InText(p.File, problem.Span), "this Secret is not valid YAML; quote its values, and check the indentation")
		return
	}
	source := p.File.Text
	if spaces := noBreakSpaces(source, problem.Document.Span); spaces != nil {
		p.Report(rule.InText(p.File, spaces[0].Span), "this is a no-break space, which YAML does not take for a space").
			Fix(rule.Safe, "Change to ordinary spaces", rule.EditText(p.File, spaces...))
		return
	}
	start := text.LineStart(source, problem.Span.Start)
	match := unquotedTemplate.FindStringSubmatchIndex(source[start:text.LineEnd(source, start)])
	if match == nil {
		p.Report(rule.InText(p.File, problem.Span), "%s", problem.Message)
		return
	}
	template := text.Span{Start: start + match[2], End: start + match[3]}
	p.Report(rule.InText(p.File, template), "YAML reads {{ as the start of a mapping; quote the template").
		Fix(rule.Safe, "Quote the template", rule.EditText(p.File, yamledit.QuoteSpan(source, template)))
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
