package credential

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// MayReachPatches reports whether a class's patches may be given a credential. If not, AddGenerated has nothing to add.
func (s *Set) MayReachPatches() bool { return len(s.texts) > 0 }

// AddGenerated adds what a class's patches make of the credentials in the set, for one Cluster. The result may be nil.
func (s *Set) AddGenerated(class *analysis.Class, generated *topology.Result) {
	if generated == nil || !s.MayReachPatches() {
		return
	}
	for _, object := range generated.Objects {
		if len(object.Writes) > 0 {
			data := s.disguise(object.Data())
			for _, write := range object.Writes {
				s.addWritten(class, write.Operation, secret.KeyAt(object.Value, object.FromTemplate(write.Path)), data)
			}
		}
	}
	// A message may quote what a template has printed, or why it has failed.
	for _, event := range generated.Events {
		operation := cmp.Or(event.Operation, &model.Operation{Template: event.Patch.EnabledIf})
		s.addWritten(class, operation, "", s.disguise(event.Object.Data()))
	}
}

// disguise pairs the data of a patch with the same less its credentials.
func (s *Set) disguise(data map[string]any) (pair secret.Pair) {
	pair.Real = data
	pair.Disguised, _ = secret.Disguised(data, func(path manifest.Path, written string) string {
		if len(path) > 0 && path[0] == model.Builtin {
			return written
		}
		return secret.Replace(written, hiddenIn(written, s.Scalar(secret.KeyAt(data, path), written)), func(credential string) string {
			pair.Credentials = append(pair.Credentials, credential)
			return secret.Disguise(credential)
		})
	})
	return pair
}

// hiddenIn returns the parts of a text that its shown form lacks.
func hiddenIn(written, shown string) (spans []text.Span) {
	if written == shown {
		return nil
	}
	parts, at := strings.Split(shown, Hidden), 0
	for i, part := range parts[:len(parts)-1] {
		start, end := at+len(part), len(written)-len(parts[i+1])
		if i+2 < len(parts) && start < len(written) {
			end = start + 1 + strings.Index(written[start+1:], parts[i+1])
		}
		if end <= start {
			return []text.Span{{End: len(written)}}
		}
		spans, at = append(spans, text.Span{Start: start, End: end}), end
	}
	return spans
}

// addWritten marks what an operation writes to a field that goes by a key.
func (s *Set) addWritten(class *analysis.Class, operation *model.Operation, key string, data secret.Pair) {
	switch substituted, isSubstituted := s.disguised[cmp.Or(operation.Template, secret.Text(operation.Value))]; {
	case operation.Variable != "":
		path := model.ParseVariablePath(operation.Variable)
		data.Real, _ = manifest.Get(data.Real, path)
		data.Disguised, _ = manifest.Get(data.Disguised, path)
		s.addPair(key, data)
	case operation.Template == "":
		s.addPair(key, substituted)
	case isSubstituted || data.Credentials != nil:
		s.addPair(key, secret.Pair{
			Real:        output(class, operation.Template, data.Real),
			Disguised:   output(class, cmp.Or(secret.Text(substituted.Disguised), operation.Template), data.Disguised),
			Credentials: slices.Concat(data.Credentials, substituted.Credentials),
		})
	}
}

// output returns the value that a template gives, or else the text that it prints, or why it fails.
func output(class *analysis.Class, source string, data any) any {
	template := class.Programs.Compiled(source)
	if template == nil {
		return nil
	}
	// A template gets its numbers as the controller's do, and may change its data.
	var values map[string]any
	if err := json.Unmarshal([]byte(manifest.JSON(data)), &values); err != nil {
		return nil
	}
	printed, err := template.Execute(values)
	if err != nil {
		return err.Error()
	}
	if value, err := manifest.ToValue(printed); err == nil {
		return value
	}
	return printed
}
