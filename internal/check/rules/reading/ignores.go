package reading

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var staleIgnore = &rule.Rule{
	ID:       "stale-ignore",
	Severity: finding.Warning,
	Ignore:   checkIgnore,
	Doc: rule.Doc{
		Summary: "An ignore comment silences nothing, or names no known rule.",
		Details: "A cluster does not read comments. Left in place, the comment would hide the next real finding on that line.",
		Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata: {name: edge}
 spec:
-  size: small # capi-ls:ignore invalid-value -- the next release has this size
+  size: small
`,
	},
}

func checkIgnore(p *rule.IgnorePass) {
	at, source := rule.InText(p.File, p.Comment), p.File.Text
	if p.LaterVersion != "" {
		p.Report(at, "this capi-ls reads version 1 of ignore comments, not %s", p.LaterVersion)
		return
	}
	if len(p.Rules) == 0 {
		p.Report(at, "an ignore comment names its rules: # %s RULE -- reason", rule.IgnoreMarker)
		return
	}
	var unused, used []string
	for _, id := range p.Rules {
		switch rule := p.Known.Find(id); {
		case rule == nil:
			explainUnknownRule(p, id)
			return
		case p.Used[id] || rule.NeedsBase():
			used = append(used, id)
		default:
			unused = append(unused, id)
		}
	}
	if unused == nil || !p.LookedForAll {
		return
	}
	removal := text.Edit{Span: p.List, Text: " " + strings.Join(used, ", ")}
	if used == nil {
		removal = text.Edit{Span: withBlankAround(source, p.Comment)}
	}
	p.Report(at, "nothing here is reported as %s", strings.Join(unused, " or ")).
		Fix(rule.Unsafe, "Remove the stale ignore", rule.EditText(p.File, removal))
}

func explainUnknownRule(p *rule.IgnorePass, id string) {
	i := p.Report(rule.InText(p.File, p.Comment), "there is no rule %q", id)
	if near := text.Nearest(id, slices.Sorted(slices.Values(p.Known.IDs()))); near != "" {
		respelled := text.Edit{Span: p.List, Text: strings.Replace(p.List.In(p.File.Text), id, near, 1)}
		i.Adding("; did you mean %q?", near).Fix(rule.Unsafe, "Change to "+near, rule.EditText(p.File, respelled))
	}
}

// withBlankAround widens a comment to the blanks before it, and to its whole line if it stands alone.
func withBlankAround(source string, comment text.Span) text.Span {
	comment.Start = len(strings.TrimRight(source[:comment.Start], " \t"))
	if comment.Start == text.LineStart(source, comment.Start) {
		comment.End = text.NextLine(source, comment.End)
	}
	return comment
}
