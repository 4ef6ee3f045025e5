package newcluster

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Setting is a way to set up a Cluster that may switch a patch on.
type Setting struct {
	Variables map[string]any
	// Version is empty if it does not matter.
	Version string
	// Words name what the patch's condition reads, as in "gpu=true".
	Words []string
}

// mostSettings bounds the mixes that are tried for one condition.
const mostSettings = 64

var (
	stringInCondition  = regexp.MustCompile(`"([^"\\]+)"`)
	numberInCondition  = regexp.MustCompile(`[ (](\d+)\b`)
	versionInCondition = regexp.MustCompile(`\b1\.(\d+)`)
)

// SettingsFor returns the mixes of what a patch's condition reads, from the variables' schemas and from its own literals.
// Each also sets the optional variables that the patch's operations read.
func SettingsFor(class *analysis.Class, patch *model.Patch) []Setting {
	base := Setting{Variables: map[string]any{}}
	for _, definition := range patch.Definitions {
		for _, operation := range definition.Operations {
			for _, path := range append(readsOf(class, operation.Template), model.ParseVariablePath(operation.Variable)) {
				if s := schemaAt(class, path); s != nil && s.Default.Object == nil {
					base = base.with(class, path, sampleOf(path, s))
				}
			}
		}
	}
	settings := []Setting{base}
	for _, path := range readsOf(class, patch.EnabledIf) {
		var next []Setting
		for _, setting := range settings {
			next = append(next, setting.choicesAt(class, path, patch.EnabledIf)...)
		}
		settings = next[:min(len(next), mostSettings)]
	}
	return settings
}

func readsOf(class *analysis.Class, template string) (paths []manifest.Path) {
	if compiled := class.Programs.Compiled(template); template != "" && compiled != nil {
		for _, read := range compiled.Reads {
			if len(read.Path) > 0 && !slices.Contains(read.Path, shape.Element) && !slices.ContainsFunc(paths, read.Path.Equal) {
				paths = append(paths, read.Path)
			}
		}
	}
	return paths
}

func schemaAt(class *analysis.Class, path manifest.Path) *shape.Schema {
	if len(path) == 0 || class.Variable(path[0]) == nil {
		return nil
	}
	return shape.At(class.Variable(path[0]).Schema, path[1:])
}

func sampleOf(path manifest.Path, s *shape.Schema) any {
	return shape.Sampler{Text: placeholder.StandIn("${" + path.Last() + "}"), Number: 1, Bool: true, Optional: true}.Sample(s)
}

// with returns the setting with a value at a path. What lies around it is made up.
func (s Setting) with(class *analysis.Class, path manifest.Path, value any) Setting {
	s.Variables = runtime.DeepCopyJSON(s.Variables)
	if len(path) > 1 && s.Variables[path[0]] == nil {
		s.Variables[path[0]] = sampleOf(path[:1], schemaAt(class, path[:1]))
	}
	if manifest.Set(s.Variables, path, value); value == nil && len(path) > 1 {
		manifest.Delete(s.Variables, path)
	}
	return s
}

func (s Setting) saying(format string, args ...any) Setting {
	s.Words = append(slices.Clip(s.Words), fmt.Sprintf(format, args...))
	return s
}

func (s Setting) choicesAt(class *analysis.Class, path manifest.Path, condition string) (choices []Setting) {
	schema := schemaAt(class, path)
	if schema == nil {
		choices = []Setting{s}
		if path[0] == model.Builtin && path.Last() == "version" && s.Version == "" {
			for _, match := range versionInCondition.FindAllStringSubmatch(condition, -1) {
				minor, _ := strconv.Atoi(match[1])
				for _, near := range []int{minor, minor - 1, minor + 1} {
					s.Version = fmt.Sprintf("v1.%d.0", near)
					choices = append(choices, s.saying("Kubernetes %s", s.Version))
				}
			}
		}
		return choices
	}
	isSecret := shape.Constraints(schema).Format == "password" || secret.IsName(path.Last())
	for _, value := range literalsFor(schema, condition) {
		if shape.Fits(schema, value) && !isSecret {
			choices = append(choices, s.with(class, path, value).saying("%s=%s", path, strings.Trim(manifest.JSON(value), `"`)))
		}
	}
	return append(choices, s.with(class, path, sampleOf(path, schema)).saying("%s set", path), s.with(class, path, nil).saying("no %s", path))
}

func literalsFor(s *shape.Schema, condition string) (values []any) {
	if s.Type == "boolean" {
		return []any{true, false}
	}
	for _, match := range stringInCondition.FindAllStringSubmatch(condition, -1) {
		values = append(values, match[1], []any{match[1]})
	}
	for _, match := range numberInCondition.FindAllStringSubmatch(condition, -1) {
		n, _ := strconv.ParseInt(match[1], 10, 32)
		values = append(values, n, n+1, n-1)
	}
	return append(values, shape.Enum(s)...)
}
