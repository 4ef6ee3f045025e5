package diagnostics

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

const (
	yamlSyntax        = "yaml-syntax"
	duplicateField    = "duplicate-field"
	inputLimit        = "input-limit"
	templateSkipped   = "template-skipped"
	placeholderSyntax = "placeholder-syntax"
	shellVariable     = "shell-variable"
)

// checkText reports what is wrong with a file before it is objects.
func checkText(file *workspace.File) (issues []*issue) {
	if file.Templating != "" {
		at := place{file: file, span: text.Span{End: text.LineEnd(file.Text, 0)}}
		return []*issue{newIssue(finding.Info, templateSkipped, at,
			"this %s template was not checked; pipe its output to `capi-ls check -`", file.Templating)}
	}
	for _, problem := range file.Problems {
		issues = append(issues, explainProblem(file, problem))
	}
	return append(issues, checkPlaceholders(file)...)
}

var unquotedTemplate = regexp.MustCompile(`^\s*(?:- )?(?:[\w./-]+: +)?(\{\{.*?)\s*(?: #.*)?$`)

func explainProblem(file *workspace.File, problem manifest.Problem) *issue {
	at := place{file: file, span: problem.Span}
	switch {
	case problem.Kind == manifest.Limit:
		return newIssue(finding.Error, inputLimit, at, "not checked: %s", problem.Message)
	case problem.Kind == manifest.DuplicateKey:
		return newIssue(finding.Error, duplicateField, at, "%s", problem.Message).relate(place{file: file, span: problem.First}, "first set here")
	case holdsSecret(problem.Document): // the library's message may quote the data
		return newIssue(finding.Error, yamlSyntax, at, "this Secret is not valid YAML; quote its values, and check the indentation")
	}
	i := newIssue(finding.Error, yamlSyntax, at, "%s", problem.Message)
	start := text.LineStart(file.Text, problem.Span.Start)
	if match := unquotedTemplate.FindStringSubmatchIndex(file.Text[start:text.LineEnd(file.Text, start)]); match != nil {
		i.at.span = text.Span{Start: start + match[2], End: start + match[3]}
		i.message = "YAML reads {{ as the start of a mapping; quote the template"
		i.fix(safe, "Quote the template", []text.Edit{manifest.QuoteSpan(file.Text, i.at.span)})
	}
	return i
}

// maxPlaceholderIssues bounds the work on a file that is full of them.
const maxPlaceholderIssues = 50

// clusterctlName is how a provider's repository names the files that clusterctl reads.
var clusterctlName = regexp.MustCompile(`^(cluster-template|clusterclass-)`)

// checkPlaceholders looks at a clusterctl template: a file that is named like one, escapes a placeholder, or has one outside its scripts.
// In any other file ${x} reaches the cluster as written.
func checkPlaceholders(file *workspace.File) (issues []*issue) {
	suspects := slices.DeleteFunc(slices.Clone(file.Expansion.Uses), func(use placeholder.Use) bool {
		return use.State != placeholder.Invalid && !looksLikeShell(file, use)
	})
	if len(suspects) == 0 {
		return nil
	}
	scripts := scriptSpans(file)
	inScript := func(use placeholder.Use) bool {
		return slices.ContainsFunc(scripts, func(script text.Span) bool { return script.Covers(use.Source) })
	}
	if !clusterctlName.MatchString(filepath.Base(file.Path)) && !slices.ContainsFunc(file.Expansion.Uses, func(use placeholder.Use) bool {
		if use.State == placeholder.Escape {
			return strings.HasPrefix(file.Text[use.Source.End:], "{")
		}
		return !inScript(use) && !inComment(file.Text, use.Source.Start)
	}) {
		return nil
	}
	seen := map[string]bool{}
	for _, use := range suspects[:min(len(suspects), maxPlaceholderIssues)] {
		at, escape := place{file: file, span: use.Source}, []text.Edit{{Span: text.At(use.Source.Start), Text: "$"}}
		if use.State == placeholder.Invalid {
			issues = append(issues, newWarning(placeholderSyntax, at,
				"clusterctl cannot parse this placeholder, and refuses the whole file; write ${NAME} or ${NAME:=default}, or $${ for a literal ${").
				fix(unsafe, "Escape it as $${", escape))
		} else if inScript(use) && !seen[use.Name] {
			seen[use.Name] = true
			name := use.Name
			if holdsSecret(file.DocumentAt(use.Source.Start)) {
				name = "…"
			}
			issues = append(issues, newWarning(shellVariable, at,
				"${%s} looks like the script's own variable, but clusterctl will substitute it; write $${%[1]s} to leave it for the shell", name).
				fix(unsafe, "Escape it as $${"+name+"}", escapeAll(suspects, use.Name, inScript)))
		}
	}
	return issues
}

func escapeAll(uses []placeholder.Use, name string, inScript func(placeholder.Use) bool) (edits []text.Edit) {
	for _, use := range uses {
		if use.Name == name && inScript(use) {
			edits = append(edits, text.Edit{Span: text.At(use.Source.Start), Text: "$"})
		}
	}
	return edits
}

var shellsOwn = []string{"HOME", "HOSTNAME", "PATH", "PWD", "RANDOM", "SHELL", "USER"}

// looksLikeShell reports whether a variable is named as clusterctl's are not, or is assigned shortly before.
func looksLikeShell(file *workspace.File, use placeholder.Use) bool {
	const lookBack = 4096
	if use.State != placeholder.Unknown && use.State != placeholder.Defaulted {
		return false
	}
	if use.Name == strings.ToLower(use.Name) || slices.Contains(shellsOwn, use.Name) {
		return true
	}
	before := file.Text[max(0, use.Source.Start-lookBack):use.Source.Start]
	head, value, assigned := strings.Cut(before, " "+use.Name+"=")
	// NAME=${NAME} hands clusterctl's variable to the script.
	return assigned && head != "" && len(value) > 2 && !strings.HasPrefix(strings.TrimLeft(value, `"'`), "${"+use.Name)
}

func inComment(source string, offset int) bool {
	before := source[text.LineStart(source, offset):offset]
	return strings.HasPrefix(before, "#") || strings.Contains(before, " #")
}

// scriptSpans returns the strings that a shell may read: commands, files, and any block of text.
func scriptSpans(file *workspace.File) (spans []text.Span) {
	for _, document := range file.Documents {
		if root := document.Root(); root != nil {
			root.Walk(nil, func(path manifest.Path, node *manifest.Node, isKey bool) {
				field := strings.ToLower(path.Field())
				inPatch := path.Under(manifest.P("spec.patches")) && slices.Contains(path, "jsonPatches")
				if !isKey && node.Kind == manifest.Scalar && (node.Style == manifest.Block || inPatch || field == "content" || strings.Contains(field, "command")) {
					spans = append(spans, node.Span)
				}
			})
		}
	}
	return spans
}
