package source_test

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/schema/source"
)

func TestPinningKeepsTheRestOfTheFile(t *testing.T) {
	const pin = "providers:\n- name: toy\n  source: toy.yaml\n  digest: DIGEST\n"
	for name, c := range map[string]struct{ before, after string }{
		"empty":         {"", "version: 1\n" + pin},
		"only comments": {"# réglages", "# réglages\nversion: 1\n" + pin},
		"no providers": {"---\nversion: 1 # one\nrules: {any-rule: off}\n---\n",
			"---\nversion: 1 # one\nrules: {any-rule: off}\n" + pin + "---\n"},
		"empty list": {"version: 1\nproviders: []\nvariableFiles: [absent.env]\n", "version: 1\n" + pin + "variableFiles: [absent.env]\n"},
		"beside another": {
			"version: 1\nproviders:\n    -   name: aws # ours\nexclude: [old]\n",
			"version: 1\nproviders:\n    -   name: aws # ours\n    - name: toy\n      source: toy.yaml\n      digest: DIGEST\nexclude: [old]\n"},
		"replaced": {
			"version: 1\nproviders:\n# why\n- version: v1 # old\n  name: 'toy'\n  digest: \"x\" # sum\n",
			"version: 1\nproviders:\n# why\n- # old\n  name: 'toy'\n  digest: \"DIGEST\" # sum\n  source: toy.yaml\n"},
		"flow": {"{version: 1, providers: [{name: toy}]}", "{version: 1, providers: [{name: toy, source: toy.yaml, digest: DIGEST}]}"},
	} {
		for style, restyle := range map[string]func(string) string{
			"unix":    func(s string) string { return s },
			"windows": func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		} {
			if style == "windows" && !strings.Contains(c.before, "\n") {
				continue
			}
			t.Run(name+"/"+style, func(t *testing.T) {
				options := isolate(t)
				options.Name = "toy"
				fixture.Write(t, options.Dir, map[string]string{config.FileName: restyle(c.before), "toy.yaml": definition("Widget")})
				if err := os.Chmod(configPath(options), 0o600); err != nil {
					t.Fatal(err)
				}
				add(t, options, "toy.yaml")
				wantConfig(t, options, restyle(strings.Replace(c.after, "DIGEST", digestOf(definition("Widget")), 1)))
				if info, _ := os.Stat(configPath(options)); runtime.GOOS != "windows" && info.Mode() != 0o600 {
					t.Errorf("the mode became %v", info.Mode())
				}
			})
		}
	}
}

func TestDoubtfulConfigurationIsLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		"version: 1\nproviders: [\n":                  ".capi-ls.yaml:",
		"version: 2\n":                                ".capi-ls.yaml:1:10: this capi-ls reads version 1",
		"crds: []\n":                                  "needs `version: 1`",
		"version: 1\nproviders: aws\n":                ".capi-ls.yaml:2:12: providers must be",
		"version: 1\ncrds: &l []\nproviders: *l\n":    "cannot be edited safely",
		"version: 1\nproviders: [{names: aws}]\n":     `did you mean "name"`,
		"version: 1\n---\nproviders: [{name: aws}]\n": "one YAML document",
	} {
		options := isolate(t)
		fixture.Write(t, options.Dir, map[string]string{config.FileName: content, "toy.yaml": definition("Widget")})
		_, err := source.Add(t.Context(), "toy.yaml", options)
		wantError(t, err, want)
		wantConfig(t, options, content)
	}
}

func TestRestoreCompletesAPinWrittenByHandAndGoesOnPastAFailure(t *testing.T) {
	options := isolate(t)
	const written = "version: 1\nproviders:\n- {name: gone, source: gone.yaml}\n- name: aws\n  version: v2.0.0\n"
	fixture.Write(t, options.Dir, map[string]string{config.FileName: written})
	newGitHub(t).publish(awsRepository, "v2.0.0", "infrastructure-components.yaml", definition("Widget"))
	_, err := source.Restore(t.Context(), options)
	wantError(t, err, "gone.yaml")
	wantConfig(t, options, written+"  digest: "+digestOf(definition("Widget"))+"\n")
}

func TestRemove(t *testing.T) {
	options := isolate(t)
	fixture.Write(t, options.Dir, map[string]string{
		config.FileName: "version: 1\nproviders:\n- name: aws\n  version: v1\n# kept\n- name: gcp\nexclude: [old]\n",
	})
	wantError(t, source.Remove(t.Context(), options.Dir, "oci"), "pins aws, gcp")
	for _, step := range [][2]string{
		{"aws", "version: 1\nproviders:\n# kept\n- name: gcp\nexclude: [old]\n"},
		{"gcp", "version: 1\n# kept\nexclude: [old]\n"},
	} {
		if err := source.Remove(t.Context(), options.Dir, step[0]); err != nil {
			t.Fatal(err)
		}
		wantConfig(t, options, step[1])
	}
}
