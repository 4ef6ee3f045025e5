package workspace_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

func expectFiles(t *testing.T, dir, asked string, want ...string) {
	t.Helper()
	var got []string
	for _, file := range fixture.Load(t, filepath.Join(dir, asked)).Files() {
		if got = append(got, filepath.ToSlash(file.Path[len(dir)+1:])); file.Err != nil {
			t.Errorf("%s: %v", file.Path, file.Err)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("in %s: got %q, want %q", asked, got, want)
	}
}

func TestGitSaysWhatIsIgnored(t *testing.T) {
	repo := fixture.NewRepository(t, map[string]string{
		".gitignore":         "build/\n*.gen.yaml\n/env/*\n!/env/prod/\n/cache\n!/cache/kept.yaml\n",
		"build/tracked.yaml": "", "build/stray.yaml": "", "tracked.gen.yaml": "", "cache/kept.yaml": "", "env/dev/a.yaml": "",
	})
	repo.Git("add", "--force", "build/tracked.yaml", "tracked.gen.yaml")
	for _, name := range []string{"env/prod/a.yaml", "env/prod/a.gen.yaml", "new é/a.yaml", "new é/a.gen.yaml", "empty/a.gen.yaml"} {
		repo.Write(name, "")
	}
	expectFiles(t, repo.Dir, ".", "build/tracked.yaml", "env/prod/a.yaml", "new é/a.yaml", "tracked.gen.yaml")
	expectFiles(t, repo.Dir, "env", "env/prod/a.yaml")
	expectFiles(t, repo.Dir, "build", "build/stray.yaml", "build/tracked.yaml")
	if _, folders, _ := fixture.Load(t, repo.Dir).Scan(); !slices.Contains(folders, repo.Path("empty")) {
		t.Errorf("a folder that holds only ignored files is not among those to watch: %q", folders)
	}
}

func TestASubmoduleHasItsOwnIgnores(t *testing.T) {
	repo := fixture.NewRepository(t, map[string]string{".gitignore": "a.yaml\n"})
	repo.AddSubmodule("sub", fixture.NewRepository(t, map[string]string{".gitignore": "b.yaml\n", "a.yaml": ""}))
	repo.Write("sub/b.yaml", "")
	expectFiles(t, repo.Dir, ".", "sub/a.yaml")
}

func TestPatternsDecideOutsideARepository(t *testing.T) {
	dir := fixture.Dir(t, map[string]string{".gitignore": "*.gen.yaml\r\n!b.gen.yaml\r\n", "a.gen.yaml": "", "b.gen.yaml": ""})
	expectFiles(t, dir, ".", "b.gen.yaml")
}

func TestNamesAndLinks(t *testing.T) {
	repo := fixture.NewRepository(t, map[string]string{"A.YAML": "", "b.Yml": "", "c.JSON": "", "d.txt": ""})
	for name, target := range map[string]string{
		"gone.yaml": "absent", "loop.yaml": "loop.yaml", "under.yaml": "d.txt/a", "e.yaml": "d.txt",
	} {
		repo.Link(name, target)
	}
	expectFiles(t, repo.Dir, ".", "A.YAML", "b.Yml", "c.JSON", "e.yaml")
}

func TestExcludedNamesWhatWasAskedForInVain(t *testing.T) {
	dir := fixture.Dir(t, map[string]string{
		".capi-ls.yaml": "{version: 1, exclude: [archive, '*.old.yaml']}", "archive/a.yaml": "", "a.old.yaml": "", "b.old.yaml": "",
		"a.yaml": "", "vendor/a.yaml": "",
	})
	var paths []string
	for _, name := range []string{"archive", "a.old.yaml", "vendor/a.yaml", "a.yaml", "."} {
		paths = append(paths, filepath.Join(dir, name))
	}
	loaded, err := workspace.Load(paths, workspace.Options{Exclude: []string{filepath.Join(dir, "vendor")}})
	if err != nil || !slices.Equal(loaded[0].Excluded, paths[:3]) || len(loaded[0].Files()) != 1 {
		t.Errorf("got %q and %d files, %v", loaded[0].Excluded, len(loaded[0].Files()), err)
	}
}

func TestStandardInputMustHoldAManifest(t *testing.T) {
	for input, want := range map[string]string{
		"": "is empty", "\uFEFF\r\n": "is empty", "---\n# Source: a\n": "no Kubernetes", "Error: no such chart\n": "no Kubernetes",
		"<html>\n": "no Kubernetes", "apiVersion: v1\nkind: List\nitems: []\n": "", "{\"apiVersion\": \"v1\", \"kind\": \"Secret\"}": "",
		"apiVersion: cluster.x-k8s.io/v1beta2\nkind: [\n": "",
	} {
		_, err := workspace.Load([]string{"-"}, workspace.Options{Stdin: strings.NewReader(input)})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", input, err, want)
		}
	}
}

const (
	anySchema  = ", schema: {openAPIV3Schema: {type: object}}"
	controller = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {labels: {cluster.x-k8s.io/provider: cluster-api}}\n"
	infra      = "infrastructure.cluster.x-k8s.io"
)

func definition(group, kind, version, schema string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {labels: {clusterctl.cluster.x-k8s.io: ""}}
spec:
  group: %s
  names:
    kind: %s
  versions: [{name: %s, served: true%s}]
---
`, group, kind, version, schema)
}

func TestWhichCRDsAreInForce(t *testing.T) {
	machine := definition(workspace.CoreGroup, "Machine", "v1beta1", anySchema)
	newer, older := definition(infra, "Box", "v1beta2", anySchema), definition(infra, "Box", "v1alpha4", anySchema)
	for name, c := range map[string]struct {
		files       map[string]string
		group, kind string
		source      string
	}{
		"a lone core CRD":           {map[string]string{"a.yaml": machine}, workspace.CoreGroup, "Machine", ""},
		"a release's components":    {map[string]string{"a.yaml": machine + controller}, workspace.CoreGroup, "Machine", "a.yaml"},
		"an older one in test data": {map[string]string{"a.yaml": newer, "test/a.yaml": older}, infra, "Box", "a.yaml"},
		"components beat the newer": {map[string]string{"a.yaml": older + controller, "b.yaml": newer}, infra, "Box", "a.yaml"},
		"a stub beside the real": {map[string]string{"a.yaml": newer, "b.yaml": definition(infra, "Box", "v1", "")},
			infra, "Box", "a.yaml"},
		"after a foreign stub": {map[string]string{"a.yaml": definition("example.com", "Host", "v1", "") + newer},
			infra, "Box", "a.yaml"},
		"after a broken foreign one": {
			map[string]string{"a.yaml": definition("example.com", "Host", "v1", "]") + newer}, infra, "Box", "a.yaml",
		},
		"named in the configuration": {
			map[string]string{
				"a.yaml": definition("example.com", "Host", "v1", "") + machine, ".capi-ls.yaml": "{version: 1, crds: [a.yaml]}",
			},
			workspace.CoreGroup, "Machine", "a.yaml",
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := fixture.Dir(t, c.files)
			w := fixture.Load(t, dir)
			if err := w.Config.Err(); err != nil || slices.ContainsFunc(w.Files(), func(f *workspace.File) bool { return f.Err != nil }) {
				t.Errorf("a file or the configuration has an error: %v", err)
			}
			kind := w.Catalog().Kind(c.group, c.kind)
			replaces := c.source != "" && c.group == workspace.CoreGroup
			got := strings.TrimPrefix(kind.SourceFile(), dir+string(filepath.Separator))
			if got != c.source || kind.ReplacesBuiltin() != replaces {
				t.Errorf("got %q, want %q; it replaces a built-in one: %t", got, c.source, kind.ReplacesBuiltin())
			}
		})
	}
}

func TestAProvidersBrokenCRDIsAnError(t *testing.T) {
	w := fixture.Load(t, fixture.Dir(t, map[string]string{"a.yaml": definition(infra, "Box", "v1", "]")}))
	if err := w.Files()[0].Err; err == nil || !strings.Contains(err.Error(), "the document at line 1") {
		t.Errorf("got %v", err)
	}
}
