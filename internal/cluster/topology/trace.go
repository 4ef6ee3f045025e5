package topology

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Trace records what the patches did to one template. Its paths are the template's, as they are after the last patch.
type Trace struct {
	Writes []Write
	// Unknown lists the fields whose final value cannot be told.
	Unknown []manifest.Path
	// External marks an object that a runtime extension may have changed anywhere.
	External bool
}

// Write is one operation that took effect.
type Write struct {
	Operation *model.Operation
	Path      manifest.Path // with "-" resolved to an index
	// Inserted marks a write that added an item to a list.
	Inserted       bool
	BeforeExternal bool
}

// Writer returns the last write that set the value at path or one above it, or nil.
func (t *Trace) Writer(path manifest.Path) *Write {
	for i := len(t.Writes) - 1; i >= 0; i-- {
		if path.Under(t.Writes[i].Path) {
			return &t.Writes[i]
		}
	}
	return nil
}

// NearestWrite returns the last of the writes that lie closest to path, or nil if there is none.
func (t *Trace) NearestWrite(path manifest.Path) (nearest *Write) {
	for i, write := range t.Writes {
		if nearest == nil || write.Path.Common(path) >= nearest.Path.Common(path) {
			nearest = &t.Writes[i]
		}
	}
	return nearest
}

// BeforePatches returns the path that a value had before items were inserted above it in its lists.
func (t *Trace) BeforePatches(path manifest.Path) manifest.Path {
	original := slices.Clone(path)
	for _, write := range t.Writes {
		last := len(write.Path) - 1
		if write.Inserted && len(path) > last && path.Under(write.Path.Parent()) && index(write.Path[last]) < index(path[last]) {
			original[last] = strconv.Itoa(index(original[last]) - 1)
		}
	}
	return original
}

func index(segment string) int {
	if i, err := strconv.Atoi(segment); err == nil {
		return i
	}
	return -1
}

func (t *Trace) forget(path manifest.Path) { t.Unknown = append(t.Unknown, path) }

// mayHold reports whether something unseen may have put a value at path, or below it.
func (t *Trace) mayHold(path manifest.Path) bool {
	return t.External || slices.ContainsFunc(t.Unknown, path.Overlaps)
}

// apply does one JSON patch operation in place, as evanphx/json-patch would on the encoded template, and records it.
// It returns the path written, and an event if the path is missing or a value was lost.
func (t *Trace) apply(template map[string]any, operation *model.Operation, value any) (manifest.Path, *Event) {
	path := operation.Target
	parent, _ := manifest.Get(template, path.Parent())
	old, exists := manifest.Get(template, path)
	list, inList := parent.([]any)
	_, inMap := parent.(map[string]any)
	position := index(path.Last())
	if path.Last() == "-" {
		position = len(list)
	}
	inserts := operation.Op == "add" && inList && position >= 0 && position <= len(list)
	if !exists && !inserts && (operation.Op != "add" || !inMap) {
		present := manifest.Present(template, path)
		found, _ := manifest.Get(template, present)
		if found == nil {
			return nil, &Event{Kind: MissingPath, Path: present}
		}
		return nil, &Event{Kind: MissingPath, Path: path[:len(present)+1], Found: found}
	}
	var event *Event
	switch {
	case inserts:
		path = path.Parent().Index(position)
		manifest.Set(template, path.Parent(), slices.Insert(list, position, value))
		t.shift(path)
	case operation.Op == "remove" && inList:
		manifest.Set(template, path.Parent(), slices.Delete(list, position, position+1))
	case operation.Op == "remove":
		manifest.Delete(template, path)
	default:
		if operation.Op == "add" && loses(old, value) {
			event = &Event{Kind: Overwrites, Path: path, Found: old, Lost: t.lastWriteAround(path)}
		}
		manifest.Set(template, path, value)
	}
	if !inserts {
		t.Writes = slices.DeleteFunc(t.Writes, func(w Write) bool { return w.Path.Under(path) && (!w.Inserted || !w.Path.Equal(path)) })
	}
	t.Writes = append(t.Writes, Write{Operation: operation, Path: path, Inserted: inserts})
	return path, event
}

func (t *Trace) lastWriteAround(path manifest.Path) *model.Operation {
	for _, write := range slices.Backward(t.Writes) {
		if write.Path.Overlaps(path) {
			return write.Operation
		}
	}
	return nil
}

// shift moves the records of the items that an insertion pushes down.
func (t *Trace) shift(inserted manifest.Path) {
	last := len(inserted) - 1
	move := func(path *manifest.Path) {
		if len(*path) > last && path.Under(inserted.Parent()) && index((*path)[last]) >= index(inserted[last]) {
			*path = slices.Clone(*path)
			(*path)[last] = strconv.Itoa(index((*path)[last]) + 1)
		}
	}
	for i := range t.Writes {
		move(&t.Writes[i].Path)
	}
	for i := range t.Unknown {
		move(&t.Unknown[i])
	}
}

// loses reports whether replacing a list or a map drops an item or a key, as opposed to giving it another value.
func loses(old, replacement any) bool {
	for _, item := range manifest.List(old, nil) {
		if !slices.ContainsFunc(manifest.List(replacement, nil), func(other any) bool { return sameItem(item, other) }) {
			return true
		}
	}
	for key, value := range manifest.Map(old, nil) {
		other, kept := manifest.Get(replacement, manifest.Path{key})
		if fields, isMap := value.(map[string]any); loses(value, other) || !kept && (!isMap || len(fields) > 0) {
			return true
		}
	}
	return false
}

func sameItem(a, b any) bool {
	return reflect.DeepEqual(a, b) || slices.ContainsFunc([]manifest.Path{{"name"}, {"path"}}, func(key manifest.Path) bool {
		return manifest.String(a, key) != "" && manifest.String(a, key) == manifest.String(b, key)
	})
}
