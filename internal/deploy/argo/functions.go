package argo

import (
	"errors"
	"maps"
	"regexp"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
)

// functions returns those of an ApplicationSet's templates, each within the limits of a run.
func functions(run *gotemplate.ChartRun) template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	maps.Copy(all, template.FuncMap{
		"normalize": normalize, "slugify": slugify, "fromYaml": fromYAML[map[string]any], "fromYamlArray": fromYAML[[]any],
		"toYaml": func(value any) (string, error) {
			printed, err := yaml.Marshal(value)
			return strings.TrimSuffix(string(printed), "\n"), err
		},
	})
	maps.Copy(all, run.Functions())
	return all
}

func fromYAML[T any](source string) (value T, err error) {
	if yaml.Unmarshal([]byte(source), &value) != nil {
		err = errors.New("the text is not YAML of that shape") // the library's message may quote a credential
	}
	return value, err
}

var (
	notInName = regexp.MustCompile(`[^-a-z0-9.]`)
	notInSlug = regexp.MustCompile(`[^a-z0-9_]+`)
)

// normalize makes a DNS name of a text.
func normalize(name string) string {
	const longest = 253
	name = notInName.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify takes a longest length, whether to cut between words, and last the text.
func slugify(args ...any) string {
	longest, keepsWords, name := 50, true, ""
	for i, arg := range args {
		switch value := arg.(type) {
		case string:
			name = value
		case int:
			if i == 0 {
				longest = max(value, 0)
			}
		case bool:
			keepsWords = value
		}
	}
	slug := strings.Trim(notInSlug.ReplaceAllString(normalize(name), "-"), "-_")
	if longest == 0 || len(slug) <= longest {
		return slug
	}
	if end := strings.LastIndexByte(slug[:longest+1], '-'); keepsWords && end > 0 {
		return slug[:end]
	}
	return strings.Trim(slug[:longest], "-")
}
