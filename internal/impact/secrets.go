package impact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/shape"
	"github.com/capi-ls/capi-ls/internal/target/topology"
	"github.com/capi-ls/capi-ls/internal/text"
)

// Hidden is shown instead of a value that may be a credential.
const Hidden = "<hidden>"

// secrets is what one Cluster's comparison must not show. A credential is found in two ways: by its text, wherever that is copied,
// and by the patches that read it, since those may encode it.
type secrets struct {
	// texts are the credentials, the longest first.
	texts []string
	// classes are those of both sides. A variable is a password if either says so.
	classes []*model.Class
}

// shortest is the length under which a credential is hidden only where it is a whole value, and not inside other words.
const shortest = 4

func credentialsAmong(variables ...map[string]string) (values []string) {
	for _, byName := range variables {
		for name, value := range byName {
			if placeholder.SuggestsCredential(name) {
				values = append(values, value)
			}
		}
	}
	return values
}

// secrets adds, to the credentials among the workspace's variables, those that the Cluster's own files and class have.
func (p *pair) secrets(credentials []string) *secrets {
	s := &secrets{}
	for _, value := range credentials {
		s.addSubstituted(value)
	}
	for _, side := range []*source{&p.before, &p.after} {
		for _, object := range side.inputs {
			if object.Document.File == object.File.File {
				s.addPlaceholders(object.File.File, object.Document.Span)
			} else { // a build has made the object, from text that may lie anywhere in its file
				s.addPlaceholders(object.File.File, text.Span{End: len(object.File.Text)})
			}
			if object.Is("ClusterClass") && !slices.Contains(s.classes, side.Written(object)) {
				s.classes = append(s.classes, side.Written(object))
			}
		}
	}
	s.addPasswords(p.before)
	s.addPasswords(p.after)
	slices.SortFunc(s.texts, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.texts = slices.Compact(s.texts)
	return s
}

func (s *secrets) addPlaceholders(file *manifest.File, span text.Span) {
	for _, use := range file.Expansion.UsesIn(span) {
		isKnown := use.State == placeholder.Given || use.State == placeholder.Defaulted
		if isKnown && placeholder.SuggestsCredential(use.Source.In(file.Text)) {
			s.addSubstituted(use.Expanded.In(file.Expansion.Text))
		}
	}
}

// addSubstituted takes the text of a placeholder. YAML reads it after the substitution, and may fold its lines or take it apart.
func (s *secrets) addSubstituted(text string) {
	s.add(text)
	for line := range strings.Lines(text) {
		s.add(strings.TrimSpace(line))
	}
	if parsed, err := manifest.ParseValue(text); err == nil {
		s.add(parsed)
	}
}

func (s *secrets) add(value any) {
	manifest.Walk(value, nil, func(_ manifest.Path, leaf any) {
		// A switch such as AUTH_ENABLED is no credential, and hiding it would hide every other switch.
		if text := scalarText(leaf); text != "" && text != "true" && text != "false" && !placeholder.IsWhollyUnknown(text) {
			s.texts = append(s.texts, text)
		}
	})
}

func scalarText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case int64, float64:
		return manifest.JSON(value)
	}
	return ""
}

// addPasswords takes the values that a Cluster gives to what its class declares with format: password.
func (s *secrets) addPasswords(side source) {
	if side.cluster == nil {
		return
	}
	for _, entry := range model.VariableEntries(side.cluster.Value) {
		value, _ := manifest.Get(side.cluster.Value, entry.Child("value"))
		for _, path := range s.passwordsInVariable(manifest.String(side.cluster.Value, entry.Child("name")), value) {
			password, _ := manifest.Get(value, path[1:])
			s.add(password)
		}
	}
}

func (s *secrets) passwordsInVariable(name string, value any) (paths []manifest.Path) {
	for _, class := range s.classes {
		if variable := class.Variable(name); variable != nil {
			paths = append(paths, passwordsIn(value, manifest.Path{name}, variable.Schema)...)
		}
	}
	return paths
}

// passwordsIn returns the parts of a value at a path that its schema gives the format password.
func passwordsIn(value any, path manifest.Path, schema *shape.Schema) (paths []manifest.Path) {
	if schema == nil {
		return nil
	}
	if shape.Constraints(schema).Format == "password" {
		return []manifest.Path{path}
	}
	for _, segment := range manifest.Segments(value) {
		child, _ := manifest.Get(value, manifest.Path{segment})
		paths = append(paths, passwordsIn(child, path.Child(segment), shape.At(schema, manifest.Path{segment}))...)
	}
	return paths
}

// inVariable returns the parts of a variable's value that are or hold a credential. Each path starts with the variable's name.
func (s *secrets) inVariable(name string, value any) []manifest.Path {
	paths := s.passwordsInVariable(name, value)
	manifest.Walk(value, manifest.Path{name}, func(path manifest.Path, leaf any) {
		if text := scalarText(leaf); s.redact(text) != text {
			paths = append(paths, slices.Clone(path))
		}
	})
	return paths
}

// operationsReading returns the operations of a class that read a credential of a topology, by their path in the class.
func (s *secrets) operationsReading(topology map[string]any, class *analysis.Class) map[string]bool {
	var credentials []manifest.Path
	cluster := map[string]any{"spec": map[string]any{"topology": topology}}
	for _, entry := range model.VariableEntries(cluster) {
		value, _ := manifest.Get(cluster, entry.Child("value"))
		credentials = append(credentials, s.inVariable(manifest.String(cluster, entry.Child("name")), value)...)
	}
	operations := map[string]bool{}
	for _, expression := range class.Inputs().Expressions {
		reads := false
		for _, read := range expression.Reads {
			reads = reads || slices.ContainsFunc(credentials, func(credential manifest.Path) bool {
				return mayOverlap(read.Path, credential)
			})
		}
		// A placeholder may also stand in the template itself.
		if source := manifest.String(class.Object.Value, expression.Path); reads || s.redact(source) != source {
			operations[expression.Scope.String()] = true
		}
	}
	return operations
}

// mayOverlap reports whether a read, in which "*" stands for any item, takes some or all of what lies at a path.
func mayOverlap(read, path manifest.Path) bool {
	return path.Under(read[:min(len(read), len(path))])
}

// writtenFromSecrets returns where some operations have written in a generated object, in the form in which it is stored.
func writtenFromSecrets(object *topology.Object, stored map[string]any, operations map[string]bool) (paths []manifest.Path) {
	for _, write := range object.Writes {
		if !operations[write.Operation.Path.String()] {
			continue
		}
		path := object.FromTemplate(write.Path)
		if manifest.String(stored, apiVersionPath) != object.APIVersion() {
			paths = append(paths, inHub(object.Kind(), path)...)
		} else {
			paths = append(paths, path)
		}
	}
	return paths
}

// inHub returns the places in v1beta2 that hold what lies at a path in v1beta1.
func inHub(kind string, path manifest.Path) (paths []manifest.Path) {
	moved, move := model.ToV1Beta2(kind, path)
	if move != nil && move.Change == model.ToArgs {
		moved = moved[:len(move.New)] // the argument's index in the list is not known
	}
	if moved != nil {
		paths = append(paths, moved)
	}
	for _, inner := range model.Moves(kind) {
		if inner.New != nil && inner.Old.Under(path) {
			paths = append(paths, inner.New)
		}
	}
	return paths
}

func (s *secrets) redact(text string) string {
	for _, secret := range s.texts {
		if text == secret {
			return Hidden
		}
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, Hidden)
		}
	}
	return text
}

// text returns a sentence or a path as it may be shown: without credentials, and with placeholders as the author wrote them.
func (s *secrets) text(text string) string { return placeholder.Restore(s.redact(text)) }

// value is text for a value at a path. All that lies under secretPaths is hidden.
func (s *secrets) value(value any, path manifest.Path, secretPaths []manifest.Path) any {
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = s.value(item, path.Index(i), secretPaths)
		}
		return items
	case map[string]any:
		if slices.ContainsFunc(secretPaths, path.Under) {
			return Hidden
		}
		fields := make(map[string]any, len(value))
		for key, child := range value {
			fields[s.text(key)] = s.value(child, path.Child(key), secretPaths)
		}
		return fields
	}
	text, isString := value.(string)
	switch number := scalarText(value); {
	case slices.ContainsFunc(secretPaths, path.Under), !isString && s.redact(number) != number:
		return Hidden
	case isString:
		return s.text(text)
	}
	return value
}
