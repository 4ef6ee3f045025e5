package reading

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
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

// suspectsOf returns the placeholders that clusterctl will not treat as their author expects.
var suspectsOf = rule.Once(func(p *rule.TextPass) []suspect { return findSuspects(p.Unit) })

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

func firstSuspects(p *rule.TextPass) []suspect {
	return suspectsOf(p)[:min(len(suspectsOf(p)), maxSuspectsReported)]
}

func (s suspect) escape() text.Edit { return text.Edit{Span: text.At(s.Source.Start), Text: "$"} }

var placeholderSyntax = &rule.Rule{
	ID:       "placeholder-syntax",
	Severity: finding.Warning,
	Text:     checkPlaceholderSyntax,
	Doc: rule.Doc{
		Summary: "A `${...}` has a form that clusterctl cannot parse.",
		Details: "`clusterctl generate` refuses the whole file, and does not say where.",
		Example: `
 apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
 kind: ToyMachine
 metadata:
   name: ${CLUSTER_NAME}
 spec:
   size: small
-  image: ${IMAGE-toy-linux}
+  image: ${IMAGE:=toy-linux}
`,
	},
}

func checkPlaceholderSyntax(p *rule.TextPass) {
	for _, s := range firstSuspects(p) {
		if s.State == placeholder.Invalid {
			p.Report(rule.InText(p.File, s.Source), "clusterctl cannot parse this placeholder, and refuses the whole file; "+
				"write ${NAME} or ${NAME:=default}, or $${ for a literal ${").
				Fix(rule.Unsafe, "Escape it as $${", rule.EditText(p.File, s.escape()))
		}
	}
}

var shellVariable = &rule.Rule{
	ID:       "shell-variable",
	Severity: finding.Warning,
	Text:     checkShellVariables,
	Doc: rule.Doc{
		Summary: "In a clusterctl template, a script uses `${x}` for a variable of its own.",
		Details: "clusterctl takes it for a placeholder: it fails for want of a value, or puts in one from the environment " +
			"where it runs.\n" +
			"`$${x}` reaches the shell as `${x}`. A file counts as such a template if it has a placeholder outside\n" +
			"its scripts, escapes one, or is named `cluster-template*` or `clusterclass-*`.",
		Example: `
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata:
   name: ${CLUSTER_NAME}-node
 spec:
   preKubeadmCommands:
-  - for disk in a b; do mkdir /mnt/${disk}; done
+  - for disk in a b; do mkdir /mnt/$${disk}; done
`,
	},
}

func checkShellVariables(p *rule.TextPass) {
	var seen []string
	for _, s := range firstSuspects(p) {
		if s.State == placeholder.Invalid || !s.inScript || slices.Contains(seen, s.Name) {
			continue
		}
		seen = append(seen, s.Name)
		var escapes []text.Edit
		for _, other := range suspectsOf(p) {
			if other.Name == s.Name && other.inScript {
				escapes = append(escapes, other.escape())
			}
		}
		name := s.Name
		if rule.HoldsSecret(p.File.DocumentAt(s.Source.Start)) {
			name = "…"
		}
		p.Report(rule.InText(p.File, s.Source),
			"${%s} looks like the script's own variable, but clusterctl will substitute it; write $${%[1]s} to leave it for the shell", name).
			Fix(rule.Unsafe, "Escape it as $${"+name+"}", rule.EditText(p.File, escapes...))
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
