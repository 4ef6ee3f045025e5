package provider

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"

	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Revision is one state of an object.
type Revision struct {
	// Written is the decoded object, and Stored the same with the provider's defaults.
	Written map[string]any
	Stored  Object
}

const onlyWhenApplied = "that is when the change is applied, which keeps the defaults that the provider stored earlier"

// Update judges a change between two revisions in one API version. Its faults are those that creating the object would not have.
//
// Applying a change keeps the defaults that were stored, while replacing the object works them out afresh. The two can differ,
// so a fault is certain only if both have it.
func (w *Webhook) Update(old, current Revision, cluster Cluster) Verdict {
	if w == nil {
		return Verdict{}
	}
	was := w.subject(old.Stored)
	replaced := w.judge(current.Stored, was, cluster)
	verdict := replaced
	if w.Mutates() {
		applied, err := w.applied(old, current)
		if err != nil {
			return Verdict{Err: err}
		}
		verdict = w.judge(applied, was, cluster)
	}
	created := w.Create(current.Stored, cluster)
	verdict.Faults = slices.DeleteFunc(slices.Clone(verdict.Faults), func(f Fault) bool {
		return slices.ContainsFunc(created.Faults, f.SameAs)
	})
	for i, fault := range verdict.Faults {
		if !slices.ContainsFunc(replaced.Faults, func(other Fault) bool { return other.Rule == fault.Rule }) {
			verdict.Faults[i].Caveat = cmp.Or(fault.Caveat, onlyWhenApplied)
		}
	}
	return verdict
}

// applied returns what the webhook validates after `kubectl apply`.
func (w *Webhook) applied(old, current Revision) (Object, error) {
	was, wasErr := json.Marshal(old.Written)
	is, isErr := json.Marshal(current.Written)
	stored, storedErr := json.Marshal(old.Stored.Value)
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(was, is, stored)
	if err = errors.Join(wasErr, isErr, storedErr, err); err != nil {
		return Object{}, err
	}
	merged, err := jsonpatch.MergePatch(stored, patch)
	object := Object{Version: current.Stored.Version, Unknown: slices.Concat(old.Stored.Unknown, current.Stored.Unknown)}
	if err = cmp.Or(err, utiljson.Unmarshal(merged, &object.Value)); err != nil {
		return Object{}, err
	}
	object.Value, _ = object.Version.Decode(object.Value)
	return w.Default(object)
}

// change returns the first field at or below a path that has changed against a rule, or nil.
func (j *judge) change(rule *pack.Rule, scope, path manifest.Path) manifest.Path {
	if j.old == nil {
		return nil
	}
	before, wasSet := manifest.Get(j.old.canonical(), path)
	after, _ := manifest.Get(j.object.canonical(), path)
	if rule.OnceSet && !wasSet {
		return nil
	}
	c := comparison{
		ignored:   slices.Concat(j.old.Unknown, j.object.Unknown),
		isPointer: func(path manifest.Path) bool { return !j.isConverted && j.isPointer(path) },
	}
	for _, except := range rule.Except {
		c.ignored = append(c.ignored, scope.Child(except...))
	}
	return c.firstDifference(before, after, path)
}

type comparison struct {
	ignored []manifest.Path
	// isPointer reports whether an empty mapping at a path differs from none.
	isPointer func(manifest.Path) bool
}

func (c comparison) firstDifference(before, after any, path manifest.Path) manifest.Path {
	if slices.ContainsFunc(c.ignored, path.Under) || reflect.DeepEqual(before, after) {
		return nil
	}
	if isUnknownString(before) || isUnknownString(after) {
		return nil
	}
	oldFields, wasMap := before.(map[string]any)
	newFields, isMap := after.(map[string]any)
	oldItems, _ := before.([]any)
	newItems, _ := after.([]any)
	var segments []string
	switch {
	case wasMap && isMap, len(oldFields)+len(newFields) > 0 && !c.isPointer(path):
		all := map[string]any{}
		maps.Copy(all, oldFields)
		maps.Copy(all, newFields)
		if segments = manifest.Keys(all); slices.ContainsFunc(segments, placeholder.IsUnknown) {
			return nil
		}
	case len(oldItems) > 0 && len(oldItems) == len(newItems):
		segments = manifest.Segments(after)
	default:
		return path
	}
	for _, segment := range segments {
		was, _ := manifest.Get(before, manifest.Path{segment})
		is, _ := manifest.Get(after, manifest.Path{segment})
		if changed := c.firstDifference(was, is, path.Child(segment)); changed != nil {
			return changed
		}
	}
	return nil
}

func isUnknownString(value any) bool {
	written, _ := value.(string)
	return placeholder.IsUnknown(written)
}
