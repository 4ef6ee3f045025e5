package explore

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Plan is values that may lead into a branch. It shares with the values that it started from all that it does not change.
type Plan struct {
	Values  map[string]any
	Changes []Change
	// IsGuess marks a plan with a value whose type nothing shows, so that a template may fail on it through no fault of its own.
	IsGuess bool
	// FindsObjects asks that lookup find something.
	FindsObjects bool

	// settled are the values on which a condition rests.
	settled []settled
	// isBlind marks a plan that has passed over a condition which it cannot work out.
	isBlind bool
}

// settled is a path with what its value must stay.
type settled struct {
	path  manifest.Path
	isMet func(any) bool
}

// EmptyTemplate is what a plan gives where a value names a template. Its user defines it.
const EmptyTemplate = "capi-ls.empty"

// Cost is lower for the plan that is to be tried first.
func (p Plan) Cost() (cost int) {
	const blindness = 100
	if p.isBlind {
		cost = blindness
	}
	for _, change := range p.Changes {
		if !change.isFiller {
			cost++
		}
	}
	return cost
}

// Change is one value that a plan sets.
type Change struct {
	Path  manifest.Path
	Value any
	// isShown marks a value that may be printed, since it comes from the template's text. isFiller marks one that decides no condition.
	isShown, isFiller bool
}

// String names the changes that lead into the branch, as in "time.managed=true and time.sources set".
func (p Plan) String() string {
	var names []string
	for i, change := range p.Changes {
		isRefined := slices.ContainsFunc(p.Changes[i+1:], func(later Change) bool { return !later.isFiller && later.Path.Under(change.Path) })
		if change.isFiller || isRefined {
			continue
		}
		var path manifest.Path
		for _, segment := range change.Path {
			if placeholder.IsUnknown(segment) {
				segment = "NAME"
			}
			path = append(path, segment)
		}
		switch written, _ := change.Value.(string); {
		case change.Value == nil || change.Value == "":
			names = append(names, path.String()+" empty")
		case change.isShown && isScalar(change.Value) && !placeholder.IsUnknown(written):
			names = append(names, fmt.Sprintf("%s=%v", path, change.Value))
		case len(manifest.List(change.Value, nil)) == 2:
			names = append(names, "two items in "+path.String())
		case !isTruthy(change.Value):
			names = append(names, path.String()+" empty")
		default:
			names = append(names, path.String()+" set")
		}
	}
	if p.FindsObjects {
		names = append(names, "an object for lookup")
	}
	slices.Reverse(names) // the innermost condition is worked out first
	return strings.Join(names, ", ")
}

// standIn returns an unknown text for the value at a path.
func standIn(path manifest.Path) string {
	return placeholder.StandIn("{{ .Values." + placeholder.Restore(path.String()) + " }}")
}

// locate returns the path that a value stands for: Each is the first item, or one that is yet to be made.
func (p Plan) locate(root, v *Value) (path manifest.Path) {
	var here any = p.Values
	for _, segment := range v.Path {
		parent := root
		if root = root.Keys[segment]; segment == Each {
			_, isMapping := here.(map[string]any)
			_, isList := here.([]any)
			if segment = "0"; isMapping || !isList && parent.shape == mappingShape {
				segment = append(manifest.Keys(manifest.Map(here, nil)), standIn(path.Child("key")))[0]
			}
		}
		path = append(path, segment)
		here, _ = manifest.Get(here, manifest.Path{segment})
	}
	return path
}

func (p Plan) get(path manifest.Path) any {
	value, _ := manifest.Get(p.Values, path)
	return value
}

func (p Plan) settling(path manifest.Path, g goal) Plan {
	p.settled = append(slices.Clip(p.settled), settled{path, g.isMet})
	return p
}

// holds reports whether each condition that rests on a path, or on what is above or in it, is still met.
func (p Plan) holds(changed manifest.Path) bool {
	return !slices.ContainsFunc(p.settled, func(s settled) bool { return s.path.Overlaps(changed) && !s.isMet(p.get(s.path)) })
}

func (p Plan) with(change Change) Plan {
	p.Values, p.Changes = withValue(p.Values, change.Path, change.Value).(map[string]any), append(slices.Clip(p.Changes), change)
	return p
}

// Apply returns other values with the plan's changes.
func (p Plan) Apply(values map[string]any) Plan {
	applied := Plan{Values: values, IsGuess: p.IsGuess, FindsObjects: p.FindsObjects}
	for _, change := range p.Changes {
		applied = applied.with(change)
	}
	return applied
}

// withValue copies only what lies on the way to the path. A nil removes a key.
func withValue(root any, path manifest.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	fields, isMapping := root.(map[string]any)
	if index, err := strconv.Atoi(path[0]); err == nil && !isMapping && index >= 0 {
		items := slices.Clone(manifest.List(root, nil))
		if index >= len(items) {
			return append(items, withValue(nil, path[1:], value))
		}
		items[index] = withValue(items[index], path[1:], value)
		return items
	}
	copied := make(map[string]any, len(fields)+1)
	maps.Copy(copied, fields)
	if copied[path[0]] = withValue(fields[path[0]], path[1:], value); copied[path[0]] == nil {
		delete(copied, path[0])
	}
	return copied
}

// another returns a second item like one, under another name.
func another(item any) any {
	switch item := item.(type) {
	case string:
		return item + "2"
	case map[string]any:
		if name, isNamed := item["name"].(string); isNamed {
			return withValue(item, manifest.Path{"name"}, name+"2")
		}
	}
	return item
}
