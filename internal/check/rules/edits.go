package rules

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// These name a change by the fields of an object. It is made in the text that wrote them, which a build may have taken from anywhere.

func editText(file *workspace.File, edits ...text.Edit) edit {
	return edit{make: func() finding.Change { return finding.Change{File: file, Edits: edits} }}
}

func editOrigin(object *build.Object, path manifest.Path, change func(build.Origin) []text.Edit) edit {
	return editAt(valueOf(object, path), change)
}

func editAt(at Place, change func(build.Origin) []text.Edit) edit {
	return respellAt(at, func(o build.Origin) []text.Edit {
		if o.OnlyRespells {
			return nil
		}
		return change(o)
	})
}

// respellAt is editAt for a change of one word, which can be made in a template too.
func respellAt(at Place, change func(build.Origin) []text.Edit) edit {
	return edit{at.Object, func() finding.Change {
		origin := at.origin()
		if !origin.Editable {
			return finding.Change{}
		}
		return finding.Change{File: origin.File, Edits: change(origin)}
	}}
}

func replace(object *build.Object, path manifest.Path, value any) edit {
	return respellAt(valueOf(object, path), func(o build.Origin) []text.Edit {
		if old, _ := manifest.Get(object.Value, path); o.OnlyRespells && (manifest.TypeName(old) != manifest.TypeName(value) || old == nil) {
			return nil
		}
		return yamledit.Replace(o.Written, o.Path, value)
	})
}

func setInline(object *build.Object, path manifest.Path, value any) edit {
	return editOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.SetInline(o.Written, o.Path, value) })
}

// overwrite puts raw text in place of a part of a string.
func overwrite(at Place, raw string) edit {
	return editOrigin(at.Object, at.Path, func(o build.Origin) []text.Edit { return []text.Edit{{Span: at.spanIn(o), Text: raw}} })
}

func rename(object *build.Object, path manifest.Path, name string) edit {
	return respellAt(keyOf(object, path), func(o build.Origin) []text.Edit {
		if o.Part != nil {
			return respellPart(o, name)
		}
		if o.Path.Last() != path.Last() { // the key is not written beside its value
			return nil
		}
		return yamledit.Rename(o.Written, o.Path, name)
	})
}

func quote(object *build.Object, path manifest.Path) edit {
	return editOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.Quote(o.Written, o.Path) })
}

func wrapInList(object *build.Object, path manifest.Path) edit {
	return editOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.WrapInList(o.Written, o.Path) })
}

func toPairs(object *build.Object, path manifest.Path) edit {
	return editOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.ToPairs(o.Written, o.Path, "name", "value") })
}

func toBlockText(object *build.Object, path, keys manifest.Path) edit {
	return editOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.ToBlockText(o.Written, o.Path, keys) })
}

func insert(object *build.Object, path manifest.Path, fields ...manifest.Field) edit {
	return editOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.Insert(o.Written, o.Path, fields) })
}

func appendItem(object *build.Object, path manifest.Path, item any) edit {
	return editOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.Append(o.Written, o.Path, item) })
}

func addDocument(after *build.Object, fields manifest.Fields) edit {
	return editOrigin(after, nil, func(o build.Origin) []text.Edit { return yamledit.AddDocument(o.Written, fields) })
}

// remove deletes one or more fields, which the same text must have written.
func remove(object *build.Object, paths ...manifest.Path) edit {
	return editAt(keyOf(object, paths[0]), func(first build.Origin) []text.Edit {
		var written []manifest.Path
		for _, path := range paths {
			o := object.KeyOrigin(path)
			if !o.Editable || o.Part != nil || o.Written != first.Written || manifest.IsIndex(path.Last()) != manifest.IsIndex(o.Path.Last()) ||
				!manifest.IsIndex(path.Last()) && o.Path.Last() != path.Last() {
				return nil
			}
			written = append(written, o.Path)
		}
		return yamledit.Remove(first.Written, written...)
	})
}

func move(object *build.Object, from, to manifest.Path) edit {
	return editPair(object, from, to, yamledit.Move)
}

// exchange takes out the entry at one path and writes a value at another.
func exchange(object *build.Object, from, to manifest.Path, value any) edit {
	return editPair(object, from, to, func(written *manifest.Object, from, to manifest.Path) []text.Edit {
		return yamledit.Exchange(written, from, to, value)
	})
}

// editPair makes a change that involves two paths, if the text that wrote the first reaches up to where they part.
func editPair(object *build.Object, from, to manifest.Path, change func(o *manifest.Object, from, to manifest.Path) []text.Edit) edit {
	return editAt(keyOf(object, from), func(o build.Origin) []text.Edit {
		shared := from.Common(to)
		kept := len(o.Path) - len(from[shared:])
		if kept < 0 || o.Part != nil || !o.Path[kept:].Equal(from[shared:]) {
			return nil
		}
		return change(o.Written, o.Path, o.Path[:kept].Child(to[shared:]...))
	})
}
