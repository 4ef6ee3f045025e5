package pack

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/parser"
	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// The limits of one pack. Named lists that use each other can multiply its entries far beyond its size.
const (
	mostBytes   = 1 << 20
	mostEntries = 20_000
)

// Parse reads a pack that is one file. Its error names the file and the cause.
func Parse(file, content string) (*Pack, error) {
	if len(content) > mostBytes {
		return nil, fmt.Errorf("%s: a pack can have %d MiB at most; split it", file, mostBytes>>20)
	}
	p, err := parseFile(file, content, true)
	if err != nil {
		return nil, err
	}
	if p.ProvenOn != "" {
		return nil, fmt.Errorf("%s: only a built-in pack can have provenOn; readAt names the release that a pack was written from", file)
	}
	p.File = file
	return p, p.link(file)
}

var goTypeInError = regexp.MustCompile(`field (\S+) not found in type \S+| into \S+`)

// parseFile parses the conditions too if checksSyntax is set. The built-in packs leave that to the tests, and load faster.
func parseFile(file, content string, checksSyntax bool) (*Pack, error) {
	p := &Pack{}
	decoder := yaml.NewDecoder(strings.NewReader(content))
	decoder.KnownFields(true)
	err := decoder.Decode(p)
	if p.Version != FormatVersion && (p.Version != 0 || err == nil || errors.Is(err, io.EOF)) {
		return nil, fmt.Errorf("%s: a pack must have `version: %d`, which is the format that this capi-ls reads", file, FormatVersion)
	}
	if wrong := (*yaml.TypeError)(nil); errors.As(err, &wrong) {
		return nil, fmt.Errorf("%s: %s", file, goTypeInError.ReplaceAllStringFunc(wrong.Errors[0], withoutGoType))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %s", file, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	c := checker{file: file, checksSyntax: checksSyntax}
	for i, kind := range p.Kinds {
		c.kind(p, kind, manifest.Path{"kinds"}.Index(i))
	}
	for _, made := range p.Generates {
		if c.require(made != nil && made.Suffix != "" && made.Kinds != nil, "each item of generates needs a suffix and kinds") {
			made.Group = cmp.Or(made.Group, p.Group)
		}
	}
	for _, name := range manifest.Keys(p.Rules) {
		c.rules(p.Rules[name], manifest.Path{"rules", name})
	}
	for _, name := range manifest.Keys(p.Defaults) {
		c.defaults(p.Defaults[name], manifest.Path{"defaults", name})
	}
	return p, c.err
}

func withoutGoType(words string) string {
	if name := goTypeInError.FindStringSubmatch(words)[1]; name != "" {
		return fmt.Sprintf("a pack has no key %q here", name)
	}
	return " here"
}

// checker finds the first mistake in one file that its YAML types do not show, and tells each entry its place.
type checker struct {
	file         string
	checksSyntax bool
	err          error
}

func (c *checker) require(holds bool, format string, args ...any) bool {
	if !holds && c.err == nil {
		c.err = fmt.Errorf("%s: %s", c.file, fmt.Sprintf(format, args...))
	}
	return holds
}

var celParser = sync.OnceValue(func() *parser.Parser {
	p, err := parser.NewParser()
	if err != nil {
		panic(err) // only an option can be wrong, and there is none
	}
	return p
})

func (c *checker) syntax(conditions ...Expression) {
	for _, condition := range conditions {
		if condition.Text == "" || !c.checksSyntax {
			continue
		}
		if _, problems := celParser().Parse(common.NewTextSource(condition.Text)); len(problems.GetErrors()) > 0 {
			cause, _, _ := strings.Cut(problems.GetErrors()[0].Message, " expecting {") // the parser goes on to list every token
			c.require(false, "line %d: %s", condition.Line, cause)
		}
	}
}

// roles are the parts that a kind can play in Cluster API's contracts.
var roles = []string{
	"infrastructure cluster", "control plane", "infrastructure machine", "infrastructure machine pool", "bootstrap config", "remediation",
}

func (c *checker) kind(p *Pack, k *Kind, at manifest.Path) {
	if !c.require(k != nil && k.Name != "", "each item of kinds needs a kind") {
		return
	}
	k.Group, k.Mutated = cmp.Or(k.Group, p.Group), k.Mutated || k.Defaults != nil
	c.require(k.Group != "", "%s needs a group, of its own or at the top of the pack", k.Name)
	for _, role := range k.Roles {
		c.require(slices.Contains(roles, role), "%s has the role %q, which is none of: %s", k.Name, role, strings.Join(roles, ", "))
	}
	k.Place = Place{c.file, at}
	c.rules(k.Rules, at.Child("rules"))
	c.defaults(k.Defaults, at.Child("defaults"))
	c.controlled(k)
}

func (c *checker) rules(rules []*Rule, list manifest.Path) {
	for i, r := range rules {
		if !c.require(r != nil, "a list of rules has an empty item") {
			continue
		}
		r.Place = Place{c.file, list.Index(i)}
		c.syntax(r.When, r.Refuse, r.Blame)
		of, fact, _ := strings.Cut(r.Given, ".")
		c.require(r.Given == "" || fact != "" && (of == "object" || slices.Contains(Neighbours, of)),
			"given must name a fact, such as machine.metadataKeys, not %q", r.Given)
		c.require(r.In == "" || r.In == InMetadata || slices.Contains(Neighbours, r.In),
			"in must be one of %s and %s, not %q", strings.Join(Neighbours, ", "), InMetadata, r.In)
		c.require(r.Only == "" || r.Only == Create || r.Only == Update, "only must be create or update, not %q", r.Only)
		c.require(r.Refuse.Text == "" || r.Message.Text != "", "line %d: the rule needs a message", r.Refuse.Line)
		c.require(r.Message.Text != "" || r.Immutable != nil || r.Rules != nil || r.Use != "",
			"the rule at %v does nothing: it needs a message, immutable, rules or use", r.At)
		c.rules(r.Rules, r.Entry.Child("rules"))
	}
}

func (c *checker) defaults(defaults []*Default, list manifest.Path) {
	for i, d := range defaults {
		if c.require(d != nil, "a list of defaults has an empty item") {
			d.Place = Place{c.file, list.Index(i)}
			c.syntax(d.When)
			c.defaults(d.Defaults, d.Entry.Child("defaults"))
		}
	}
}

// add takes in the kinds and the named lists of another of the pack's files.
func (p *Pack) add(other *Pack) {
	p.Kinds = append(p.Kinds, other.Kinds...)
	maps.Copy(p.Rules, other.Rules)
	maps.Copy(p.Defaults, other.Defaults)
}

// link nests each named list where it is used.
func (p *Pack) link(file string) error {
	rules := linker[*Rule]{named: p.Rules, parts: func(r *Rule) (*Scope, *[]*Rule) { return &r.Scope, &r.Rules }}
	defaults := linker[*Default]{named: p.Defaults, parts: func(d *Default) (*Scope, *[]*Default) { return &d.Scope, &d.Defaults }}
	for _, kind := range p.Kinds {
		kind.Pack = p
		err := errors.Join(rules.link(kind.Rules, nil), rules.link(kind.Needs, nil), defaults.link(kind.Defaults, nil))
		if err == nil {
			err = kind.misplacedKey()
		}
		if err != nil {
			return fmt.Errorf("%s: in %s, %w", file, kind.Name, err)
		}
	}
	return nil
}

// misplacedKey finds a key of needs among the rules, or the reverse, where it would do nothing.
func (k *Kind) misplacedKey() (err error) {
	Walk(k.Rules, func(chain []*Rule) {
		if chain[len(chain)-1].Need != (Need{}) {
			err = errors.New("given, referring, in, matching and blame work only under needs")
		}
	})
	Walk(k.Needs, func(chain []*Rule) {
		if r := chain[len(chain)-1]; r.Immutable != nil || r.Only != "" || r.Gate != "" {
			err = errors.New("immutable, only and gate do not work under needs")
		}
	})
	return err
}

type linker[T any] struct {
	named map[string][]T
	parts func(T) (scope *Scope, nested *[]T)
	// entries counts those that have been linked, each as often as its list is used.
	entries int
}

// link is given the names of the lists that the items lie in.
func (l *linker[T]) link(items []T, within []string) error {
	for _, item := range items {
		if l.entries++; l.entries > mostEntries {
			return fmt.Errorf("the pack has more than %d entries, with each named list counted wherever it is used", mostEntries)
		}
		scope, nested := l.parts(item)
		if err := l.link(*nested, within); err != nil {
			return err
		}
		if scope.Use == "" {
			continue
		}
		used, exists := l.named[scope.Use]
		if !exists {
			return fmt.Errorf("use names %q, and the pack has no list of that name", scope.Use)
		}
		if slices.Contains(within, scope.Use) {
			return fmt.Errorf("the list %q uses itself", scope.Use)
		}
		if err := l.link(used, append(within, scope.Use)); err != nil {
			return err
		}
		*nested, scope.Use = slices.Concat(used, *nested), ""
	}
	return nil
}
