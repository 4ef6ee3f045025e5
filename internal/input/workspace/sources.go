package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/crd"
)

// generators names, by their files' extension, the tools that make manifests.
var generators = map[string]string{
	".cue": "CUE", ".jsonnet": "Jsonnet", ".libsonnet": "Jsonnet", ".k": "KCL", ".pkl": "Pkl", ".star": "Starlark",
	".j2": "Jinja", ".jinja": "Jinja", ".jinja2": "Jinja", ".tf": "Terraform", ".tftpl": "Terraform",
	".gotmpl": anyTemplate, ".tmpl": anyTemplate, ".tpl": anyTemplate,
}

const anyTemplate = "a template engine"

// templateSuffixes mark a template only after a manifest's own extension, as in cluster.yaml.in.
var templateSuffixes = []string{".in", ".template", ".templ", ".envsubst", ".erb", ".ejs", ".hbs", ".mustache", ".liquid"}

func generatorOf(path string) string {
	extension := strings.ToLower(filepath.Ext(path))
	if slices.Contains(templateSuffixes, extension) && crd.IsManifestName(path[:len(path)-len(extension)]) {
		return anyTemplate
	}
	return generators[extension]
}

func isGenerator(path string) bool { return generatorOf(path) != "" }

// toolOf names the program whose source a file is, by its name, or returns "". A script may apply manifests that it holds.
func toolOf(path string) string {
	if extension := filepath.Ext(path); extension == ".sh" || extension == ".bash" {
		return "a shell"
	}
	return generatorOf(path)
}

// fileOf returns the file with a text that was found at a path. One that the user has named is a manifest, whatever its name.
func (s *Snapshot) fileOf(path, content string) *File {
	if tool := toolOf(path); tool != "" && !slices.Contains(s.named, path) && s.ChartOf(path) == "" {
		return newSource(path, content, tool)
	}
	return newFile(path, content, s.Values())
}
