package pack

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// This file has the part of the format that says what controllers need: rules over a Cluster's graph, facts and references.

// Controlled is what a pack knows about the controller of a kind. It holds for the kind's template too, and its paths start at the spec.
type Controlled struct {
	// Needs are rules that no webhook checks. They can read the other objects of the Cluster.
	Needs []*Rule `yaml:"needs"`
	// Facts are expressions that other packs' needs read by name, so that none has to know this kind's fields.
	Facts      map[string]Expression `yaml:"facts"`
	References []*Reference          `yaml:"references"`
	// Bootstrap is where a control plane keeps the bootstrap configuration of its Machines.
	Bootstrap *Embedded `yaml:"bootstrap"`
}

// Embedded is the spec of one kind inside that of another.
type Embedded struct {
	Kind string `yaml:"kind"`
	At   Path   `yaml:"at"`
}

// Need is what only a rule among a kind's needs can have.
type Need struct {
	// Given names a fact, as in "machine.metadataKeys". The need is skipped, at no cost, where no pack states it.
	Given string `yaml:"given"`
	// Referring moves the scope to each mapping that holds a reference to a kind with this ending.
	Referring string `yaml:"referring"`
	// In moves the scope to the spec of another object of the Cluster, or to the metadata of this one.
	In string `yaml:"in"`
	// Matching moves the scope to each match in the strings at or below it.
	Matching *Pattern `yaml:"matching"`
	// Blame is an expression. The finding lands on the last written field that it reads.
	Blame Expression `yaml:"blame"`
}

// Neighbours are the objects of a Cluster's graph that a need can name.
var Neighbours = []string{"cluster", "controlPlane", "infrastructure", "group", "bootstrap", "machine"}

// InMetadata is the one value of Need.In that is no neighbour.
const InMetadata = "metadata"

// Pattern is a regular expression.
type Pattern struct{ *regexp.Regexp }

// UnmarshalYAML reads a string.
func (p *Pattern) UnmarshalYAML(node *yaml.Node) (err error) {
	if p.Regexp, err = regexp.Compile(node.Value); err != nil || node.Value == "" {
		return mistake(node, "a regular expression")
	}
	return nil
}

// Reference is a field that names or selects another object. Its other paths start beside that field.
type Reference struct {
	At Paths `yaml:"at"`
	// NamedAfter is for a Secret that no field names: its name is the object's own, with this ending. It need not exist.
	NamedAfter string `yaml:"namedAfter"`
	// Where limits the row to the places where each of some fields has one of its values. "" stands for none.
	Where map[string][]string `yaml:"where"`
	Kind  string              `yaml:"kind"`
	// Group is that of the kind which refers, unless it is given or the target is a Secret.
	Group string `yaml:"group"`
	// Selector marks a field that holds a label selector.
	Selector bool `yaml:"selector"`
	// The target is in the object's own namespace, unless NamespaceFrom names another, or it may be in any.
	NamespaceFrom Path `yaml:"namespaceFrom"`
	AnyNamespace  bool `yaml:"anyNamespace"`
	// A Secret must have Keys, the keys that the fields of KeysFrom name, Type and Labels. A label's value of "" stands for any.
	Keys     []string          `yaml:"keys"`
	KeysFrom Paths             `yaml:"keysFrom"`
	Type     string            `yaml:"type"`
	Labels   map[string]string `yaml:"labels"`
	Entry    *Entry            `yaml:"entry"`
	// Otherwise says what happens without a fit target: "no server is made".
	Otherwise string `yaml:"otherwise"`
	Evidence  string `yaml:"evidence"`
}

// Entry says that the field From names a member of the mapping Under, in the YAML that a Secret has at the key In.
type Entry struct {
	From  Path   `yaml:"from"`
	In    string `yaml:"in"`
	Under Path   `yaml:"under"`
}

// SecretKind is the one kind that a reference can name without a group.
const SecretKind = "Secret"

// Generated describes the Secrets that a controller makes, each named after an object.
type Generated struct {
	Suffix string   `yaml:"suffix"`
	Group  string   `yaml:"group"`
	Kinds  []string `yaml:"kinds"`
	Keys   []string `yaml:"keys"`
}

// Covers reports whether the entry is about a kind. One named like "*Cluster" is about every kind that ends so, in any group.
func (k *Kind) Covers(group, name string) bool {
	if ending, isPattern := strings.CutPrefix(k.Name, "*"); isPattern {
		return name != ending && strings.HasSuffix(name, ending)
	}
	return k.Name == name && k.Group == group
}

// IsEmpty reports whether nothing is known of the kind's controller.
func (c *Controlled) IsEmpty() bool {
	return c.Needs == nil && c.Facts == nil && c.References == nil && c.Bootstrap == nil
}

func (c *checker) controlled(k *Kind) {
	c.rules(k.Needs, k.Entry.Child("needs"))
	for _, fact := range k.Facts {
		c.syntax(fact)
	}
	c.require(k.Bootstrap == nil || k.Bootstrap.Kind != "", "the bootstrap of %s needs a kind", k.Name)
	c.require(k.IsEmpty() || PartKind(k.Name) == k.Name,
		"put the needs, facts and references of %s under %s; they hold for its template too", k.Name, PartKind(k.Name))
	for _, r := range k.References {
		if !c.require(r != nil && (r.At != nil || r.NamedAfter != "") && r.Kind != "", "each reference of %s needs at and kind", k.Name) {
			continue
		}
		isSecret := r.Kind == SecretKind
		c.require(isSecret || r.Keys == nil && r.KeysFrom == nil && r.Type == "" && r.Labels == nil && r.NamedAfter == "",
			"a reference of %s has keys, a type, labels or namedAfter, which are only for a Secret", k.Name)
		c.require(!isSecret || !r.Selector, "a reference of %s selects Secrets, which can only be named", k.Name)
		if r.Group == "" && !isSecret {
			r.Group = k.Group
		}
	}
}

// partEndings end the kinds whose templates are copied.
var partEndings = []string{"Cluster", "ControlPlane", "Machine", "MachinePool", "Config", "Remediation"}

// PartKind returns the kind that a template is copied to. Any other kind, such as a template of data, stands for itself.
func PartKind(kind string) string {
	made := strings.TrimSuffix(kind, "Template")
	if slices.ContainsFunc(partEndings, func(ending string) bool { return strings.HasSuffix(made, ending) }) {
		return made
	}
	return kind
}
