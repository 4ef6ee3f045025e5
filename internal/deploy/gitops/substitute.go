package gitops

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/envsubst/parse"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// PostBuild is what a Flux Kustomization says about substitution.
type PostBuild struct {
	// From are the objects that hold variables. A later one wins, and the inline ones win over all.
	From []Reference
	// IsOpen marks an object with placeholders of its own, which shows that something that we do not see substitutes or patches it.
	IsOpen bool
	// Always marks one that substitutes even with no variable, and so fills in defaults.
	Always bool

	inline *KeyValues
}

// NewPostBuild returns one with some inline variables.
func NewPostBuild(inline map[string]any, at origin.Finder) *PostBuild {
	p := &PostBuild{inline: &KeyValues{values: map[string]string{}, at: at}}
	for name, value := range inline {
		if value != nil {
			p.inline.values[name] = fmt.Sprint(value)
		}
	}
	return p
}

// Variables are what Flux substitutes into the objects of one build.
type Variables struct {
	// sources are in order of precedence, the winner first.
	sources []*KeyValues
	// isOpen means that there may be more variables, so one that is not among these is unknown. Otherwise Flux makes it empty.
	isOpen bool
	always bool
	// IsStrict marks a Flux in which a variable with no value and no default fails the whole Kustomization.
	IsStrict bool
	// absent are the objects that were not found.
	absent []Reference
}

// Variables gathers the variables. find returns the object that a reference names, or nil, and whether it is surely that one.
func (p *PostBuild) Variables(find func(Reference) (found *KeyValues, certain bool)) *Variables {
	v := &Variables{sources: []*KeyValues{p.inline}, isOpen: p.IsOpen, always: p.Always}
	for _, reference := range slices.Backward(p.From) {
		found, certain := find(reference)
		if v.isOpen = v.isOpen || found == nil || !certain; found != nil {
			v.sources = append(v.sources, found)
		} else {
			v.absent = append(v.absent, reference)
		}
	}
	return v
}

// Equal reports whether two sets of variables, either of which may be nil, come from the same objects.
func (v *Variables) Equal(other *Variables) bool {
	return v == other || v != nil && other != nil && v.isOpen == other.isOpen && v.IsStrict == other.IsStrict &&
		slices.Equal(v.sources, other.sources)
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
	return (v.isOpen || v.always || hasAny) && !optsOut("labels") && !optsOut("annotations")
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

// Files returns those that the variables come from.
func (v *Variables) Files() (files []*workspace.File) {
	for _, source := range v.sources {
		files = append(files, source.Inputs...)
	}
	return files
}

// Unseen returns the hidden values that go into a text, and the objects that its other variables may come from.
func (v *Variables) Unseen(source string) (unseen []Unseen) {
	for _, match := range variableName.FindAllStringSubmatch(source, -1) {
		switch _, from := v.lookup(match[1]); {
		case match[1] == "":
		case from == nil && v.absent != nil:
			unseen = append(unseen, Unseen{What: "the list of objects that it substitutes from", State: fmt.Sprint(v.absent), IsValue: true})
		case from != nil && from.hidden[match[1]] != (digest.Sum{}):
			what := fmt.Sprintf("the value of %s in %s %q", match[1], from.Kind, placeholder.Restore(from.Name))
			unseen = append(unseen, Unseen{What: what, State: from.Fingerprint(match[1]), IsValue: true})
		}
	}
	return unseen
}

var variableName = regexp.MustCompile(`\$\$|\$\{#?([A-Za-z_]\w*)`)

// Names returns the names of the variables that have a value.
func (v *Variables) Names() (names []string) {
	for _, source := range v.sources {
		names = append(names, manifest.Keys(source.values)...)
	}
	return names
}
