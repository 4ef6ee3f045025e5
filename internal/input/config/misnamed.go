package config

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var nearName = regexp.MustCompile(`(?i)^[._]?(capi[-_. ]?lsp?(rc|[-_.]config)?(\.(ya?ml|json))*)$`)

// IsNearName reports whether a file's name is nearly that of a configuration.
func IsNearName(path string) bool {
	name := filepath.Base(path)
	return name != FileName && strings.ContainsAny(name, "._") &&
		(nearName.MatchString(name) || name[0] == '.' && text.IsSlip(name, FileName))
}

// Misnamed returns an error for a text that was meant as a configuration, under a near name. A workflow or a report may have such a
// name too, so most of its keys must be settings. A hidden file that cannot be parsed counts as well.
func Misnamed(path, content string) error {
	file, settings, others := manifest.Parse(content, placeholder.Values{Verbatim: true}), 0, 0
	for _, document := range file.Documents {
		for _, key := range manifest.Keys(manifest.Map(document.Value, nil)) {
			if _, isSetting := Schema(nil).Properties[key]; isSetting {
				settings++
			} else {
				others++
			}
		}
	}
	if settings > others || file.Problems != nil && strings.HasPrefix(filepath.Base(path), ".") {
		return fmt.Errorf("settings are read only from a file named %s, so none of these apply; rename it", FileName)
	}
	return nil
}
