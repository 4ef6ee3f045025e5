package reading

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
)

// InvalidConfig has no function, since a configuration is read before any rule runs. Whoever reads it reports its problems.
var InvalidConfig = &rule.Rule{
	ID:       "invalid-config",
	Severity: finding.Error,
	Doc: rule.Doc{
		Summary: "`.capi-ls.yaml` has a mistake.",
		Details: "The editor shows it on its line and applies the settings around it. The command line stops with exit code 2, so that a\n" +
			"misspelled setting cannot weaken a gate.",
		Example: `
 # .capi-ls.yaml
 version: 1
-exlude: [charts]
+exclude: [charts]
`,
	},
}
