package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/joho/godotenv"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/base/charset"
	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Load reads the file at path, and those that it names, within a boundary. rules gives the rule IDs that it may name, as for Schema.
func Load(path string, rules map[string]string, within boundary.Boundary) (*Config, error) {
	content, err := reader(within)(path)
	if err != nil && !errors.Is(err, boundary.ErrOutside) {
		return nil, err
	}
	c := parse(path, content, rules, within, reader(within))
	if err != nil {
		c.Outside = append(c.Outside, Problem{Message: "it leads outside the repository, so none of its settings apply"})
	}
	return c, nil
}

func reader(within boundary.Boundary) func(path string) (string, error) {
	return func(path string) (string, error) {
		file, err := within.Open(path)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
		data, err := io.ReadAll(file)
		if err != nil {
			return "", err
		}
		return charset.Decode(data)
	}
}

// BoundaryOf returns the boundary of the repository that holds a configuration.
func BoundaryOf(path string) boundary.Boundary { return boundary.Around(filepath.Dir(path)) }

// Parse reads a configuration from its text, and the files that it names in its own repository.
func Parse(path, content string, rules map[string]string) *Config {
	within := BoundaryOf(path)
	return parse(path, content, rules, within, reader(within))
}

// leavesOut reports whether the file that a setting names lies outside the repository, and notes it if so.
func (c *Config) leavesOut(setting manifest.Path, name string) bool {
	if c.boundary.Holds(c.Resolve(name)) {
		return false
	}
	c.Outside = append(c.Outside, Problem{c.Source.Documents[0].Locate(setting).ValueSpan(), name + " is outside the repository"})
	return true
}

// At returns the configuration as it is in another state of the files. Today's text stands in for a file that it lacks.
func (c *Config) At(read func(path string) (string, error)) *Config {
	if c.Path == "" {
		return c
	}
	content, err := read(c.Path)
	if err != nil {
		return c
	}
	return parse(c.Path, content, nil, c.boundary, func(path string) (string, error) {
		if content, err := read(path); err == nil {
			return content, nil
		}
		return reader(c.boundary)(path)
	})
}

// Files returns the paths of the configuration file, of its variable files and of its packs.
func (c *Config) Files() (paths []string) {
	if c.Path != "" {
		paths = append(paths, c.Path)
	}
	for _, name := range slices.Concat(c.VariableFiles, c.Packs) {
		paths = append(paths, c.Resolve(name))
	}
	return paths
}

// DependsOn reports whether path is one of Files.
func (c *Config) DependsOn(path string) bool { return slices.Contains(c.Files(), path) }

func parse(path, content string, rules map[string]string, within boundary.Boundary, read func(string) (string, error)) *Config {
	c := &Config{Path: path, Source: manifest.Parse(content, placeholder.Values{}), Variables: map[string]string{}, boundary: within}
	for _, problem := range c.Source.Problems {
		c.Problems = append(c.Problems, Problem{problem.Span, problem.Message})
	}
	c.Source.Documents = slices.DeleteFunc(c.Source.Documents, func(d *manifest.Document) bool { return d.Value == nil })
	if len(c.Source.Documents) == 0 {
		return c
	}
	if extra := c.Source.Documents[1:]; len(extra) > 0 {
		c.Problems = append(c.Problems, Problem{extra[0].Locate(nil).KeySpan(), "the configuration must be one YAML document"})
	}
	document := c.Source.Documents[0]
	settings := manifest.Map(runtime.DeepCopyJSONValue(document.Value), nil)
	if settings == nil {
		c.Reportf(nil, "the configuration must be a mapping, starting with `version: %d`", FormatVersion)
		return c
	}
	if version, ok := settings["version"].(int64); ok && version != FormatVersion {
		c.Reportf(manifest.P("version"), "this capi-ls reads version %d of the format, not %d; a newer capi-ls may", FormatVersion, version)
		return c
	}
	c.validate(settings, Schema(rules))
	if err := json.Unmarshal([]byte(manifest.JSON(settings)), c); err != nil {
		c.Reportf(nil, "%v", err)
	}
	c.checkPatterns(settings)
	c.checkCharts()
	c.checkDeployers()
	c.readRelease(document)
	c.readVariables(document, read)
	c.readPacks(read)
	return c
}

// validate reports what does not fit the schema, and takes it out of settings.
func (c *Config) validate(settings map[string]any, root *shape.Schema) {
	written := c.Source.Documents[0]
	for _, pattern := range []string{"rules.*", "overrides.*.rules.*"} {
		for _, path := range manifest.Expand(settings, manifest.P(pattern)) {
			if value, _ := manifest.Get(settings, path); value == false { // YAML 1.1 reads a bare off as false
				manifest.Set(settings, path, Off)
			}
		}
	}
	for _, fault := range shape.Faults(root, settings) {
		switch {
		case fault.OnKey:
			c.Problems = append(c.Problems, Problem{written.Locate(fault.Path).KeySpan(), fault.Message})
		case fault.Path.Equal(manifest.P("version")):
			c.Reportf(fault.Path, "the configuration needs `version: %d`", FormatVersion)
		default:
			c.Reportf(fault.Path, "%s", fault.Message)
		}
	}
}

func (c *Config) checkPatterns(settings map[string]any) {
	for _, place := range []string{"exclude.*", "kustomizations.*", "overrides.*.paths.*", "acceptGaps.*.paths.*"} {
		for _, path := range manifest.Expand(settings, manifest.P(place)) {
			if pattern := manifest.String(settings, path); !doublestar.ValidatePattern(pattern) {
				c.Reportf(path, "%q is not a valid glob pattern", pattern)
			}
		}
	}
}

func (c *Config) readVariables(document *manifest.Document, read func(string) (string, error)) {
	for i, name := range c.VariableFiles {
		values, err := readVariableFile(c.Resolve(name), read)
		if err != nil && !c.leavesOut(manifest.P("variableFiles").Index(i), name) {
			c.Reportf(manifest.P("variableFiles").Index(i), "%s cannot be read: %v", name, err)
		}
		maps.Copy(c.Variables, values)
	}
	values, others := scalarsAsWritten(document, manifest.P("variables"))
	for _, name := range others {
		c.Reportf(manifest.Path{"variables", name}, "a variable's value is text; quote the value of %s", name)
	}
	maps.Copy(c.Variables, values)
}

// scalarsAsWritten keeps 1.30 and yes as the text that they are. others names the entries that are not scalars.
func scalarsAsWritten(document *manifest.Document, path manifest.Path) (values map[string]string, others []string) {
	values = map[string]string{}
	for _, name := range manifest.Keys(manifest.Map(document.Value, path)) {
		if node := document.Locate(path.Child(name)).Node.Resolved(); node.Kind == manifest.Scalar {
			values[name] = node.Text
		} else {
			others = append(others, name)
		}
	}
	return values, others
}

func readVariableFile(path string, read func(string) (string, error)) (map[string]string, error) {
	content, err := read(path)
	if err != nil {
		return nil, err
	}
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".yaml" && extension != ".yml" && extension != ".json" {
		values, err := godotenv.Unmarshal(content)
		if err != nil { // the library's message quotes the file, which may hold credentials
			return nil, errors.New("each line must be NAME=VALUE")
		}
		return values, nil
	}
	file := manifest.Parse(content, placeholder.Values{})
	if len(file.Problems) > 0 {
		return nil, fmt.Errorf("line %d: %s", file.Lines().Position(file.Problems[0].Span.Start).Line, file.Problems[0].Message)
	}
	values := map[string]string{}
	for _, document := range file.Documents {
		found, _ := scalarsAsWritten(document, nil) // clusterctl.yaml also holds lists, such as providers
		maps.Copy(values, found)
	}
	return values, nil
}
