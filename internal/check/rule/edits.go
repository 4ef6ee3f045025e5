package rule

import (
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// EditText changes a file's bare text.
func EditText(file *workspace.File, edits ...text.Edit) Edit {
	return Edit{Make: func() finding.Change { return finding.Change{File: file, Edits: edits} }}
}

// EditOrigin changes the text that wrote a field, if that text is the field itself.
func EditOrigin(object *build.Object, path manifest.Path, change func(build.Origin) []text.Edit) Edit {
	return editAt(ValueOf(object, path), change)
}

func editAt(at Place, change func(build.Origin) []text.Edit) Edit {
	return respellAt(at, func(o build.Origin) []text.Edit {
		if o.OnlyRespells {
			return nil
		}
		return change(o)
	})
}

// respellAt is editAt for a change of one word, which can be made in a template too.
func respellAt(at Place, change func(build.Origin) []text.Edit) Edit {
	return Edit{at.Object, func() finding.Change {
		origin := at.origin()
		if !origin.Editable {
			return finding.Change{}
		}
		return finding.Change{File: origin.File, Edits: change(origin)}
	}}
}

// Replace gives a field another value.
func Replace(object *build.Object, path manifest.Path, value any) Edit {
	return respellAt(ValueOf(object, path), func(o build.Origin) []text.Edit {
		if old, _ := manifest.Get(object.Value, path); o.OnlyRespells && (manifest.TypeName(old) != manifest.TypeName(value) || old == nil) {
			return nil
		}
		return yamledit.Replace(o.Written, o.Path, value)
	})
}

// SetInline gives a field another value, on the line of its key.
func SetInline(object *build.Object, path manifest.Path, value any) Edit {
	return EditOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.SetInline(o.Written, o.Path, value) })
}

// Overwrite puts raw text in place of a part of a string.
func Overwrite(at Place, raw string) Edit {
	return EditOrigin(at.Object, at.Path, func(o build.Origin) []text.Edit { return []text.Edit{{Span: at.spanIn(o), Text: raw}} })
}

// Rename gives a field another key.
func Rename(object *build.Object, path manifest.Path, name string) Edit {
	return respellAt(KeyOf(object, path), func(o build.Origin) []text.Edit {
		if o.Part != nil {
			return RespellPart(o, name)
		}
		if o.Path.Last() != path.Last() { // the key is not written beside its value
			return nil
		}
		return yamledit.Rename(o.Written, o.Path, name)
	})
}

// Quote puts a scalar in quotes.
func Quote(object *build.Object, path manifest.Path) Edit {
	return EditOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.Quote(o.Written, o.Path) })
}

// WrapInList makes a value the one item of a list.
func WrapInList(object *build.Object, path manifest.Path) Edit {
	return EditOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.WrapInList(o.Written, o.Path) })
}

// ToPairs turns a mapping into a list of names and values.
func ToPairs(object *build.Object, path manifest.Path) Edit {
	return EditOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.ToPairs(o.Written, o.Path, "name", "value") })
}

// ToBlockText turns a value into a block of text, under some keys.
func ToBlockText(object *build.Object, path, keys manifest.Path) Edit {
	return EditOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.ToBlockText(o.Written, o.Path, keys) })
}

// Insert adds fields to a mapping.
func Insert(object *build.Object, path manifest.Path, fields ...manifest.Field) Edit {
	return EditOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.Insert(o.Written, o.Path, fields) })
}

// AppendItem adds an item to a list.
func AppendItem(object *build.Object, path manifest.Path, item any) Edit {
	return EditOrigin(object, path, func(o build.Origin) []text.Edit { return yamledit.Append(o.Written, o.Path, item) })
}

// AddDocument adds a document after that of an object.
func AddDocument(after *build.Object, fields manifest.Fields) Edit {
	return EditOrigin(after, nil, func(o build.Origin) []text.Edit { return yamledit.AddDocument(o.Written, fields) })
}

// Remove deletes one or more fields, which the same text must have written.
func Remove(object *build.Object, paths ...manifest.Path) Edit {
	return editAt(KeyOf(object, paths[0]), func(first build.Origin) []text.Edit {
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

// Move puts a field at another path of its object.
func Move(object *build.Object, from, to manifest.Path) Edit {
	return editPair(object, from, to, yamledit.Move)
}

// Exchange takes out the entry at one path and writes a value at another.
func Exchange(object *build.Object, from, to manifest.Path, value any) Edit {
	return editPair(object, from, to, func(written *manifest.Object, from, to manifest.Path) []text.Edit {
		return yamledit.Exchange(written, from, to, value)
	})
}

// editPair makes a change that involves two paths, if the text that wrote the first reaches up to where they part.
func editPair(object *build.Object, from, to manifest.Path, change func(o *manifest.Object, from, to manifest.Path) []text.Edit) Edit {
	return editAt(KeyOf(object, from), func(o build.Origin) []text.Edit {
		shared := from.Common(to)
		kept := len(o.Path) - len(from[shared:])
		if kept < 0 || o.Part != nil || !o.Path[kept:].Equal(from[shared:]) {
			return nil
		}
		return change(o.Written, o.Path, o.Path[:kept].Child(to[shared:]...))
	})
}
