// Package credential finds the values that must not be shown, and hides them in what is.
//
// A value is a credential if a placeholder whose name suggests one has supplied it, or if its schema says `format: password`.
// The package knows nothing of findings or of output formats.
package credential

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Set is some credentials. Its zero value is empty.
type Set struct {
	// texts are the credentials, the longest first, so that one which holds another is hidden whole.
	texts []string
	// classes declare the variables. A variable is a password if any of them says so.
	classes []*model.Class
}

// IsEmpty reports whether there is nothing to hide.
func (s *Set) IsEmpty() bool { return len(s.texts) == 0 }

func (s *Set) addText(credential string) {
	// A switch such as AUTH_ENABLED is no credential, and hiding it would hide every other switch.
	if credential == "" || credential == "true" || credential == "false" || placeholder.IsWhollyUnknown(credential) {
		return
	}
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	if at, known := slices.BinarySearchFunc(s.texts, credential, longestFirst); !known {
		s.texts = slices.Insert(s.texts, at, credential)
	}
}

func (s *Set) addValue(value any) {
	manifest.Walk(value, nil, func(_ manifest.Path, leaf any) { s.addText(scalarText(leaf)) })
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

// AddSet adds the credentials of another set.
func (s *Set) AddSet(other *Set) {
	for _, credential := range other.texts {
		s.addText(credential)
	}
	for _, class := range other.classes {
		s.addClass(class)
	}
}

// AddVariables adds the values of those placeholders whose names suggest a credential.
func (s *Set) AddVariables(byName map[string]string) {
	for name, value := range byName {
		if placeholder.SuggestsCredential(name) {
			s.addSubstituted(value)
		}
	}
}

// AddPlaceholders adds the credentials that were substituted in a span of a file.
func (s *Set) AddPlaceholders(file *manifest.File, span text.Span) {
	for _, use := range file.Expansion.UsesIn(span) {
		isKnown := use.State == placeholder.Given || use.State == placeholder.Defaulted
		if isKnown && placeholder.SuggestsCredential(use.Source.In(file.Text)) {
			s.addSubstituted(use.Expanded.In(file.Expansion.Text))
		}
	}
}

// addSubstituted takes the text of a placeholder. YAML reads it after the substitution, and may fold its lines or take it apart.
func (s *Set) addSubstituted(substituted string) {
	if strings.Trim(substituted, `"'`) == "" { // the usual default of a credential, and a common word in messages
		return
	}
	s.addText(substituted)
	for line := range strings.Lines(substituted) {
		s.addText(strings.TrimSpace(line))
	}
	parsed, err := manifest.ParseValue(substituted)
	if err == nil {
		s.addValue(parsed)
	}
	// A password with YAML's punctuation in it may become a key, an alias or a tag, which a message would name alone.
	if _, isString := parsed.(string); !isString && !strings.Contains(strings.TrimSpace(substituted), "\n") {
		for _, word := range strings.FieldsFunc(substituted, func(r rune) bool { return strings.ContainsRune(" \t\n:,[]{}*&!'\"", r) }) {
			s.addText(word)
		}
	}
}

// AddObject adds the credentials that were substituted in an object, and the fields that its schema, if not nil, calls passwords.
func (s *Set) AddObject(object *build.Object, schema *shape.Schema) {
	s.AddPlaceholders(object.Document.File, object.Document.Span)
	for expression, value := range object.FluxValues() {
		if placeholder.SuggestsCredential(expression) {
			s.addSubstituted(value)
		}
	}
	s.addAt(object.Value, PasswordsIn(object.Value, nil, schema))
}

func (s *Set) addAt(root any, paths []manifest.Path) {
	for _, path := range paths {
		value, _ := manifest.Get(root, path)
		s.addValue(value)
	}
}

// AddClass adds the defaults of a class's passwords. It comes before AddCluster, which goes by the classes' declarations.
func (s *Set) AddClass(class *model.Class) {
	if s.addClass(class) {
		for _, variable := range class.Variables {
			s.addDefaults(variable.Schema)
		}
	}
}

func (s *Set) addClass(class *model.Class) (isNew bool) {
	if isNew = !slices.Contains(s.classes, class); isNew {
		s.classes = append(s.classes, class)
	}
	return isNew
}

func (s *Set) addDefaults(schema *shape.Schema) {
	if schema == nil {
		return
	}
	s.addAt(schema.Default.Object, PasswordsIn(schema.Default.Object, nil, schema))
	for _, property := range schema.Properties {
		s.addDefaults(&property)
	}
	s.addDefaults(shape.At(schema, manifest.Path{shape.Element}))
}

// AddCluster adds the values that a Cluster gives to what its class declares as a password.
func (s *Set) AddCluster(cluster map[string]any) {
	for _, entry := range model.VariableEntries(cluster) {
		name := manifest.String(cluster, entry.Child("name"))
		value, _ := manifest.Get(cluster, entry.Child("value"))
		s.addAt(map[string]any{name: value}, s.passwordsInVariable(name, value))
	}
}

func (s *Set) passwordsInVariable(name string, value any) (paths []manifest.Path) {
	for _, class := range s.classes {
		if variable := class.Variable(name); variable != nil {
			paths = append(paths, PasswordsIn(value, manifest.Path{name}, variable.Schema)...)
		}
	}
	return paths
}

// PasswordsIn returns the parts of a value at a path that its schema gives the format password.
func PasswordsIn(value any, path manifest.Path, schema *shape.Schema) (paths []manifest.Path) {
	if schema == nil {
		return nil
	}
	if shape.Constraints(schema).Format == "password" {
		return []manifest.Path{path}
	}
	for _, segment := range manifest.Segments(value) {
		child, _ := manifest.Get(value, manifest.Path{segment})
		paths = append(paths, PasswordsIn(child, path.Child(segment), shape.At(schema, manifest.Path{segment}))...)
	}
	return paths
}

// InVariable returns the parts of a variable's value that are or hold a credential. Each path starts with the variable's name.
func (s *Set) InVariable(name string, value any) []manifest.Path {
	paths := s.passwordsInVariable(name, value)
	manifest.Walk(value, manifest.Path{name}, func(path manifest.Path, leaf any) {
		if s.IsIn(leaf) {
			paths = append(paths, slices.Clone(path))
		}
	})
	return paths
}
