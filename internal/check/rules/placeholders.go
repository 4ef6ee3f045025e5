package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// suspect is a placeholder that clusterctl cannot parse, or one that looks like a shell's variable.
type suspect struct {
	placeholder.Use
	inScript bool
}

// maxSuspectsReported bounds the work on a file that is full of them.
const maxSuspectsReported = 50

// findSuspects looks only at a clusterctl template: a file that is named like one, escapes a placeholder, or has one outside its
// scripts. In any other file ${x} reaches the cluster as written.
func findSuspects(unit *build.Unit) (suspects []suspect) {
	file := unit.File
	if unit.Templating != "" || unit.NeverClusterctl {
		return nil
	}
	for _, use := range file.Expansion.Uses {
		if use.State == placeholder.Invalid || looksLikeShell(file, use) {
			suspects = append(suspects, suspect{Use: use})
		}
	}
	if suspects == nil {
		return nil
	}
	scripts := scriptSpans(file)
	inScript := func(use placeholder.Use) bool {
		return slices.ContainsFunc(scripts, func(script text.Span) bool { return script.Covers(use.Source) })
	}
	showsClusterctl := func(use placeholder.Use) bool {
		if use.State == placeholder.Escape {
			return strings.HasPrefix(file.Text[use.Source.End:], "{")
		}
		return !inScript(use) && !inComment(file.Text, use.Source.Start)
	}
	if !placeholder.IsClusterctlTemplate(filepath.Base(file.Path)) && !slices.ContainsFunc(file.Expansion.Uses, showsClusterctl) {
		return nil
	}
	for i := range suspects {
		suspects[i].inScript = inScript(suspects[i].Use)
	}
	return suspects
}

func (p *textPass) firstSuspects() []suspect {
	return p.suspects()[:min(len(p.suspects()), maxSuspectsReported)]
}

func (s suspect) escape() text.Edit { return text.Edit{Span: text.At(s.Source.Start), Text: "$"} }

func checkPlaceholderSyntax(p *textPass) {
	for _, s := range p.firstSuspects() {
		if s.State == placeholder.Invalid {
			p.report(inText(p.file, s.Source), "clusterctl cannot parse this placeholder, and refuses the whole file; "+
				"write ${NAME} or ${NAME:=default}, or $${ for a literal ${").
				fix(unsafe, "Escape it as $${", editText(p.file, s.escape()))
		}
	}
}

func checkShellVariables(p *textPass) {
	var seen []string
	for _, s := range p.firstSuspects() {
		if s.State == placeholder.Invalid || !s.inScript || slices.Contains(seen, s.Name) {
			continue
		}
		seen = append(seen, s.Name)
		var escapes []text.Edit
		for _, other := range p.suspects() {
			if other.Name == s.Name && other.inScript {
				escapes = append(escapes, other.escape())
			}
		}
		name := s.Name
		if HoldsSecret(p.file.DocumentAt(s.Source.Start)) {
			name = "…"
		}
		p.report(inText(p.file, s.Source),
			"${%s} looks like the script's own variable, but clusterctl will substitute it; write $${%[1]s} to leave it for the shell", name).
			fix(unsafe, "Escape it as $${"+name+"}", editText(p.file, escapes...))
	}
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
				isScript := node.Style == manifest.Block || inPatch || field == "content" || strings.Contains(field, "command")
				if !isKey && node.Kind == manifest.Scalar && isScript {
					spans = append(spans, node.Span)
				}
			})
		}
	}
	return spans
}
