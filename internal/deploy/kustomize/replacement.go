package kustomize

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
)

func (l *loader) loadReplacement(in *layer, entry types.ReplacementField, at origin.Finder) {
	add := func(replacement types.Replacement, at origin.Finder) {
		l.add(in, &step{stage: replacementStage, at: at, replacement: &replacement})
	}
	if entry.Path == "" {
		add(entry.Replacement, at)
		return
	}
	file := l.open(in, entry.Path, at.Under("path"))
	if file == nil {
		return
	}
	l.tree.Others = append(l.tree.Others, file)
	var one types.Replacement
	var several []types.Replacement
	if err := withinLimits(file.Text); err != nil {
		l.report(origin.Failure(at.At("path"), "%s cannot be read: %s", entry.Path, plainly(err)))
	} else if yaml.Unmarshal([]byte(file.Text), &several) == nil {
		for i, replacement := range several {
			add(replacement, origin.InFile(file).Under(strconv.Itoa(i)))
		}
	} else if err := yaml.Unmarshal([]byte(file.Text), &one); err == nil {
		add(one, origin.InFile(file))
	} else {
		l.report(origin.Failure(origin.InFile(file)(nil), "this is neither a replacement nor a list of them: %s", plainly(err)))
	}
}

// fieldPath is a replacement's name for some fields, such as spec.variables.[name=region].value.
type fieldPath []string

func parseFieldPath(written string) fieldPath {
	return utils.SmarterPathSplitter(cmp.Or(written, types.DefaultReplacementFieldPath), ".")
}

// SplitFieldPath reads a replacement's field path, with an index for each part that selects items of a list.
// join writes a path again, with those parts in place of its indexes.
func SplitFieldPath(written string) (path manifest.Path, join func(manifest.Path) string) {
	var selectors []string
	for _, segment := range parseFieldPath(written) {
		if segment == "*" || strings.HasPrefix(segment, "[") || manifest.IsIndex(segment) {
			selectors, segment = append(selectors, segment), "0"
		}
		path = append(path, segment)
	}
	return path, func(other manifest.Path) string {
		segments, left := slices.Clone(other), selectors
		for i, segment := range segments {
			if manifest.IsIndex(segment) && len(left) > 0 {
				segments[i], left = left[0], left[1:]
			} else if strings.Contains(segment, ".") {
				segments[i] = "[" + segment + "]"
			}
		}
		return strings.Join(segments, ".")
	}
}

func fieldPathsOf(target *types.TargetSelector) []string {
	if len(target.FieldPaths) == 0 {
		return []string{types.DefaultReplacementFieldPath}
	}
	return target.FieldPaths
}

// in returns the paths in a value that the field path names. It stops at a string, inside which Kustomize may go on.
func (f fieldPath) in(value any) (paths []manifest.Path) {
	if _, isString := value.(string); isString || len(f) == 0 {
		return []manifest.Path{nil}
	}
	for _, segment := range manifest.Segments(value) {
		if child, _ := manifest.Get(value, manifest.Path{segment}); f.startsWith(segment, child) {
			for _, rest := range f[1:].in(child) {
				paths = append(paths, manifest.Path{segment}.Child(rest...))
			}
		}
	}
	return paths
}

func (f fieldPath) startsWith(segment string, child any) bool {
	key, wanted, isMatcher := strings.Cut(strings.Trim(f[0], "[]"), "=")
	if !isMatcher || !strings.HasPrefix(f[0], "[") {
		return f[0] == segment || f[0] == "*"
	}
	if key != "" {
		child, _ = manifest.Get(child, manifest.Path{key})
	}
	return fmt.Sprint(child) == wanted
}

// plainPart returns the keys before the first that selects items of a list.
func (f fieldPath) plainPart() manifest.Path {
	if at := slices.IndexFunc(f, func(segment string) bool { return segment == "*" || strings.HasPrefix(segment, "[") }); at >= 0 {
		return manifest.Path(f[:at])
	}
	return manifest.Path(f)
}

// replacementWrites returns the fields of an object that a replacement may write.
func (s *step) replacementWrites(r *Resource) (paths []manifest.Path) {
	for _, target := range s.replacement.Targets {
		if target != nil && mayMatch(target.Select, r) {
			for _, written := range fieldPathsOf(target) {
				paths = append(paths, parseFieldPath(written).plainPart())
			}
		}
	}
	return paths
}

// readsSecret reports whether a step copies a Secret's data into other objects, where a finding could then show it.
func (t *Tree) readsSecret(s *step) bool {
	var kind, name, field string
	switch {
	case s.variable != nil:
		kind, name, field = s.variable.ObjRef.Kind, s.variable.ObjRef.Name, s.variable.FieldRef.FieldPath
	case s.replacement != nil && s.replacement.Source != nil:
		kind, name, field = s.replacement.Source.Kind, s.replacement.Source.Name, s.replacement.Source.FieldPath
	default:
		return false
	}
	if !isDataPath(manifest.Path(parseFieldPath(field))) || kind != "" {
		return kind == "Secret" && !strings.HasPrefix(cmp.Or(field, "metadata"), "metadata")
	}
	// A prefix or a suffix may have been added to the name by then.
	isNamed := func(source *Source) bool {
		return source.Kind == "Secret" && (name == "" || strings.Contains(name, source.Name))
	}
	return slices.ContainsFunc(t.steps, func(other *step) bool { return slices.ContainsFunc(other.sources(), isNamed) })
}

// CopiedCredentials returns the fields of an object that a replacement has filled from a key whose name is a credential's.
func (b *Build) CopiedCredentials(r *Resource) (paths []manifest.Path) {
	for _, s := range b.steps {
		if s.replacement == nil || s.replacement.Source == nil || !s.reaches(r.from) ||
			!secret.IsName(manifest.Path(parseFieldPath(s.replacement.Source.FieldPath)).Last()) {
			continue
		}
		for _, target := range s.replacement.Targets {
			if target != nil && mayMatch(target.Select, r) {
				for _, written := range fieldPathsOf(target) {
					paths = append(paths, parseFieldPath(written).in(r.Value())...)
				}
			}
		}
	}
	return paths
}
