package boot

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/embedded"
)

var shellSyntax = &rule.Rule{
	ID:       "shell-syntax",
	Severity: finding.Warning,
	Objects:  []rule.Check{node.Faults(embedded.Shell)},
	Doc: rule.Doc{
		Summary: "A node's commands, or a shell script among its files, do not parse.",
		Details: "The commands before and after kubeadm become one script, which stops at its first syntax error. Before kubeadm,\n" +
			"that is a node that never joins. cloud-init runs it with `/bin/sh`, which on Debian and Ubuntu lacks Bash's\n" +
			"own syntax. Windows nodes are passed over.",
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
