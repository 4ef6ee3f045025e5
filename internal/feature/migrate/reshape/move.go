// Package reshape gives the editable tree of a v1beta1 value its v1beta2 shape, by the table of moved fields and the v1beta2 schema.
//
// It works on whole objects and on the parts that patches write alike, and knows nothing of workspaces.
package reshape

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// Obstacle is a value that cannot be converted with certainty.
type Obstacle struct {
	Path manifest.Path // as written
	// Advice says why, and what to do.
	Advice string
}

// Obstaclef returns an obstacle with formatted advice.
func Obstaclef(path manifest.Path, format string, args ...any) *Obstacle {
	return &Obstacle{path, fmt.Sprintf(format, args...)}
}

// Field is a written field that v1beta2 has in another place or shape.
type Field struct {
	Old    manifest.Path
	Places []manifest.Path // none for a dropped field
	Change model.Change
	Value  any // as it was

	child *yamledit.Child
}

// Places returns where a v1beta1 path is in v1beta2. One timeout has two places.
func Places(kind string, path manifest.Path) (places []manifest.Path) {
	first, move := model.ToV1Beta2(kind, path)
	if first == nil {
		return nil
	}
	places = append(places, first)
	for _, other := range model.Moves(kind) {
		if move != nil && other.Old.Equal(move.Old) && !other.New.Equal(move.New) {
			places = append(places, other.New)
		}
	}
	return places
}

// Reaches reports whether something at or below a path moves or changes its shape.
func Reaches(kind string, path manifest.Path) bool {
	return slices.ContainsFunc(model.Moves(kind), func(m model.Move) bool {
		if len(m.Old) == len(path) {
			return path.Under(m.Old) && m.Change != model.Unchanged
		}
		return len(m.Old) > len(path) && path.Under(m.Old[:len(path)])
	})
}

// Move moves and converts the fields of a kind, and returns them, outer ones first.
func Move(kind string, root *yamledit.Node) ([]Field, *Obstacle) {
	fields, obstacle := find(kind, root, nil)
	if obstacle != nil {
		return nil, obstacle
	}
	slices.SortStableFunc(fields, func(a, b Field) int { return len(a.Old) - len(b.Old) })
	for _, field := range fields {
		if field.Change == model.Dropped || field.Value == nil {
			field.child.Remove()
			continue
		}
		if advice := convert(field.child.Value, field.Change); advice != "" {
			return nil, Obstaclef(field.Old, "%s %s", field.Old.Field(), advice)
		}
		if !field.relocate(root) {
			return nil, Obstaclef(field.Old, "%s moves to %s, which is written too; keep one of them", field.Old.Field(), field.Places[0])
		}
	}
	return fields, nil
}

// SortArgs orders the lists of arguments by name, as upstream's conversion does.
// A cluster that holds the old object would take any other order for a change.
func SortArgs(fields []Field) {
	for _, field := range fields {
		if field.Change == model.ToArgs {
			field.child.Value.SortBy("name")
		}
	}
}

// IsRelocated reports whether the field gets another parent, not just another name.
func (f Field) IsRelocated(kind string) bool {
	parent, _ := model.ToV1Beta2(kind, f.Old.Parent())
	return slices.ContainsFunc(f.Places, func(place manifest.Path) bool { return !place.Parent().Equal(parent) })
}

func (f Field) relocate(root *yamledit.Node) bool {
	if f.Places[0].Equal(f.Old) {
		return true
	}
	for _, place := range f.Places[1:] {
		parent := root.Make(place.Parent())
		if parent == nil {
			return false
		}
		parent.Append(place.Last(), f.child.Value.Copy())
	}
	return f.child.MoveTo(root, f.Places[0])
}

func find(kind string, node *yamledit.Node, path manifest.Path) (fields []Field, obstacle *Obstacle) {
	moveAt := func(path manifest.Path) *model.Move {
		if _, move := model.ToV1Beta2(kind, path); move != nil && len(move.Old) == len(path) {
			return move
		}
		return nil
	}
	if move := moveAt(path); node.Substituted && Reaches(kind, path) && (move == nil || move.Change == model.Unchanged) {
		return nil, Obstaclef(path, "%s comes from %s, and v1beta2 moves fields inside it; write its fields out", path.Field(), node.Text())
	}
	for _, key := range manifest.Keys(manifest.Map(node.Value(), nil)) {
		if Reaches(kind, path.Child(key)) || moveAt(path.Child(key)) != nil {
			node.Find(manifest.Path{key}) // writes out a merge that supplies it
		}
	}
	for i, child := range node.Children {
		at := path.Child(child.Name)
		if node.Kind == manifest.Sequence {
			at = path.Index(i)
		}
		if move := moveAt(at); move != nil {
			fields = append(fields, Field{at, Places(kind, at), move.Change, child.Value.Value(), child})
		}
		if Reaches(kind, at) {
			inner, obstacle := find(kind, child.Value, at)
			if obstacle != nil {
				return nil, obstacle
			}
			fields = append(fields, inner...)
		}
	}
	return fields, nil
}

// convert changes a value's shape. If it cannot, it returns the rest of a sentence about the field.
func convert(node *yamledit.Node, change model.Change) (advice string) {
	switch {
	case change == model.Unchanged:
		return ""
	case change == model.ToSeconds:
		return toSeconds(node)
	case node.Kind != manifest.Mapping && node.Substituted:
		return fmt.Sprintf("changes its shape in v1beta2, but comes from %s; write its keys out", node.Text())
	case node.Kind != manifest.Mapping:
		return "is not a mapping; correct it"
	case change == model.ToArgs:
		node.Unmerge()
		removeIf(node, func(child *yamledit.Child) bool { return child.Value.Value() == nil })
		node.ToPairs("name", "value")
		return ""
	}
	node.Unmerge()
	removeIf(node, func(child *yamledit.Child) bool {
		return !slices.Contains([]string{"apiVersion", "kind", "name"}, child.Name)
	})
	if version := node.Find(manifest.Path{"apiVersion"}); version != nil && change == model.ToGroupRef {
		return toGroup(version)
	}
	return ""
}

func removeIf(node *yamledit.Node, unwanted func(*yamledit.Child) bool) {
	for _, child := range slices.Clone(node.Children) {
		if unwanted(child) {
			child.Remove()
		}
	}
}

func toGroup(version *yamledit.Child) (advice string) {
	written := version.Value.Text()
	group, _, found := strings.Cut(written, "/")
	if version.Value.Substituted && (!found || strings.Count(group, "{") != strings.Count(group, "}")) {
		return fmt.Sprintf("takes only a group in v1beta2, but its apiVersion comes from %s; write the group out", written)
	}
	if !found {
		group = ""
	}
	version.Rename("apiGroup")
	version.Value.Set(group)
	return ""
}

var placeholderInSeconds = regexp.MustCompile(`^(\$\{[^{}]*\})s$`)

func toSeconds(node *yamledit.Node) (advice string) {
	written := manifest.String(node.Value(), nil)
	duration, err := time.ParseDuration(written)
	seconds := int64(*clusterv1.ConvertToSeconds(&metav1.Duration{Duration: duration}))
	number := placeholderInSeconds.FindStringSubmatch(node.Text())
	switch {
	case node.Substituted && number != nil && err == nil:
		node.SetPlain(number[1], seconds)
	case node.Substituted && number != nil:
		node.SetPlain(number[1], strings.TrimSuffix(written, "s"))
	case node.Substituted:
		return fmt.Sprintf("is a number of seconds in v1beta2, but comes from %s; give that variable in seconds, and write an s after it",
			node.Text())
	case err != nil:
		return "is not a duration such as 10m; correct it"
	default:
		node.Set(seconds)
	}
	return ""
}
