package workspace

import (
	"errors"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// checkPiped refuses standard input that holds no manifest. A pipe hides the exit code of the command before it, so such input is
// the only sign that the command failed.
func checkPiped(file *File) error {
	const advice = "; the command before the pipe may have failed"
	if file.IsParsed() {
		return nil
	}
	if strings.TrimSpace(file.Text) == "" {
		return errors.New("standard input is empty" + advice)
	}
	isManifest := func(d *manifest.Document) bool {
		return d.Deferred || manifest.Has(d.Value, manifest.P("apiVersion")) && manifest.Has(d.Value, manifest.P("kind"))
	}
	if !slices.ContainsFunc(manifest.Parse(file.Text, placeholder.Values{}).Documents, isManifest) {
		return errors.New("standard input holds no Kubernetes manifest" + advice)
	}
	return nil
}
