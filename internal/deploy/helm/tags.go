package helm

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// To learn which line wrote a key, a template is rendered again with a tag at the end of every key that is written out in the chart.
// Unlike a comment, a tag survives fromYaml and toYaml. It can keep two mappings from being merged, so both are then searched.

// tag matches the number of a template and that of a literal in it.
var tag = regexp.MustCompile(`__capi(\d+)x(\d+)_`)

// probe returns the output of one template in a variant of the release, which is empty if that fails. key names the variant.
func (r *Rendering) probe(name, key string, variant run) *manifest.File {
	entry, _ := r.probes.LoadOrStore(name+"\x00"+key, sync.OnceValue(func() *manifest.File {
		isAlone := !r.includesFiles()
		variant.mutes = func(other string) bool { return r.failed[other] || isAlone && other != name }
		output, _ := r.run(&variant)
		return parseOutput(output[name])
	}))
	return entry.(func() *manifest.File)()
}

// tagged returns a template's output with tags on the keys of one name, or on all for "".
func (r *Rendering) tagged(name, only string) *manifest.File {
	numbers := map[*template]int{}
	for i, other := range r.names {
		numbers[r.templates[other]] = i
	}
	return r.probe(name, "tags "+only, run{insertions: func(t *template) (tags []text.Edit) {
		for i, l := range t.literals() {
			if only == "" || l.name == only {
				tags = append(tags, text.Edit{Span: text.At(l.nameEnd), Text: fmt.Sprintf("__capi%dx%d_", numbers[t], i)})
			}
		}
		return tags
	}})
}

// literalOf returns the literal whose tag a key has, or nil.
func (r *Rendering) literalOf(key string) *literal {
	match := tag.FindStringSubmatch(key)
	if match == nil {
		return nil
	}
	number, _ := strconv.Atoi(match[1])
	index, _ := strconv.Atoi(match[2])
	if number >= len(r.names) || index >= len(r.templates[r.names[number]].literals()) {
		return nil
	}
	return r.templates[r.names[number]].literals()[index]
}

func untagged(key string) string {
	if !strings.Contains(key, "__capi") {
		return key
	}
	return tag.ReplaceAllString(key, "")
}

// sighting is where a path leads in a tagged output.
type sighting struct {
	// key is the last segment with its tag, if it has one.
	key   string
	value any
}

// sightings follows a path of an object through a tagged output of it. A list's item is known by its content, since lists that are no
// longer joined have other indexes.
func sightings(tagged, plain any, path manifest.Path) (found []sighting) {
	next, _ := manifest.Get(plain, path[:1])
	var children []sighting
	if fields := manifest.Map(tagged, nil); fields != nil {
		for _, key := range manifest.Keys(fields) {
			if untagged(key) == path[0] {
				children = append(children, sighting{key, fields[key]})
			}
		}
	} else if items := manifest.List(tagged, nil); len(items) > 0 {
		own, isInPlace := manifest.Get(tagged, path[:1])
		if isInPlace && isAlike(own, next) {
			items = []any{own}
		}
		for _, item := range items {
			if isAlike(item, next) {
				children = append(children, sighting{value: item})
			}
		}
		if children == nil && isInPlace && len(items) == len(manifest.List(plain, nil)) {
			children = []sighting{{value: own}}
		}
	}
	if len(path) == 1 {
		return children
	}
	for _, child := range children {
		found = append(found, sightings(child.value, next, path[1:])...)
	}
	return found
}

// isAlike reports whether a tagged value is a plain one but for its tags.
func isAlike(tagged, plain any) bool {
	var decoded any
	if err := json.Unmarshal([]byte(untagged(manifest.JSON(tagged))), &decoded); err != nil {
		return false
	}
	return isEqual(decoded, plain)
}

// isEqual compares values whose numbers may be of different types.
func isEqual(a, b any) bool { return reflect.DeepEqual(a, b) || manifest.JSON(a) == manifest.JSON(b) }

// writerOf returns the literal that wrote the key at a path, or nil if the key was computed or cannot be found.
func (r *Rendering) writerOf(o *Object, path manifest.Path) *literal {
	if writer := r.plainWriterOf(o, path); writer != nil {
		return writer
	}
	if r.literalsNamed(path.Last()) == nil && !strings.Contains(path.Last(), "/") {
		return nil
	}
	value, _ := manifest.Get(o.rendered, path)
	// A template that reads back what another has written fails on the tags, unless they are on other keys.
	for _, only := range []string{"", path.Last()} {
		found := sightings(o.counterpart(r.tagged(o.template, only)), o.Document.Value, o.PathInDocument().Child(path...))
		if found == nil {
			continue
		}
		best := found[len(found)-1]
		for _, s := range found {
			if isAlike(s.value, value) {
				best = s
			}
		}
		return r.literalOf(best.key)
	}
	return nil
}

// plainWriterOf saves a run where a key is written once, at its path, and on no other condition than its object's kind.
func (r *Rendering) plainWriterOf(o *Object, path manifest.Path) (writer *literal) {
	literals := r.templates[o.template].literals()
	var kind *literal
	for _, l := range literals {
		if written, _ := l.written(); l.path.Equal(manifest.Path{"kind"}) && (l.isComputed || written == any(o.Kind)) {
			if kind != nil || l.isComputed {
				return nil
			}
			kind = l
		}
	}
	if kind == nil || slices.ContainsFunc(path, manifest.IsIndex) {
		return nil
	}
	for _, l := range literals {
		if l.document == kind.document && l.path.Equal(path) {
			if writer != nil || l.block != kind.block {
				return nil
			}
			writer = l
		}
	}
	return writer
}

func (r *Rendering) literalsNamed(name string) (literals []*literal) {
	for _, other := range r.names {
		for _, l := range r.templates[other].literals() {
			if l.name == name && !slices.Contains(literals, l) {
				literals = append(literals, l)
			}
		}
	}
	return literals
}

// PathWrittenAt returns a path of an object whose key is written out at an offset of a template, or nil.
func (r *Rendering) PathWrittenAt(o *Object, file *workspace.File, offset int) (found manifest.Path) {
	tagged, _ := manifest.Get(o.counterpart(r.tagged(o.template, "")), o.PathInDocument())
	manifest.Walk(tagged, nil, func(path manifest.Path, _ any) {
		if l := r.literalOf(path.Last()); l != nil && l.in.file != nil && l.in.file.Path == file.Path && l.key.Touches(offset) {
			found = nil
			for _, segment := range path {
				found = append(found, untagged(segment))
			}
		}
	})
	return found
}

// WrittenFor returns the keys of an object's template that are written out at a path, in which "*" stands for a list's item.
// They need not have been rendered.
func (r *Rendering) WrittenFor(o *Object, pattern manifest.Path) (places []origin.Origin) {
	kind := r.writerOf(o, manifest.Path{"kind"})
	if kind == nil || kind.in.file == nil {
		return nil
	}
	for _, l := range kind.in.literals() {
		if l.document == kind.document && l.path.Equal(pattern) {
			places = append(places, l.origin())
		}
	}
	return places
}
