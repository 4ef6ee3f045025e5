package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// The settings, as an editor's user knows them.
const (
	crdsSetting      = name + ".crds"
	variablesSetting = name + ".variables"
)

// setUpCommand is named alike in each editor: in VS Code's palette, and as a code action.
const setUpCommand = "use \"Set Up Workspace\" with downloads"

// inEditorTerms rewords the remedies that name a flag or a command, where the editor has its own way.
var inEditorTerms = strings.NewReplacer(
	"pass --crds", "add the CRDs to the setting "+crdsSetting,
	"with --var", "in the setting "+variablesSetting,
	"; --timeout allows longer", "",
	"run `capi-ls init --fetch`", setUpCommand,
	"run `capi-ls fetch`", setUpCommand,
	"run `capi-ls schemas add` to fetch", setUpCommand+" to fetch",
	"`capi-ls migrate` moves", "the quick fix moves",
	"`capi-ls check` says why", "the list of problems says why",
).Replace

// settings are the editor's, from the initialization options or from the capi-ls section of its configuration.
type settings struct {
	crds      []string
	variables map[string]string
}

func (s settings) equal(other settings) bool {
	return slices.Equal(s.crds, other.crds) && maps.Equal(s.variables, other.variables)
}

// writtenSettings are settings as they arrive. Each is read apart, so that a mistake in one leaves the rest in force.
type writtenSettings struct {
	CRDs      json.RawMessage `json:"crds"`
	Variables json.RawMessage `json:"variables"`
}

// readSettings returns what can be used of a section, and the mistakes in the rest. isSet is false if it has neither setting.
func readSettings(section protocol.LSPAny) (read settings, isSet bool, problems error) {
	var written writtenSettings
	if decodeOptional(section, &written) != nil {
		return read, false, fmt.Errorf("the settings of %s must be a mapping", name)
	}
	var entries []json.RawMessage
	if decodeOptional(protocol.LSPAny(written.CRDs), &entries) != nil {
		entries = []json.RawMessage{written.CRDs}
	}
	for _, entry := range entries {
		var path string
		if json.Unmarshal(entry, &path) != nil || path == "" {
			problems = errors.Join(problems, fmt.Errorf("%s: %s is not a path", crdsSetting, entry))
		} else {
			read.crds = append(read.crds, path)
		}
	}
	var values map[string]json.RawMessage
	if decodeOptional(protocol.LSPAny(written.Variables), &values) != nil {
		problems = errors.Join(problems, fmt.Errorf("%s must map names to values", variablesSetting))
	}
	read.variables = map[string]string{}
	for _, variable := range manifest.Keys(values) {
		value := string(values[variable]) // a number or a boolean is taken as it is written
		if json.Unmarshal(values[variable], &value) != nil && strings.ContainsAny(value, "[{") {
			problems = errors.Join(problems, fmt.Errorf("%s: the value of %s must be text, a number or a boolean", variablesSetting, variable))
		} else if string(values[variable]) != "null" {
			read.variables[variable] = value
		}
	}
	return read, written.CRDs != nil || written.Variables != nil, problems
}

var pathVariable = regexp.MustCompile(`^~[/\\]|\$\{(userHome|workspaceFolder)(?::([^}]*))?\}`)

// expandPath makes a path of the settings absolute. VS Code leaves it to each extension to expand its variables.
func expandPath(path string, folders []string) string {
	path = pathVariable.ReplaceAllStringFunc(path, func(written string) string {
		parts := pathVariable.FindStringSubmatch(written)
		if parts[1] != "workspaceFolder" {
			home, _ := os.UserHomeDir() // without one, the path is reported as absent
			return home + string(filepath.Separator)
		}
		if i := slices.IndexFunc(folders, func(folder string) bool { return parts[2] == "" || filepath.Base(folder) == parts[2] }); i >= 0 {
			return folders[i]
		}
		return written
	})
	if len(folders) > 0 && !filepath.IsAbs(path) {
		path = filepath.Join(folders[0], path)
	}
	return absolute(path)
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}
