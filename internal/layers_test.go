package internal

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/capi-ls/capi-ls/"

// layers is the table in docs/architecture.md. A package imports only from the rows below its own, and from its own subfolders.
var layers = [][]string{
	{"cmd"},
	{"server"},
	{"report", "ide", "newcluster", "setup"},
	{"migrate", "impact", "diagnostics", "render", "describe", "revision", "source", "chartfetch"},
	{"rules", "rewrite", "credential"},
	{"analysis", "finding"},
	{"target"},
	{"model"},
	{"build"},
	{"workspace"},
	{"schema", "config", "chartcache"},
	{"crd", "pack", "kubeflags", "nodetext", "skew"},
	{"shape"},
	{"yamledit", "gotemplate"},
	{"manifest", "atomicfile", "git"},
	{"placeholder"},
	{"text", "parallel", "digest", "outcome", "heap"},
}

// forTests may import anything, and only tests may import them.
var forTests = []string{"clitest", "conformance", "fixture", "lsptest", "packaging"}

// reserved gives the only packages that may import some others.
var reserved = map[string][]string{
	"go.lsp.dev/":                     {"server"},
	"sigs.k8s.io/cluster-api/":        {"target"},
	"sigs.k8s.io/controller-runtime/": {"target"},
	"net/http":                        {"source", "chartfetch"},
	"os/exec":                         {"git", "crd", "cmd"},
	"os": {
		"cmd", "server", "report", "revision", "source", "workspace", "schema", "config", "crd", "atomicfile", "git",
		"chartcache", "chartfetch", "heap",
	},
}

// openToAll are the parts of Cluster API that are only data: its API types, its version, and clusterctl's list of providers.
var openToAll = []string{
	"sigs.k8s.io/cluster-api/api/", "sigs.k8s.io/cluster-api/version", "sigs.k8s.io/cluster-api/cmd/clusterctl/",
}

func nameOf(folder string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(folder, "internal/"), "schema/"), "/")
	return name
}

func rowOf(name string) int {
	return slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, name) })
}

func TestImportsPointDown(t *testing.T) {
	files := 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(file string, entry fs.DirEntry, err error) error {
		name := nameOf(path.Dir(file))
		if err != nil || entry.IsDir() && (entry.Name() == "editors" || file != "." && file[0] == '.') {
			return fs.SkipDir
		} else if !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") || slices.Contains(forTests, name) {
			return nil
		}
		if files++; rowOf(name) < 0 {
			t.Errorf("%s is in no layer", file)
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), "../"+file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if own, ok := strings.CutPrefix(imported, module); ok && nameOf(own) != name && rowOf(nameOf(own)) <= rowOf(name) {
				t.Errorf("%s imports %s, which is not below it", file, own)
			}
			for prefix, allowed := range reserved {
				if slices.ContainsFunc(openToAll, func(open string) bool { return strings.HasPrefix(imported, open) }) {
					break
				}
				if (imported == prefix || strings.HasSuffix(prefix, "/") && strings.HasPrefix(imported, prefix)) &&
					!slices.Contains(allowed, name) {
					t.Errorf("%s imports %s, which is for %v alone", file, imported, allowed)
				}
			}
		}
		return nil
	})
	if err != nil || files < 100 {
		t.Fatalf("%d files were read: %v", files, err)
	}
}
