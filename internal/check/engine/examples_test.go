package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

func TestRuleExamples(t *testing.T) {
	for _, rule := range rules.All() {
		t.Run(rule.ID, func(t *testing.T) {
			t.Parallel()
			var base *build.Units
			if rule.Before != "" {
				base = exampleWorkspace(t, strings.TrimPrefix(rule.Before, "\n"))
			}
			if found := rulesFound(t, exampleWorkspace(t, rule.Bad()), base); found[rule.ID] == "" || len(found) > 1 {
				t.Errorf("the bad example draws %q", found)
			}
			if found := rulesFound(t, exampleWorkspace(t, rule.Good()), base); len(found) > 0 {
				t.Errorf("the good example draws %q", found)
			}
		})
	}
}

func rulesFound(t *testing.T, units, base *build.Units) map[string]string {
	found := map[string]string{}
	for _, f := range check(t, units, base) {
		if f.Provider == "" || f.Rule != "no-schema" || strings.HasSuffix(t.Name(), f.Rule) { // an example may use a provider without its CRDs
			found[f.Rule] = f.Message
		}
	}
	if err := units.Config.Err(); err != nil {
		found["invalid-config"] = err.Error()
	}
	return found
}

// exampleWorkspace lays the documents without an apiVersion over the base objects of their kinds.
func exampleWorkspace(t *testing.T, example string) *build.Units {
	texts := map[string]string{"crd.yaml": fixture.Read(t, "testdata/strict-version-crd.yaml")}
	var objects []map[string]any
	for _, name := range []string{"templates.yaml", "class.yaml", "cluster.yaml", "standalone.yaml"} {
		for document := range strings.SplitSeq(fixture.Base(t, name), "---\n") {
			objects = append(objects, decode(t, document))
		}
	}
	for document := range strings.SplitSeq(example, "---\n") {
		switch {
		case strings.HasPrefix(document, "# "):
			name, _, _ := strings.Cut(document[len("# "):], "\n")
			texts[name] = document
		case strings.HasPrefix(document, "apiVersion:"):
			texts["example.yaml"] += "---\n" + document
		default:
			part := decode(t, document)
			layOver(objects[slices.IndexFunc(objects, func(o map[string]any) bool { return o["kind"] == part["kind"] })], part)
		}
	}
	for _, object := range objects {
		content, _ := yaml.Marshal(object)
		texts["base.yaml"] += "---\n" + string(content)
	}
	return fixture.Units(t, fixture.Dir(t, texts))
}

func decode(t *testing.T, document string) (object map[string]any) {
	if err := yaml.Unmarshal([]byte(document), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

// layOver merges mappings and extends lists. A null removes, and an empty mapping replaces.
func layOver(base, part map[string]any) {
	for key, value := range part {
		inner, isMap := base[key].(map[string]any)
		list, isList := base[key].([]any)
		if fields, _ := value.(map[string]any); isMap && len(fields) > 0 {
			layOver(inner, fields)
		} else if isList && value != nil {
			base[key] = append(list, value.([]any)...)
		} else {
			base[key] = value
		}
	}
	maps.DeleteFunc(base, func(_ string, value any) bool { return value == nil })
}

func TestRulesPage(t *testing.T) {
	var index, pages strings.Builder
	family := ""
	for _, rule := range rules.All() {
		if rule.Family != family {
			family = rule.Family
			fmt.Fprintf(&index, "| **%s** | |\n", family)
			fmt.Fprintf(&pages, "\n## %s\n", family)
		}
		fmt.Fprintf(&index, "| [%s](#%[1]s) | %s |\n", rule.ID, rule.Summary)
		fmt.Fprintf(&pages, "\n### %s\n\n%s\n", rule.ID, rule.Markdown())
	}
	fixture.GoldenFile(t, "../../../docs/rules.md", rulesPageHead+index.String()+pages.String())
}

const rulesPageHead = `# Rules

<!-- Generated from internal/check/rules by: go test ./internal/check/engine -run TestRulesPage -update -->

` + "`capi-ls explain RULE`" + ` prints the same texts. Rule IDs never change.

An **error** is something that a cluster refuses, or fails to reconcile. A **warning** is accepted but almost surely a mistake,
or depends on something that capi-ls cannot see. An **info** marks what was not checked, or is deprecated.
[Fix or ignore a finding](findings.md) says how to change a severity or ignore a finding.

The tests run every example. One without an apiVersion shows only the fields that matter, and the tests lay it over a sound
object of its kind. Toy is the made-up provider in [examples](../examples/toy-provider.yaml).

| Rule | Finds |
|---|---|
`
