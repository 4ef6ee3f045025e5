// Package credential marks the fields that a credential reaches, and hides them in what is shown.
//
// Package secret says what a credential is. Whatever makes an object from one, be it a placeholder, a chart or a patch, is run again
// with a disguise in its place, and the fields that then differ are marked. That follows it through any encoding, and leaves alone a
// field that only happens to have the same text. Only messages and lines of files, which have no fields, are searched.
//
// The package knows nothing of findings or of output formats.
package credential

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Hidden is shown instead of a credential.
const Hidden = secret.Hidden

// Set is the credentials of some objects. Its zero value is empty, and still hides what package secret knows by a field's name.
type Set struct {
	// marks has what is shown in place of each marked value.
	marks map[field]string
	// texts are the hidden parts, the longest first, so that one which holds another is hidden whole.
	texts []string
	// classes declare the variables. A variable is a password if any of them says so.
	classes []*model.Class
	// disguised has each text of a class into which a credential was substituted.
	disguised map[string]secret.Pair
}

// field is a value with the name that it goes by. Unlike a path, that outlasts patches, defaulting and conversion.
type field struct{ key, text string }

// asKey is the name that the key of a mapping goes by.
const asKey = "\x00"

func (s *Set) mark(key, written string, hidden []text.Span) {
	if len(hidden) == 0 {
		return
	}
	shown := secret.Replace(written, hidden, func(part string) string {
		s.addText(part)
		return Hidden
	})
	s.show(field{key, written}, shown)
}

// show hides a value whole if two sources have marked different parts of it.
func (s *Set) show(f field, shown string) {
	if known, isMarked := s.marks[f]; isMarked && known != shown {
		shown = Hidden
	} else if s.marks == nil {
		s.marks = map[field]string{}
	}
	s.marks[f] = shown
}

func (s *Set) markWhole(key string, value any) {
	manifest.Walk(value, nil, func(path manifest.Path, leaf any) {
		if written := secret.Text(leaf); !secret.IsHarmless(written) {
			s.mark(cmp.Or(secret.KeyAt(value, path), key), written, []text.Span{{End: len(written)}})
		}
	})
}

func (s *Set) addText(credential string) {
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	if at, known := slices.BinarySearchFunc(s.texts, credential, longestFirst); !known && !secret.IsHarmless(credential) {
		s.texts = slices.Insert(s.texts, at, credential)
	}
}

// AddSet adds the credentials of another set.
func (s *Set) AddSet(other *Set) {
	s.AddTexts(other.texts)
	for f, shown := range other.marks {
		s.show(f, shown)
	}
	if other.disguised != nil {
		s.disguised = maps.Collect(maps.All(s.disguised))
		maps.Copy(s.disguised, other.disguised)
	}
	for _, class := range other.classes {
		if !slices.Contains(s.classes, class) {
			s.classes = append(s.classes, class)
		}
	}
}

// AddTexts adds credentials that a message may quote.
func (s *Set) AddTexts(credentials []string) {
	for _, credential := range credentials {
		s.addText(credential)
	}
}

// Shown returns the value at a path of an object as it may be shown. isHidden reports whether that is not all of it.
func (s *Set) Shown(root any, path manifest.Path) (shown any, isHidden bool) {
	value, _ := manifest.Get(root, path)
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key := range value {
			child, isChildHidden := s.Shown(root, path.Child(key))
			fields[s.Key(key)], isHidden = child, isHidden || isChildHidden || s.Key(key) != key
		}
		return fields, isHidden
	case []any:
		items := make([]any, len(value))
		for i := range value {
			child, isChildHidden := s.Shown(root, path.Index(i))
			items[i], isHidden = child, isHidden || isChildHidden
		}
		return items, isHidden
	}
	written := secret.Text(value)
	if text := s.Scalar(secret.KeyAt(root, path), written); text != written {
		return text, true
	}
	return value, false
}

// Key returns the key of a mapping as it may be shown.
func (s *Set) Key(key string) string { return cmp.Or(s.marks[field{asKey, key}], key) }

// Scalar returns the text of a value that goes by a key as it may be shown.
func (s *Set) Scalar(key, written string) string {
	shown, isMarked := s.marks[field{key, written}]
	switch {
	case secret.ByAPI.Holds(key, written):
		return Hidden
	case !isMarked && placeholder.IsUnknown(written): // a stand-in may have been put into it since it was marked
		shown = s.inValue(written)
	case !isMarked:
		shown = written
	}
	return secret.HideInside(shown)
}
