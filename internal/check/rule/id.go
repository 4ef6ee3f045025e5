package rule

import (
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// ID is the one identity of an issue. Its message, its severity and its place in the text are no part of it, so it outlasts a moved
// line, a moved file, a reordered list and a change of API version.
type ID struct {
	Rule   string
	Object ObjectKey
	// Field has v1beta2's names, and a list's items by their keys. For an issue in bare text, it is the text of the line.
	Field string
	Code  string
}

// ObjectKey names an object as a cluster does.
type ObjectKey struct{ Group, Kind, Namespace, Name string }

// KeyOfObject returns the key of an object, or the zero value for nil.
func KeyOfObject(object *build.Object) ObjectKey {
	if object == nil {
		return ObjectKey{}
	}
	return ObjectKey{object.Group(), object.Kind, object.Namespace, object.Name}
}

// ID returns the issue's identity.
func (i *Issue) ID() ID {
	switch at := i.At; {
	case i.Rule.OncePerFile:
		return ID{Rule: i.Rule.ID, Code: i.Message}
	case at.Object == nil:
		source := at.file.Text
		line := source[text.LineStart(source, at.span.Start):text.LineEnd(source, at.span.Start)]
		return ID{Rule: i.Rule.ID, Field: strings.TrimSpace(line), Code: i.Message}
	}
	return ID{i.Rule.ID, KeyOfObject(i.At.Object), stableField(i.At.Object, i.At.Path), i.Code}
}

func stableField(object *build.Object, path manifest.Path) string {
	var itemKeys []string
	for depth, segment := range path {
		if manifest.IsIndex(segment) {
			item := manifest.Map(object.Value, path[:depth+1])
			for _, key := range []string{"name", "class", "path"} {
				itemKeys = append(itemKeys, manifest.String(item[key], nil))
			}
		}
	}
	if model.ViewOf(object.Value).Old {
		if hub, _ := model.ToV1Beta2(object.Kind, path); hub != nil {
			path = hub
		}
	}
	return strings.Join(append(itemKeys, slices.DeleteFunc(slices.Clone(path), manifest.IsIndex)...), "\n")
}

// numberRepeats gives a code of its own to each issue that says something else than an earlier one of its rule, field and code.
// What a trial finds is left alone, since there one fault is worded anew for each generated object.
func numberRepeats(issues []*Issue) {
	if len(issues) < 2 {
		return
	}
	type field struct {
		rule          *Rule
		object        *build.Object
		pointer, code string
	}
	messages := map[field][]string{}
	for _, i := range issues {
		if i.Cluster != nil || i.Step > 0 || i.At.Object == nil {
			continue
		}
		key := field{i.Rule, i.At.Object, i.At.Path.Pointer(), i.Code}
		n := slices.Index(messages[key], i.Message)
		if n < 0 {
			n, messages[key] = len(messages[key]), append(messages[key], i.Message)
		}
		if n > 0 {
			i.Code += "#" + strconv.Itoa(n)
		}
	}
}
