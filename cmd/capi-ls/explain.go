package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [RULE]",
		Short: "Describe a rule, or list them all",
		Args:  cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return manifest.Keys(rules.Summaries()), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			page := ruleList()
			if len(args) == 1 {
				var err error
				if page, err = rulePage(args[0]); err != nil {
					return err
				}
			}
			_, err := io.WriteString(cmd.OutOrStdout(), page)
			return err
		},
	}
}

func ruleList() string {
	var out strings.Builder
	family := ""
	for _, rule := range rules.All() {
		if rule.Family != family {
			family = rule.Family
			fmt.Fprintf(&out, "\n%s\n", family)
		}
		fmt.Fprintf(&out, "  %-25s %s\n", rule.ID, rule.Summary)
	}
	return out.String()[1:]
}

func rulePage(id string) (string, error) {
	for _, rule := range rules.All() {
		if rule.ID == id {
			return "# " + id + "\n\n" + rule.Markdown() + "\n", nil
		}
	}
	if near := text.Nearest(id, manifest.Keys(rules.Summaries())); near != "" {
		return "", fmt.Errorf("there is no rule %q; did you mean %q?", id, near)
	}
	return "", fmt.Errorf("there is no rule %q; `capi-ls explain` lists them", id)
}
