package boot

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/embedded/nodetext"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var (
	// windowsSign matches what only a Windows node has, whose commands are not for a POSIX shell.
	windowsSign = regexp.MustCompile(`(?i)powershell|\.ps1\b|\.exe\b|\bc:[\\/]|npipe:|windows`)
	shebang     = regexp.MustCompile(`^#! *\S*[/ ](env +)?(ba)?sh\b`)
)

var shellSyntax = &rule.Rule{
	ID:       "shell-syntax",
	Severity: finding.Warning,
	Objects:  []rule.Check{node.Each(checkCommands), node.Each(checkScriptFiles)},
	Doc: rule.Doc{
		Summary: "A node's commands, or a shell script among its files, do not parse.",
		Details: "The commands before and after kubeadm become one script, which stops at its first syntax error. Before kubeadm,\n" +
			"that is a node that never joins. Windows nodes and scripts with Jinja statements are passed over.",
		Example: `
 kind: KubeadmConfigTemplate
 spec:
   template:
     spec:
       preKubeadmCommands:
-      - if [ -e /dev/sdb ]; then mkfs.ext4 /dev/sdb
+      - if [ -e /dev/sdb ]; then mkfs.ext4 /dev/sdb; fi
`,
	},
}

// checkCommands reads a node's commands as the one script that they become, in which an if may end in a later command.
func checkCommands(p *rule.Pass, n *node.Node) {
	for _, lists := range n.Scripts {
		commands := n.Commands(lists...)
		isKnown := !slices.ContainsFunc(lists, func(list manifest.Path) bool { return !n.IsKnownAt(n.Spec.Child(list...)) })
		if !isKnown || !slices.ContainsFunc(commands, n.IsOwn) {
			continue
		}
		lines := make([]string, len(commands))
		for i, command := range commands {
			lines[i] = n.StringAt(command)
		}
		fault := nodetext.Shell(strings.Join(lines, "\n") + "\n")
		if fault == nil || windowsSign.MatchString(manifest.JSON(n.Value)) || slices.ContainsFunc(lines, mayBeAnyScript) {
			continue
		}
		at, start := 0, fault.Span.Start
		for ; at < len(lines)-1 && start > len(lines[at]); at++ {
			start -= len(lines[at]) + len("\n")
		}
		// A quote that is never closed pairs up with the next one, so the parser may only stumble in a later command.
		if first := slices.IndexFunc(lines[:at], leavesQuoteOpen); first >= 0 {
			at, fault = first, nodetext.Shell(lines[first])
			start = fault.Span.Start
		}
		start = min(start, len(lines[at]))
		span := text.Span{Start: start, End: text.LineEnd(lines[at], start)}
		if n.IsOwn(commands[at]) {
			node.ReportIn(p.Reporter, n.Traced, node.Spot{Path: commands[at], Inside: &span}, "",
				"the shell cannot parse this, so neither it nor any later command runs: %s", fault.Message)
		}
	}
}

func leavesQuoteOpen(command string) bool {
	fault := nodetext.Shell(command)
	return fault != nil && strings.ContainsAny(fault.Span.In(command)[:min(1, len(fault.Span.In(command)))], `"'`)
}

// mayBeAnyScript reports whether a placeholder stands for a whole line, which may open or close anything.
func mayBeAnyScript(script string) bool {
	return placeholder.IsUnknown(script) &&
		slices.ContainsFunc(strings.Split(script, "\n"), func(line string) bool { return placeholder.IsWhollyUnknown(strings.TrimSpace(line)) })
}

func checkScriptFiles(p *rule.Pass, n *node.Node) {
	for _, file := range n.Files() {
		if !shebang.MatchString(file.Content) || !n.IsOwn(file.Entry.Child("content")) {
			continue
		}
		if fault := nodetext.Shell(file.Content); fault != nil && !mayBeAnyScript(file.Content) {
			node.ReportIn(p.Reporter, n.Traced, file.Spot(fault.Span), "",
				"the shell cannot parse this, so the script %s stops here: %s", file.Name(), fault.Message)
		}
	}
}
