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

// groups is the table in docs/dev/architecture.md, with the order inside each group. A package imports only from the rows below its own,
// and from its own subfolders.
var groups = []struct {
	folder string
	rows   [][]string
}{
	{"", [][]string{{"cmd"}, {"server", "diagnostics"}}},
	{"internal/feature", [][]string{{"report", "ide", "setup"}, {"classtest", "impact"}, {"newcluster"}, {"migrate", "render", "describe"}}},
	{"internal/check", [][]string{
		{"engine"}, {"rules", "rewrite"}, {"node"}, {"subject"}, {"rule"}, {"credential"}, {"analysis", "finding"},
	}},
	{"internal/cluster", [][]string{{"target"}, {"topology"}, {"admission"}, {"release", "policy", "gates"}, {"model", "skew"}}},
	{"internal", [][]string{{"provider"}}},
	{"internal/embedded", [][]string{
		{"ignition"}, {"nodefile"}, {"cloudinit", "shell"}, {"addon", "jinja", "kubefile", "kubeflags", "outline", "talos"},
	}},
	{"internal", [][]string{{"embedded"}}},
	{"internal/deploy", [][]string{{"apply"}, {"build"}, {"flux", "argo"}, {"gitops"}, {"kustomize", "helm"}, {"origin"}}},
	{"schema", [][]string{{"source"}}},
	{"internal/input", [][]string{{"revision", "chartfetch"}, {"workspace"}}},
	{"", [][]string{{"schema"}}},
	{"internal/provider", [][]string{{"builtin"}}},
	{"internal/input", [][]string{{"schema", "clusterctl"}}},
	{"internal/input", [][]string{{"config", "chartcache"}, {"boundary"}, {"classify", "crd", "pack", "git"}, {"contract"}}},
	{"internal/syntax", [][]string{{"shape", "yamledit", "gotemplate", "secret"}, {"manifest"}, {"placeholder"}, {"text"}}},
	{"internal/base", [][]string{{"atomicfile"}, {"charset", "digest", "ledger", "parallel"}}},
}

// forDevelopers may import anything, and are in no row, so nothing in the binary may import them.
var forDevelopers = []string{"internal/dev/", "packaging/"}

// reserved gives the only packages that may import some others.
var reserved = map[string][]string{
	"go.lsp.dev/":                     {"server"},
	"sigs.k8s.io/cluster-api/":        {"target", "admission", "topology", "release", "gates", "cloudinit", "ignition", "addon"},
	"sigs.k8s.io/controller-runtime/": {"target", "admission", "topology"},
	"net/http":                        {"source", "chartfetch"},
	"os/exec":                         {"git", "crd", "cmd"},
	"os": {
		"cmd", "server", "report", "revision", "source", "workspace", "schema", "config", "crd", "atomicfile", "git",
		"chartcache", "chartfetch", "boundary",
	},
}

// openToAll are the parts of Cluster API that are only data: its API types, its version, and clusterctl's list of providers.
var openToAll = []string{
	"sigs.k8s.io/cluster-api/api/", "sigs.k8s.io/cluster-api/version", "sigs.k8s.io/cluster-api/cmd/clusterctl/",
}

// placeOf returns the name and the row of the nearest package that a folder is, or lies in. The row is -1 for a folder that has none.
func placeOf(folder string) (name string, row int) {
	name, row = folder, -1
	next, longest := 0, 0
	for _, group := range groups {
		for _, names := range group.rows {
			for _, candidate := range names {
				if own := path.Join(group.folder, candidate); strings.HasPrefix(folder+"/", own+"/") && len(own) > longest {
					name, row, longest = candidate, next, len(own)
				}
			}
			next++
		}
	}
	return name, row
}

func TestImportsPointDown(t *testing.T) {
	files := 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(file string, entry fs.DirEntry, err error) error {
		name, row := placeOf(path.Dir(file))
		isForDevelopers := slices.ContainsFunc(forDevelopers, func(folder string) bool { return strings.HasPrefix(file, folder) })
		if err != nil || entry.IsDir() && (entry.Name() == "editors" || file != "." && file[0] == '.') {
			return fs.SkipDir
		} else if !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") || isForDevelopers {
			return nil
		}
		if files++; row < 0 {
			t.Errorf("%s is in no layer", file)
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), "../"+file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			own, isOwn := strings.CutPrefix(imported, module)
			if otherName, otherRow := placeOf(own); isOwn && otherName != name && otherRow <= row {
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
