package build

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Secret is what may be told of a Secret, which is none of its data. Placeholders stand in its strings as they were written.
type Secret struct {
	Name, Namespace, Type string
	Keys                  []string
	Labels                map[string]any

	// plain and encoded are its stringData and its data.
	plain, encoded map[string]any
}

// Text returns the value of a key, or "" if it cannot be read. No message may quote it.
func (s Secret) Text(key string) string {
	if written, isPlain := s.plain[key].(string); isPlain {
		return written
	}
	written, _ := s.encoded[key].(string)
	decoded, err := base64.StdEncoding.DecodeString(written)
	if err != nil {
		return ""
	}
	return string(decoded)
}

func secretsAmong(objects []*manifest.Object) (secrets []Secret) {
	for _, object := range objects {
		if object == nil || object.APIVersion != "v1" || object.Kind != "Secret" || object.Document.Incomplete {
			continue
		}
		secret := Secret{Name: placeholder.Restore(object.Name), Namespace: placeholder.Restore(object.Namespace)}
		secret.Type = placeholder.Restore(cmp.Or(manifest.String(object.Value, manifest.Path{"type"}), "Opaque"))
		secret.Labels = manifest.Map(object.Value, manifest.Path{"metadata", "labels"})
		secret.plain = manifest.Map(object.Value, manifest.Path{"stringData"})
		secret.encoded = manifest.Map(object.Value, manifest.Path{"data"})
		for _, field := range []string{"data", "stringData"} {
			for _, key := range manifest.Keys(manifest.Map(object.Value, manifest.Path{field})) {
				secret.Keys = append(secret.Keys, placeholder.Restore(key))
			}
		}
		secrets = append(secrets, secret)
	}
	return secrets
}

// Secrets returns those that are applied with the unit.
func (u *Unit) Secrets() []Secret {
	switch {
	case u.rendered != nil && u.rendered.rendering != nil:
		return secretsAmong(u.rendered.rendering.Printed())
	case u.output != nil:
		var objects []*manifest.Object
		for _, resource := range u.output.build.Resources {
			if resource.Kind == "Secret" && !resource.Source.IsPartial && u.output.build.Unknown(resource) == nil {
				object, _ := u.output.asApplied(resource)
				objects = append(objects, object)
			}
		}
		return secretsAmong(objects)
	}
	return SecretsIn(u.File)
}

// SecretsIn returns the Secrets that are written in a file. The caller must not change them.
func SecretsIn(file *workspace.File) []Secret {
	if !file.Mentions(workspace.KeyValues) {
		return nil
	}
	return slices.Clip(workspace.Derive(file, func(file *workspace.File) []Secret {
		if file.IsParsed() {
			return secretsAmong(file.Objects)
		}
		if !strings.Contains(file.Text, "Secret") {
			return nil
		}
		return secretsAmong(manifest.Parse(file.Text, placeholder.Values{}).Objects)
	}))
}
