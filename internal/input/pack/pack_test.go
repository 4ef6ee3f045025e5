package pack_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
)

func TestMistakesNameTheFileAndTheCause(t *testing.T) {
	const head = "version: 1\ngroup: toy.example\nkinds:\n- kind: Toy\n"
	for content, want := range map[string]string{
		"":                                 "a pack must have `version: 1`",
		"version: 2\nchecks: []":           "a pack must have `version: 1`",
		"version: 1\nkinds: [":             "line 2",
		"version: 1\nkinds: [{kind: Toy}]": "Toy needs a group",
		"version: 1\nkinds: [null]":        "each item of kinds needs a kind",
		"version: 1\nprovenOn: v1.0.0":     "only a built-in pack",
		head + "  rules: [{releases: new, immutable: .}]": "line 5: expected a range of releases",
		head + "  rule: []":                                  `line 5: a pack has no key "rule" here`,
		head + "  roles: [worker]":                           `the role "worker"`,
		head + "  rules: [{refuse: self}]":                   "line 5: the rule needs a message",
		head + "  rules: [{at: spec}]":                       "does nothing",
		head + "  rules: [{at: {a: b}}]":                     "line 5: expected a path",
		head + "  rules: [{use: absent}]":                    `use names "absent"`,
		head + "  defaults: [{set: {a: ~}}]":                 "line 5: expected a string",
		head + "  rules: [{only: x, use: a}]":                "only must be create or update",
		head + "  rules: [{refuse: 'a ==', message: b}]":     "line 5: Syntax error",
		head + "  rules: [{use: a}]\nrules: {a: [{use: a}]}": `the list "a" uses itself`,
	} {
		_, err := pack.Parse("own.yaml", content)
		if err == nil || !strings.HasPrefix(err.Error(), "own.yaml: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want the file and %q", content, err, want)
		}
	}
}

func TestAPackPastItsLimitsIsRefused(t *testing.T) {
	doubling := "version: 1\ngroup: toy.example\nkinds: [{kind: Toy, rules: [{use: l60}]}]\nrules:\n  l0: [{immutable: .}]\n"
	for n := range 60 {
		doubling += fmt.Sprintf("  l%d: [{use: l%d}, {use: l%[2]d}]\n", n+1, n)
	}
	for content, want := range map[string]string{doubling: "more than 20000 entries", strings.Repeat("#\n", 1<<20): "1 MiB at most"} {
		if _, err := pack.Parse("own.yaml", content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBuiltinPacksGiveEvidence(t *testing.T) {
	kinds := 0
	for _, provider := range builtin.All() {
		p := provider.Pack()
		if p == nil {
			continue
		}
		for _, kind := range p.Kinds {
			if kinds++; builtin.Of(kind.Name) != provider {
				t.Errorf("%s is in the pack %s, and belongs to %q by its name", kind.Name, p.Name, builtin.Of(kind.Name).Name)
			}
			if kind.Rules == nil && kind.Defaults == nil && kind.Evidence == "" {
				t.Errorf("%s has no evidence", kind.Name)
			}
			kind.Walk(func(chain []*pack.Rule) {
				rule := chain[len(chain)-1]
				if rule.Rules == nil && !slices.ContainsFunc(chain, func(r *pack.Rule) bool { return r.Evidence != "" }) {
					t.Errorf("%s: the rule for %s at %v has no evidence", rule.File, kind.Name, rule.At)
				}
			})
		}
	}
	if kinds < 100 {
		t.Errorf("the packs have only %d kinds", kinds)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("version: 1\ngroup: a\nkinds: [{kind: B, rules: [{use: c}], defaults: [{set: {d: [1]}}]}]\nrules: {c: [{immutable: .}]}")
	f.Fuzz(func(t *testing.T, content string) {
		if p, err := pack.Parse("own.yaml", content); err == nil && p.Version != pack.FormatVersion {
			t.Errorf("a pack of version %d is accepted", p.Version)
		}
	})
}
