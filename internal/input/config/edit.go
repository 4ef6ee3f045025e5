package config

import (
	"fmt"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// WithVersion returns a configuration's text as it is, or for one that has no setting yet, with the format's version.
func WithVersion(content string) string {
	if settingsIn(content) != nil {
		return content
	}
	newline := text.Newline(content)
	if strings.TrimPrefix(content, text.BOM) != "" && !strings.HasSuffix(content, "\n") {
		content += newline
	}
	return fmt.Sprintf("%sversion: %d%s", content, FormatVersion, newline)
}

func settingsIn(content string) *manifest.Object {
	for _, document := range manifest.Parse(content, placeholder.Values{}).Documents {
		if document.Value != nil {
			return &manifest.Object{Document: document, Value: manifest.Map(document.Value, nil)}
		}
	}
	return nil
}

// Set returns a sound configuration's text with a value at a path. Comments and layout are kept.
func Set(content string, path manifest.Path, value any) (string, error) {
	return edit(content, path, func(settings *manifest.Object) []text.Edit {
		present := manifest.Present(settings.Value, path)
		if existing, _ := manifest.Get(settings.Value, present); len(present) == len(path) || existing == nil {
			return yamledit.Replace(settings, present, manifest.Nest(path[len(present):], value))
		}
		rest := path[len(present):]
		return yamledit.Insert(settings, present, manifest.Fields{{Key: rest[0], Value: manifest.Nest(rest[1:], value)}})
	})
}

// Append is Set for one more item of a list.
func Append(content string, path manifest.Path, item manifest.Fields) (string, error) {
	return edit(content, path, func(settings *manifest.Object) []text.Edit { return yamledit.Append(settings, path, item) })
}

func edit(content string, path manifest.Path, change func(*manifest.Object) []text.Edit) (string, error) {
	content = WithVersion(content)
	if settings := settingsIn(content); settings != nil {
		if edits := change(settings); edits != nil {
			return text.Apply(content, edits)
		}
	}
	return "", fmt.Errorf("%s cannot be edited safely; write it without anchors or placeholders", path)
}
