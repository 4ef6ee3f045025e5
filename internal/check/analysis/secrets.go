package analysis

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// nearScope is a unit, or with none the plain files of a folder.
type nearScope struct {
	unit   *build.Unit
	folder string
}

// anywhere is the scope of all the workspace's files, as they are written.
var anywhere nearScope

// filesIn returns the files of a scope that is no unit. The caller must not change the list.
func (a *Analysis) filesIn(scope nearScope) (files []*workspace.File) {
	if scope == anywhere {
		return a.Files()
	}
	for _, file := range a.FilesUnder(scope.folder) {
		if filepath.Dir(file.Path) == scope.folder {
			files = append(files, file)
		}
	}
	return files
}

func (a *Analysis) secretsIn(scope nearScope) map[string][]build.Secret {
	return a.secrets.get(scope, func() map[string][]build.Secret {
		var all []build.Secret
		if scope.unit != nil {
			all = scope.unit.Secrets()
		} else {
			for _, file := range a.filesIn(scope) {
				all = append(all, build.SecretsIn(file)...)
			}
		}
		byName := map[string][]build.Secret{}
		for _, secret := range all {
			byName[secret.Name] = append(byName[secret.Name], secret)
		}
		return byName
	})
}

// secret finds a Secret in an object's namespace: in its unit, or for a plain file in its folder. It is nil unless exactly one fits.
// Most Secrets are kept out of repositories, so nil says nothing.
func (a *Analysis) secret(from *build.Object, name string) (found *build.Secret, inUnit bool) {
	scopes := []nearScope{{unit: from.Unit}}
	if !from.Unit.IsBuilt() {
		scopes = append(scopes, nearScope{folder: filepath.Dir(from.File.Path)})
	}
	for _, scope := range scopes {
		fitting := slices.DeleteFunc(slices.Clone(a.secretsIn(scope)[placeholder.Restore(name)]), func(s build.Secret) bool {
			return !strings.Contains(s.Namespace, "${") && !build.SameNamespace(s.Namespace, from.Namespace)
		})
		if len(fitting) == 1 {
			return &fitting[0], scope.unit != nil
		} else if len(fitting) > 1 {
			break
		}
	}
	return nil, false
}

// Secret finds the Secret that an object names, or returns nil. inUnit reports whether the two are applied together.
func (r *Reader) Secret(from *build.Object, name string) (found *build.Secret, inUnit bool) {
	r.record(from, func(a *Analysis, from *build.Object) digest.Sum {
		var b digest.Builder
		if secret, inUnit := a.secret(from, name); secret != nil {
			b.Bool(inUnit)
			b.Strings(secret.Type, manifest.JSON(secret.Labels))
			b.Strings(secret.Keys...)
		}
		return b.Sum()
	})
	return r.analysis.secret(from, name)
}
