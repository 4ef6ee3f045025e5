package gitops

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/envsubst/parse"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// KeyValues is a ConfigMap, a Secret or a Kustomization's own variables. Of a Secret it holds only the keys.
type KeyValues struct {
	Reference
	Namespace string
	// File is set where the object is read as it is written.
	File *workspace.File
	// Inputs are the files that a build has made the object from.
	Inputs []*workspace.File
	values map[string]string
	at     origin.Finder
	digest digest.Sum
	// parsed keeps the results of Values, each a func() *helm.Values.
	parsed sync.Map
}

// Fingerprint differs between two objects whose data does. The object may be nil.
func (k *KeyValues) Fingerprint() string {
	if k == nil {
		return ""
	}
	return string(k.digest[:])
}

// ReadKeyValues returns the variables of a ConfigMap or a Secret, and nil for any other object.
func ReadKeyValues(object *manifest.Object, at origin.Finder) *KeyValues {
	if object.APIVersion != "v1" || object.Kind != "ConfigMap" && object.Kind != "Secret" {
		return nil
	}
	k := &KeyValues{Reference: Reference{object.Kind, object.Name}, Namespace: object.Namespace, at: at.Under("data")}
	k.values, k.digest = map[string]string{}, digest.Of(manifest.JSON(object.Value["data"]), manifest.JSON(object.Value["stringData"]))
	for _, field := range []string{"data", "stringData"} {
		for name, value := range manifest.Map(object.Value, manifest.Path{field}) {
			// SOPS leaves the keys readable.
			if k.values[name] = fmt.Sprint(value); object.Kind == "Secret" || strings.HasPrefix(k.values[name], "ENC[") {
				k.values[name] = placeholder.StandIn("${" + name + "}")
			}
		}
	}
	return k
}

// KeyValuesIn returns the ConfigMaps and the Secrets of a file, as they are written.
func KeyValuesIn(file *workspace.File) []*KeyValues {
	if !file.Mentions(workspace.KeyValues) {
		return nil
	}
	return workspace.Derive(file, func(file *workspace.File) (found []*KeyValues) {
		eachObject(file, func(object *manifest.Object, at origin.Finder) {
			if k := ReadKeyValues(object, at); k != nil {
				k.File, found = file, append(found, k)
			}
		})
		return found
	})
}

// Variables are what Flux substitutes into the objects of one build.
type Variables struct {
	// sources are in order of precedence, the winner first.
	sources []*KeyValues
	// isOpen means that there may be more variables, so one that is not among these is unknown. Otherwise Flux makes it empty.
	isOpen bool
}

// Variables gathers the variables. find returns the object that a reference names, or nil, and whether it is surely that one.
func (p *PostBuild) Variables(find func(Reference) (found *KeyValues, certain bool)) *Variables {
	v := &Variables{sources: []*KeyValues{p.inline}, isOpen: p.isOpen}
	for _, reference := range slices.Backward(p.From) {
		found, certain := find(reference)
		if v.isOpen = v.isOpen || found == nil || !certain; found != nil {
			v.sources = append(v.sources, found)
		}
	}
	return v
}

// Equal reports whether two sets of variables, either of which may be nil, come from the same objects.
func (v *Variables) Equal(other *Variables) bool {
	return v == other || v != nil && other != nil && v.isOpen == other.isOpen && slices.Equal(v.sources, other.sources)
}

func (v *Variables) lookup(name string) (value string, source *KeyValues) {
	for _, source := range v.sources {
		if value, found := source.values[name]; found {
			if strings.Contains(value, "${") {
				value = unknownIn(value)
			}
			return strings.ReplaceAll(value, "\n", ""), source
		}
	}
	return "", nil
}

const substituteKey = "kustomize.toolkit.fluxcd.io/substitute"

// AppliesTo reports whether Flux substitutes in an object. It does not if it has no variable, or if the object opts out.
func (v *Variables) AppliesTo(object map[string]any) bool {
	optsOut := func(field string) bool {
		return manifest.String(object, manifest.Path{"metadata", field, substituteKey}) == "disabled"
	}
	hasAny := slices.ContainsFunc(v.sources, func(source *KeyValues) bool { return len(source.values) > 0 })
	return (v.isOpen || hasAny) && !optsOut("labels") && !optsOut("annotations")
}

// simpleExpression matches an escape too, so that what follows it is passed over.
var simpleExpression = regexp.MustCompile(`\$\$|\$\{([A-Za-z_]\w*)[^${}\n]*\}`)

// Substitute expands a text with Flux's own library. A variable whose value is not known becomes a stand-in.
func (v *Variables) Substitute(source string) (result string, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the library panics on some substrings
			err = fmt.Errorf("bad substitution")
		}
	}()
	valueOf := func(name string) (string, bool) {
		value, source := v.lookup(name)
		if source == nil && v.isOpen {
			value = placeholder.StandIn("${" + name + "}")
		}
		return value, true
	}
	// An expression that cuts or changes a stand-in would leave text that looks known, so it becomes a stand-in as a whole.
	source = simpleExpression.ReplaceAllStringFunc(source, func(expression string) string {
		name := simpleExpression.FindStringSubmatch(expression)[1]
		value, _ := valueOf(name)
		if name == "" || !placeholder.IsUnknown(value) || strings.ContainsAny(expression[2+len(name):][:1], "}=") ||
			strings.HasPrefix(expression[2+len(name):], ":=") || strings.HasPrefix(expression[2+len(name):], ":-") {
			return expression
		}
		return placeholder.StandIn(expression)
	})
	return envsubst.Eval(source, valueOf)
}

// Use is a variable in a string.
type Use struct {
	Name string
	// IsUnset marks one that has no value and no default, which Flux makes empty.
	IsUnset bool
	// At is where its value is written. It is nil for one that has none, or whose value is not known.
	At origin.Finder
}

// UsesIn returns the variables in a string.
func (v *Variables) UsesIn(written string) (uses []Use) {
	if !strings.Contains(written, "${") {
		return nil
	}
	tree, err := parse.Parse(written)
	if err != nil {
		return nil
	}
	var visit func(parse.Node)
	visit = func(node parse.Node) {
		switch node := node.(type) {
		case *parse.ListNode:
			for _, child := range node.Nodes {
				visit(child)
			}
		case *parse.FuncNode:
			value, source := v.lookup(node.Param)
			hasDefault := strings.ContainsAny(node.Name, "=-+?")
			use := Use{Name: node.Param, IsUnset: source == nil && !v.isOpen && !hasDefault}
			if source != nil && !placeholder.IsUnknown(value) && (value != "" || !hasDefault) {
				use.At = source.at.Under(node.Param).Whole()
			}
			uses = append(uses, use)
		}
	}
	visit(tree.Root)
	return uses
}

// Files returns those of the objects that are read as they are written.
func (v *Variables) Files() (files []*workspace.File) {
	for _, source := range v.sources {
		if source.File != nil {
			files = append(files, source.File)
		}
	}
	return files
}

// Names returns the names of the variables that have a value.
func (v *Variables) Names() (names []string) {
	for _, source := range v.sources {
		names = append(names, manifest.Keys(source.values)...)
	}
	return names
}
