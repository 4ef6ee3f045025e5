package credential

import (
	"cmp"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Add adds the credentials of an object: with a class those of its templates, and with a Cluster those of its class.
// It leaves out what a Cluster generates, which AddGenerated adds.
func (s *Set) Add(a *analysis.Analysis, object *build.Object) {
	if object.Is("Cluster") {
		for _, class := range a.ResolveClass(object).Candidates {
			s.Add(a, class)
		}
	}
	if s.AddOwn(a, object); object.Is("ClusterClass") {
		for _, template := range a.Class(object).Templates {
			s.AddOwn(a, template)
		}
	}
}

// AddOwn adds the credentials in one object. Those of a Cluster's class must be in the set already.
func (s *Set) AddOwn(a *analysis.Analysis, object *build.Object) {
	for _, pair := range object.Disguises() {
		s.addPair("", pair)
		s.addSubstituted(object, pair)
	}
	s.addNamed(secret.ByAPI, object.Value)
	if version := a.Schema(object); version != nil && version.Err() == nil {
		s.addPasswords("", object.Value, version.Schema())
	}
	switch {
	case object.Is("ClusterClass"):
		s.addClass(a.Written(object))
	case object.Is("Cluster"):
		for _, entry := range model.VariableEntries(object.Value) {
			value, _ := manifest.Get(object.Value, entry.Child("value"))
			s.addVariable(manifest.String(object.Value, entry.Child("name")), value)
		}
	}
}

// addSubstituted keeps the source of each of a class's templates as it is with the disguises, for running it again.
func (s *Set) addSubstituted(object *build.Object, pair secret.Pair) {
	if !object.Is("ClusterClass") {
		return
	}
	manifest.Walk(pair.Real, nil, func(path manifest.Path, value any) {
		if source, other := secret.Text(value), manifest.String(pair.Disguised, path); other != "" && other != source {
			if s.disguised == nil {
				s.disguised = map[string]secret.Pair{}
			}
			s.disguised[source] = secret.Pair{Real: source, Disguised: other, Credentials: pair.Credentials}
		}
	})
}

// AddDocument adds the credentials that placeholders give in a document, which need not be YAML.
func (s *Set) AddDocument(document *manifest.Document) {
	pair, _ := build.Substituted(document)
	for _, credential := range pair.Credentials {
		s.AddTexts(spellingsInYAML(credential))
	}
}

// addNamed marks the parts of a value that are credentials by their keys or by their form.
func (s *Set) addNamed(naming secret.Naming, root any) {
	manifest.Walk(root, nil, func(path manifest.Path, value any) {
		switch written := secret.Text(value); {
		case written == "":
		case naming == secret.ByAuthor:
			s.mark(secret.KeyAt(root, path), written, secret.InAuthored(root, path, written))
		case naming.Holds(secret.KeyAt(root, path), written):
			s.addText(written)
		default:
			for _, span := range secret.Inside(written) {
				s.addText(span.In(written))
			}
		}
	})
}

// addPasswords marks the parts of a value that its schema gives the format password.
func (s *Set) addPasswords(key string, value any, schema *shape.Schema) {
	if schema == nil {
		return
	}
	if shape.Constraints(schema).Format == "password" {
		s.markWhole(key, value)
		return
	}
	for _, segment := range manifest.Segments(value) {
		path := manifest.Path{segment}
		child, _ := manifest.Get(value, path)
		s.addPasswords(cmp.Or(secret.KeyAt(value, path), key), child, shape.At(schema, path))
	}
}

func (s *Set) addClass(class *model.Class) {
	if !slices.Contains(s.classes, class) {
		s.classes = append(s.classes, class)
		for _, variable := range class.Variables {
			s.addDefaults(variable.Name, variable.Schema)
		}
	}
}

func (s *Set) addDefaults(key string, schema *shape.Schema) {
	if schema == nil {
		return
	}
	s.addPasswords(key, schema.Default.Object, schema)
	s.addNamed(secret.ByAuthor, map[string]any{key: schema.Default.Object})
	for name, property := range schema.Properties {
		s.addDefaults(name, &property)
	}
	s.addDefaults(key, shape.At(schema, manifest.Path{shape.Element}))
}

func (s *Set) addVariable(name string, value any) {
	s.addNamed(secret.ByAuthor, map[string]any{name: value})
	for _, class := range s.classes {
		if variable := class.Variable(name); variable != nil {
			s.addPasswords(name, value, variable.Schema)
		}
	}
}

// Of returns the credentials of the objects that a file has a part in.
func Of(a *analysis.Analysis, file *workspace.File) *Set {
	s := &Set{}
	for _, object := range a.AppliedFrom(file) {
		s.Add(a, object)
	}
	return s
}

// IsDefault reports whether the default in the schema of a field or a variable is or holds a credential.
func IsDefault(name string, schema *shape.Schema) bool {
	s := &Set{}
	s.addDefaults(name, schema)
	return s.IsInText(schema.Default.Object)
}
