package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

const planted = "planted-word"

// printsOutside has every way in which a repository brings in a file. The text of each is a finding's, or a diff's, once it is read.
var printsOutside = map[string]string{
	".capi-ls.yaml": "version: 1\nvariableFiles: [vars.env]\npacks: [pack.txt]\ncrds: [crds]\n" +
		"charts:\n- {path: chart, values: [release.yaml]}\n",
	"vars.env":     "SIZE=WORD\n",
	"pack.txt":     "version: 1\nname: own\n# WORD\n",
	"crds/own.yml": "# WORD\n",
	"release.yaml": "size: WORD\n",

	"plain/fixable.yaml":  machine("a", "Size: small", "WORD: 1"),
	"plain/variable.yaml": machine("b", "size: ${SIZE}", "WORD: 1"),

	"chart/Chart.yaml":            "apiVersion: v2\nname: toy\nversion: 1.0.0\ndescription: WORD\n",
	"chart/values.yaml":           "other: WORD\n",
	"chart/files/size.txt":        "WORD",
	"chart/templates/_helper.tpl": `{{ define "size" }}WORD{{ end }}`,
	"chart/templates/all.yaml": machine("c", `size: "{{ .Values.size }} {{ .Values.other }} {{ .Files.Get "files/size.txt" }} `+
		`{{ .Chart.Description }} {{ include "size" . }}"`, "WORD: 1"),

	"site/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.txt, target: {kind: ToyMachine}}]\n" +
		"configMapGenerator: [{name: c, files: [a=size.txt], envs: [size.env]}]\nreplacements: [{path: copy.txt}]\n",
	"site/size.txt":  "WORD",
	"site/size.env":  "b=WORD\n",
	"site/patch.txt": "- {op: add, path: /spec/WORD, value: 1}\n",
	"site/copy.txt": "- {source: {kind: ConfigMap, fieldPath: data.a}, targets: [{select: {name: d}, fieldPaths: [spec.size]}]}\n" +
		"- {source: {kind: ConfigMap, fieldPath: data.b}, targets: [{select: {name: e}, fieldPaths: [spec.size]}]}\n",
	"base/kustomization.yaml": "resources: [machines.txt]\n",
	"base/machines.txt":       machine("d", "size: small", "WORD: 1") + "---\n" + machine("e", "size: small"),
}

// plantedBy gives the files whose own text would be printed only in a message about a mistake.
var plantedBy = map[string]string{
	".capi-ls.yaml":           "version: 1\n" + planted + ": 1\n",
	"site/copy.txt":           "- {source: {kind: " + planted + "}, targets: [{select: {name: e}}]}\n",
	"site/kustomization.yaml": planted + ": 1\nresources: [../base]\n",
	"base/kustomization.yaml": planted + ": 1\nresources: [machines.txt]\n",
	"pack.txt":                planted + ": 1\n",
	"crds/own.yml":            "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: *" + planted + "\n",
}

func (u *user) link(name, target string) {
	u.Helper()
	if runtime.GOOS == "windows" {
		u.Skip("symbolic links need a privilege")
	}
	if err := os.RemoveAll(u.path(name)); err != nil {
		u.Fatal(err)
	}
	if err := os.Symlink(target, u.path(name)); err != nil {
		u.Fatal(err)
	}
}

func (u *user) output(arguments string) string {
	output, _ := u.command(clitest.Binary(u), strings.Fields(arguments)...).CombinedOutput() // any exit code will do
	return string(output)
}

// Each file and each folder of a repository becomes in turn a link to a copy outside it.
func TestNothingOutsideIsPrintedOrWritten(t *testing.T) {
	inside, outside, names := map[string]string{}, map[string]string{}, map[string]bool{}
	for name, content := range printsOutside {
		inside[name], outside[name] = strings.ReplaceAll(content, "WORD", "own"), strings.ReplaceAll(content, "WORD", planted)
		if plantedBy[name] != "" {
			outside[name] = plantedBy[name]
		}
		for ; name != "." && name != "crds"; name = filepath.Dir(name) {
			names[name] = true
		}
	}
	for name := range names {
		t.Run(name, func(t *testing.T) {
			u, elsewhere := newUser(t, inside), fixture.Dir(t, outside)
			u.commit()
			u.link(name, filepath.Join(elsewhere, name))
			expectNothingPlanted := func(commands ...string) {
				for _, command := range commands {
					if output := u.output(command); strings.Contains(output, planted) {
						t.Errorf("%s prints:\n%s", command, output)
					}
				}
			}
			output := u.output("check --format json")
			if strings.Contains(output, planted) || !strings.Contains(output, "outside the repository") {
				t.Errorf("check prints the text, or does not say that it is left out:\n%s", output)
			}
			expectNothingPlanted("diff --base main", "check --fix --unsafe")
			if name == ".capi-ls.yaml" {
				expectNothingPlanted("init", "schemas list")
			}
			u.commit() // the link is now in the base alone
			u.git("checkout", "HEAD~", "--", ".")
			expectNothingPlanted("diff --base HEAD")
			for name, content := range outside {
				if fixture.Read(t, filepath.Join(elsewhere, name)) != content {
					t.Errorf("%s was changed", name)
				}
			}
			// The same text is printed from inside the repository, so its absence above shows something.
			fixture.Write(t, u.path("copy"), outside)
			u.link(name, u.path(filepath.Join("copy", name)))
			if output := u.output("check --exclude copy"); !strings.Contains(output, planted) {
				t.Errorf("the text is not printed even from inside:\n%s", output)
			}
		})
	}
}

func TestPathsThatLeaveTheRepository(t *testing.T) {
	u, elsewhere := newUser(t, map[string]string{"a.yaml": machine("a", "size: ${SIZE}")}), t.TempDir()
	u.commit()
	fixture.Write(t, elsewhere, map[string]string{"vars.env": "SIZE=" + planted, "toy.yaml": u.read("crds/toy.yaml")})
	u.write("crds/toy.yaml", "")
	u.write(".git/vars.env", "SIZE="+planted)
	u.write(".capi-ls.yaml", "version: 1\ncrds: ["+elsewhere+"]\nvariableFiles: [.git/vars.env, "+elsewhere+"/vars.env]\n")
	u.run("check --strict", 1, "2 paths outside the repository", "1 object")
	u.run("check . "+elsewhere+"/vars.env", 1, planted)

	fixture.Write(t, elsewhere, map[string]string{"b.yaml": machine("b", "size: "+planted)})
	u.link("linked", elsewhere)
	u.run("check --strict linked", 1, "outside the repository")
}

func TestASubmoduleIsWrittenOnlyIfNamed(t *testing.T) {
	old := "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: old}\nspec: {paused: true}\n"
	vendored := map[string]string{"a.yaml": machine("a", "Size: small"), "own/.capi-ls.yaml": "version: 1\n", "own/b.yaml": old}
	u := newUser(t, map[string]string{"mine.yaml": machine("b", "Size: small")})
	u.commit()
	u.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", fixture.NewRepository(t, vendored).Dir, "vendored")
	u.run("check --fix", 1, "fixed 1 finding in 1 file", "a.yaml unfixed, since it is in a submodule")
	u.run("migrate --write", 1, "b.yaml:1:1: not migrated: it is in a submodule")
	if u.read("vendored/a.yaml") != vendored["a.yaml"] || u.read("vendored/own/b.yaml") != old {
		t.Error("the submodule was changed")
	}
	u.run("check --crds crds --fix vendored/a.yaml", 0, "fixed 1 finding")
}

func TestALinkedFolderIsChecked(t *testing.T) {
	u := newUser(t, map[string]string{
		".capi-ls.yaml": "version: 1\n", "site/a.yaml": machine("a", "size: small"), "plain/b.yaml": machine("b", "size: tiny"),
		"own/.capi-ls.yaml": "version: 1\ncrds: [../crds]\n", "own/c.yaml": machine("c", "size: tiny"),
	})
	u.commit()
	u.link("site/plain", "../plain")
	u.link("site/own", "../own")
	u.run("check site", 1, "b.yaml:5:9: error", "c.yaml:5:9: error", "2 errors")
	u.run("check site/plain", 1, "b.yaml:5:9: error", "1 error")
	u.run("check", 1, "2 errors")
}
