package boot

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/embedded/nodetext"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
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

// checkCommands leads a fault in the one script that a node's commands become back to its command.
func checkCommands(p *rule.Pass, n *node.Node) {
	for _, script := range n.Texts() {
		if script.Format != node.Commands || len(script.Read().Faults) == 0 {
			continue
		}
		commands, lines, fault := script.Paths, n.StringsAt(script.Paths), &script.Read().Faults[0]
		at, start := 0, fault.Span.Start
		for ; at < len(lines)-1 && start > len(lines[at]); at++ {
			start -= len(lines[at]) + len("\n")
		}
		// A quote that is never closed pairs up with the next one, so the parser may only stumble in a later command.
		if first := slices.IndexFunc(lines[:at], leavesQuoteOpen); first >= 0 {
			fault, _ = nodetext.Shell(lines[first])
			at, start = first, fault.Span.Start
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
	fault, _ := nodetext.Shell(command)
	return fault != nil && strings.ContainsAny(fault.Span.In(command)[:min(1, len(fault.Span.In(command)))], `"'`)
}

func checkScriptFiles(p *rule.Pass, n *node.Node) {
	for _, script := range n.Texts() {
		if script.Format != node.Script {
			continue
		}
		for _, fault := range script.Read().Faults {
			node.ReportIn(p.Reporter, n.Traced, script.File.Spot(fault.Span), "",
				"the shell cannot parse this, so the script %s stops here: %s", script.File.Name(), fault.Message)
		}
	}
}
