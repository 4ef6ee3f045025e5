package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

func TestTheReadmeShowsWhatTheDemoPrints(t *testing.T) {
	u := newUser(t, nil)
	u.dir = filepath.Join(clitest.Root(), "demo", "aws")
	sample := "$ cd demo/aws && capi-ls check\n" + u.run("check", 1) + "```"
	if !strings.Contains(fixture.Read(t, filepath.Join(clitest.Root(), "README.md")), sample) {
		t.Errorf("README.md does not have:\n%s", sample)
	}
}

var (
	link        = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	root := os.DirFS(clitest.Root())
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/dev/*.md"} {
		pages, _ := fs.Glob(root, pattern)
		for _, page := range pages {
			page = filepath.Join(clitest.Root(), page)
			for _, match := range link.FindAllStringSubmatch(fixture.Read(t, page), -1) {
				target := page
				if match[1] != "" {
					target = filepath.Join(filepath.Dir(page), match[1])
				}
				content, err := os.ReadFile(target)
				isNamed := func(h []string) bool {
					return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == match[2]
				}
				if err != nil || match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(content), -1), isNamed) {
					t.Errorf("%s: %s leads nowhere", page, match[0])
				}
			}
		}
	}
}

var generatedPart = regexp.MustCompile(`(?s)<!-- generated: (\w+) -->.*?<!-- end -->`)

func TestTheReferenceIsCurrent(t *testing.T) {
	parts := map[string]string{
		"commands": commandsPart(), "settings": settingsPart(), "reasons": reasonsPart(), "json": jsonPart(), "action": actionPart(t),
	}
	page := filepath.Join(clitest.Root(), "docs", "reference.md")
	fixture.GoldenFile(t, page, generatedPart.ReplaceAllStringFunc(fixture.Read(t, page), func(old string) string {
		name := generatedPart.FindStringSubmatch(old)[1]
		return fmt.Sprintf("<!-- generated: %s -->\n\n%s\n<!-- end -->", name, parts[name])
	}))
}

func table(headings string, rows [][]string) string {
	text := "| " + headings + " |\n" + strings.Repeat("|---", strings.Count(headings, "|")+1) + "|\n"
	for _, row := range rows {
		text += "|"
		for _, cell := range row {
			text += " " + strings.NewReplacer("|", `\|`, "\n", " ").Replace(cell) + " |"
		}
		text += "\n"
	}
	return text
}

// commandsPart gives a flag that several commands have with the same words only once.
func commandsPart() string {
	var usages, flags [][]string
	var add func(cmd *cobra.Command)
	add = func(cmd *cobra.Command) {
		for _, child := range cmd.Commands() {
			add(child)
		}
		if !cmd.Runnable() || cmd.HasSubCommands() {
			return
		}
		_, exits, _ := strings.Cut(cmd.Long, "Exit codes: ")
		usage := strings.TrimSuffix(strings.TrimPrefix(cmd.UseLine(), "capi-ls "), " [flags]")
		usages = append(usages, []string{"`" + usage + "`", cmd.Short, exits})
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			value, meaning := pflag.UnquoteUsage(flag)
			written, name := "`"+strings.TrimSpace("--"+flag.Name+" "+value)+"`", strings.TrimPrefix(cmd.CommandPath(), "capi-ls ")
			if !slices.Contains([]string{"", "false", "[]"}, flag.DefValue) {
				meaning += " (default " + flag.DefValue + ")"
			}
			if at := slices.IndexFunc(flags, func(row []string) bool { return row[0] == written && row[2] == meaning }); at >= 0 {
				flags[at][1] += ", " + name
			} else {
				flags = append(flags, []string{written, name, meaning})
			}
		})
	}
	add(newRootCommand())
	slices.SortStableFunc(flags, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	return table("Command | What it does | Exit codes", usages) + "\n" + table("Flag | Of | Meaning", flags)
}

func settingsPart() string {
	var rows [][]string
	var add func(prefix string, s *shape.Schema)
	add = func(prefix string, s *shape.Schema) {
		for _, name := range shape.FieldNames(s) {
			field := s.Properties[name]
			if rows = append(rows, []string{"`" + prefix + name + "`", field.Description}); field.Items != nil {
				add(prefix+name+"[].", field.Items)
			}
		}
	}
	add("", config.Schema(nil))
	var gates [][]string
	for _, name := range config.FeatureGates {
		gate := config.UpstreamGates[name]
		gates = append(gates, []string{"`" + name + "`", map[bool]string{true: "On", false: "Off"}[gate.OnByDefault], "`" + gate.Variable +
			"`"})
	}
	return table("Key | Meaning", rows) + "\n" + table("Feature gate | Cluster API's default | clusterctl's variable", gates)
}

func reasonsPart() string {
	var rows [][]string
	for _, reason := range slices.Sorted(maps.Keys(ledger.Reasons)) {
		rows = append(rows, []string{"`" + string(reason) + "`", ledger.Reasons[reason].Meaning})
	}
	return table("Reason | What was not checked", rows)
}

func jsonPart() (text string) {
	for _, command := range manifest.Keys(report.JSONTypes) {
		text += fmt.Sprintf("```text\n# capi-ls %s --format json\n", command)
		for _, field := range jsonFields(report.JSONTypes[command]) {
			text += field + "\n"
		}
		text += "```\n"
	}
	return text
}

func jsonFields(t reflect.Type) (fields []string) {
	for field := range t.Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous:
			fields = append(fields, jsonFields(field.Type)...)
		case name != "" && name != "-":
			fields = append(fields, name+strings.Repeat("?", min(len(option), 1))+jsonShape(field.Type))
		}
	}
	return fields
}

func jsonShape(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct:
		return " {" + strings.Join(jsonFields(t), ", ") + "}"
	case reflect.Slice:
		return " [" + strings.TrimSpace(jsonShape(t.Elem())) + "]"
	case reflect.Map:
		return " {NAME" + jsonShape(t.Elem()) + "}"
	default:
		return ""
	}
}

func actionPart(t *testing.T) string {
	var action struct {
		Inputs map[string]struct{ Description, Default string }
	}
	if err := yaml.Unmarshal([]byte(fixture.Read(t, filepath.Join(clitest.Root(), "action.yml"))), &action); err != nil {
		t.Fatal(err)
	}
	var rows [][]string
	for _, name := range manifest.Keys(action.Inputs) {
		input := action.Inputs[name]
		if input.Default != "" {
			input.Default = "`" + input.Default + "`"
		}
		rows = append(rows, []string{"`" + name + "`", input.Description, input.Default})
	}
	return table("Input | Meaning | Default", rows)
}
