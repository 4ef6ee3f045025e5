package ide

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// servedVersions returns every version of every Cluster API kind, each kind's newest first.
func (c *completer) servedVersions() (versions []*schema.Version) {
	for _, kind := range c.units.Catalog().Kinds() {
		if c.units.Classifier().IsOurs(kind.Group, kind.Name) {
			versions = append(versions, kind.Versions...)
		}
	}
	return versions
}

// beginnings offers whole objects in an empty document, and the rest of a header that may be Cluster API's.
func (c *completer) beginnings(present map[string]any) (completions []Completion) {
	span := c.word(yamlPunctuation)
	if followedByColon.MatchString(c.source[span.End:]) || len(present) > 1 && !c.mayBeOurs() {
		return nil
	}
	for _, name := range []string{"apiVersion", "kind"} {
		if _, written := present[name]; !written {
			completion := offer(Field, span, name, "string, required")
			completion.Edit.Text, completion.Continues = name+": ", true
			completions = append(completions, completion)
		}
	}
	if len(present) > 1 {
		return completions
	}
	for _, version := range c.servedVersions() {
		if version == version.Kind.Versions[0] {
			completions = append(completions, c.skeleton(span, version))
		}
	}
	return completions
}

func (c *completer) mayBeOurs() bool {
	return c.units.Classifier().Takes(c.object.Object) ||
		c.object.APIVersion == "" && slices.ContainsFunc(c.servedVersions(), func(v *schema.Version) bool {
			return v.Kind.Name == c.object.Kind
		})
}

func (c *completer) skeleton(span text.Span, version *schema.Version) Completion {
	w := c.writer()
	lines := []string{"apiVersion: " + version.APIVersion(), "kind: " + version.Kind.Name, "metadata:", w.indent + "name: " + w.stop()}
	if spec := shape.At(version.Schema(), manifest.P("spec")); spec != nil {
		lines = append(lines, w.field("spec", spec, 0)...)
	}
	completion := offer(Skeleton, span, version.Kind.Name, "new "+version.APIVersion()+" object")
	completion.Snippet = c.snippet(span, lines)
	completion.Edit.Text = c.plain(span, lines)
	return completion
}

// header offers the value of apiVersion or of kind that fits the other.
func (c *completer) header() (completions []Completion) {
	group, _ := manifest.SplitAPIVersion(c.object.APIVersion)
	for _, version := range c.servedVersions() {
		switch key := c.path.Last(); {
		case key == "kind" && (group == "" && c.object.APIVersion == "" || group == version.Kind.Group):
			completions = append(completions, c.value(Object, version.Kind.Name, version.Kind.Group))
		case key == "apiVersion" && (c.object.Kind == "" || c.object.Kind == version.Kind.Name):
			detail := ""
			if version.Deprecated {
				detail = "deprecated"
			}
			completions = append(completions, c.value(Value, version.APIVersion(), detail))
		}
	}
	return completions
}
