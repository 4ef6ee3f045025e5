// Package pack holds what providers do that their CRDs do not show: their webhooks' defaults and rules, and the roles of their kinds.
// It reads the format of a rule pack. docs/reference.md describes the format.
//
// It runs no rule, and knows nothing of workspaces.
package pack

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// FormatVersion is the version of the format that this release reads.
const FormatVersion = 1

// Pack is what is known about one provider, or what one team asks of its objects.
type Pack struct {
	Version int    `yaml:"version"`
	Name    string `yaml:"name"`
	// ProvenOn is the release whose real webhooks the pack is tested against.
	ProvenOn string `yaml:"provenOn"`
	// HoldsFor are the releases whose webhooks were compared with those of ProvenOn. Each rule says where it differs.
	HoldsFor Releases `yaml:"holdsFor"`
	// ReadAt is the release whose source the pack was written from, without such a test.
	ReadAt string `yaml:"readAt"`
	// Group is the API group of the kinds that name none.
	Group string `yaml:"group"`
	// EncodesUnchanged marks a provider whose mutating webhooks write Go's zero values even into an object that needs no default.
	EncodesUnchanged bool    `yaml:"encodesUnchanged"`
	Kinds            []*Kind `yaml:"kinds"`
	// Rules and Defaults are lists with names, which others take in with "use".
	Rules    map[string][]*Rule    `yaml:"rules"`
	Defaults map[string][]*Default `yaml:"defaults"`
	// Generates is for a team's pack. A built-in provider has it in provider.yaml, since any kind may name such a Secret.
	Generates []*Generated `yaml:"generates"`

	// Types is nil for a pack that is not proven.
	Types *Types `yaml:"-"`
	// IsBuiltin is false for a team's own pack.
	IsBuiltin bool `yaml:"-"`
	// File is the name of a team's pack, as the configuration writes it.
	File string `yaml:"-"`
}

// Kind is what a pack knows about one kind.
type Kind struct {
	Name  string `yaml:"kind"`
	Group string `yaml:"group"`
	// Roles are the parts that the kind can play besides the one that its name says.
	Roles []string `yaml:"roles"`
	// Mutated marks a kind with a mutating webhook. A kind with Defaults has one.
	Mutated bool `yaml:"mutated"`
	// Editable marks a template that may be changed in place.
	Editable bool `yaml:"editable"`
	// EmptyDiffers marks a kind whose webhook takes an empty list or map in place of none for a change.
	EmptyDiffers bool         `yaml:"emptyDiffers"`
	ManagedPool  *ManagedPool `yaml:"managedPool"`
	// NeedsVersion is a version that the provider takes, for a template that some of its releases refuse without one.
	NeedsVersion string     `yaml:"needsVersion"`
	Evidence     string     `yaml:"evidence"`
	Defaults     []*Default `yaml:"defaults"`
	Rules        []*Rule    `yaml:"rules"`
	Controlled   `yaml:",inline"`

	Pack  *Pack `yaml:"-"`
	Place `yaml:"-"`
}

// ManagedPool marks a pool whose nodes the cloud bootstraps.
type ManagedPool struct {
	// Unless lists the fields with which the pool reads its bootstrap Secret after all.
	Unless Paths `yaml:"unless"`
}

// Scope says where and when a rule or a default applies. What is nested in it applies only there.
type Scope struct {
	// At lists patterns below the enclosing scope. Each value that they match is "self" in turn.
	At       Paths      `yaml:"at"`
	When     Expression `yaml:"when"`
	Versions []string   `yaml:"versions"`
	// Releases are those of the provider that the entry is for. The zero value is all.
	Releases Releases `yaml:"releases"`
	// Use names a list of the pack, which is nested here.
	Use      string `yaml:"use"`
	Evidence string `yaml:"evidence"`

	Place `yaml:"-"`
}

// Place is where a kind, a rule or a default is written.
type Place struct {
	File string
	// Entry is its path in the file.
	Entry manifest.Path
}

// Operation is the kind of request that a rule is for. The zero value is both.
type Operation string

// The operations.
const (
	Create Operation = "create"
	Update Operation = "update"
)

// Rule is one refusal, a list of fields that cannot change, or a group of rules.
type Rule struct {
	Scope `yaml:",inline"`
	Need  `yaml:",inline"`
	Only  Operation `yaml:"only"`
	// Gate is the provider's feature gate that lifts the rule.
	Gate string `yaml:"gate"`
	// Caveat says what else, which cannot be seen in the files, the refusal depends on.
	Caveat string `yaml:"caveat"`
	// Controller marks what no webhook checks, and the provider's controller needs.
	Controller bool    `yaml:"controller"`
	Rules      []*Rule `yaml:"rules"`

	// Refuse is true for a value that is refused. A rule with a Message and no Refuse refuses every value in its scope.
	Refuse Expression `yaml:"refuse"`
	// Field is the field to underline, below the scope.
	Field Path `yaml:"field"`
	OnKey bool `yaml:"onKey"`
	// Message goes on from the field's name: "must be a CIDR range".
	Message Expression `yaml:"message"`
	Fix     *Fix       `yaml:"fix"`

	Immutable Paths `yaml:"immutable"`
	// Except lists what may change all the same. Like Immutable, it starts at the scope.
	Except Paths `yaml:"except"`
	// OnceSet lets an immutable field that was empty get a value.
	OnceSet bool `yaml:"onceSet"`
}

// Fix is a change that mends a refusal.
type Fix struct {
	// The underlined field is changed, unless Field names one below the scope or Sibling one beside it.
	Field   Path     `yaml:"field"`
	Sibling string   `yaml:"sibling"`
	Remove  bool     `yaml:"remove"`
	Value   *Literal `yaml:"value"`
	// Nearest lists the valid strings, of which the one that is spelled most alike is offered.
	Nearest []string `yaml:"nearest"`
}

// Default is one step of a mutating webhook, or a group of steps. Its parts run in the order of these fields.
type Default struct {
	Scope `yaml:",inline"`
	// Set fills in the fields that are empty, and Overwrite any.
	Set       Assignments `yaml:"set"`
	Overwrite Assignments `yaml:"overwrite"`
	// Append adds an item to a list.
	Append   Assignments `yaml:"append"`
	Remove   Paths       `yaml:"remove"`
	Defaults []*Default  `yaml:"defaults"`
}

// Kind returns what the pack knows about a kind, or nil. A nil pack knows none.
func (p *Pack) Kind(group, name string) *Kind {
	if p != nil {
		for _, kind := range p.Kinds {
			if kind.Name == name && kind.Group == group {
				return kind
			}
		}
	}
	return nil
}

// Walk visits each rule of the kind, with the groups that it is nested in. The rule is the last of the chain.
func (k *Kind) Walk(visit func(chain []*Rule)) { Walk(k.Rules, visit) }

// Walk is Kind.Walk for any list of rules.
func Walk(rules []*Rule, visit func(chain []*Rule)) {
	var walk func(chain, rules []*Rule)
	walk = func(chain, rules []*Rule) {
		for _, rule := range rules {
			longer := append(chain[:len(chain):len(chain)], rule)
			visit(longer)
			walk(longer, rule.Rules)
		}
	}
	walk(nil, rules)
}

// HasImmutableFields reports whether some field of the kind cannot be changed.
func (k *Kind) HasImmutableFields() (found bool) {
	k.Walk(func(chain []*Rule) { found = found || chain[len(chain)-1].Immutable != nil })
	return found
}

// KnowsEdits reports whether the pack says which changes to the kind are refused, if any.
func (k *Kind) KnowsEdits() bool { return k.Editable || k.HasImmutableFields() }

// HasDefaultFor reports whether some default of the kind sets a field of a name, under whatever conditions.
func (k *Kind) HasDefaultFor(name string) bool {
	var sets func(*Default) bool
	sets = func(d *Default) bool {
		return slices.ContainsFunc(d.Defaults, sets) ||
			slices.ContainsFunc(d.Set, func(a Assignment) bool { return a.Path.Equal(manifest.Path{name}) })
	}
	return slices.ContainsFunc(k.Defaults, sets)
}

// ReadsBootstrap returns the field of a managed pool for which it needs bootstrap data, or nil.
func (m *ManagedPool) ReadsBootstrap(pool map[string]any) manifest.Path {
	for _, path := range m.Unless {
		if manifest.Has(pool, path) {
			return path
		}
	}
	return nil
}
