package impact

import (
	"sync"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// credentials returns those in what the Cluster is made from, on both sides. Its generated objects add theirs when they are made.
func (p *pair) credentials(shared *sharedCredentials) *credential.Set {
	found := &credential.Set{}
	// A variable is a password if the class says so on either side, so the classes come first.
	for _, wantsClusters := range []bool{false, true} {
		for _, side := range []*source{&p.before, &p.after} {
			for _, object := range side.inputs {
				if !object.Is("Cluster") && !wantsClusters {
					found.AddSet(shared.of(side.Analysis, object))
				} else if object.Is("Cluster") && wantsClusters {
					found.AddOwn(side.Analysis, object)
				}
			}
		}
	}
	return found
}

// sentence returns a note as it may be shown.
func (c *comparison) sentence(note string) string {
	return placeholder.Restore(c.secrets.InMessage(note, false))
}

func (c *comparison) shownPath(path manifest.Path) string {
	shown := make(manifest.Path, len(path))
	for i, key := range path {
		shown[i] = c.secrets.Key(key)
	}
	return placeholder.Restore(shown.String())
}

// shown returns the value at a path of an object without credentials, and with placeholders as the author wrote them.
func (c *comparison) shown(object map[string]any, path manifest.Path, value any) any {
	if value == nil {
		return nil
	}
	shown, _ := c.secrets.Shown(object, path)
	return restored(shown)
}

func restored(value any) any {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			value[i] = restored(item)
		}
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, child := range value {
			fields[placeholder.Restore(key)] = restored(child)
		}
		return fields
	case string:
		return placeholder.Restore(value)
	}
	return value
}

// sharedCredentials keeps those of each class and template, which a whole fleet may use.
type sharedCredentials struct{ byObject sync.Map }

func (s *sharedCredentials) of(side *analysis.Analysis, object *build.Object) *credential.Set {
	find, _ := s.byObject.LoadOrStore(object, sync.OnceValue(func() *credential.Set {
		found := &credential.Set{}
		found.AddOwn(side, object)
		return found
	}))
	return find.(func() *credential.Set)()
}
