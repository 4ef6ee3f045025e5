package ide

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// renaming is a symbol whose uses are all known.
type renaming struct {
	occurrence
	units *build.Units
	all   []occurrence
}

// PrepareRename returns the span of the name at an offset, or why no rename of it could be complete.
func PrepareRename(units *build.Units, file *workspace.File, offset int) (text.Span, error) {
	r, err := newRenaming(units, file, offset)
	if err != nil {
		return text.Span{}, err
	}
	return r.span, nil
}

// Rename returns the edits, by path, that give the name at an offset a new one. It refuses a rename that would be incomplete.
func Rename(units *build.Units, file *workspace.File, offset int, written string) (map[string][]text.Edit, error) {
	r, err := newRenaming(units, file, offset)
	if err != nil {
		return nil, err
	}
	name := placeholder.Expand(written, placeholder.Values{Set: units.Variables}).Text
	if name != r.name {
		if err := r.checkNewName(name); err != nil {
			return nil, err
		}
	}
	edits := map[string][]text.Edit{}
	for _, o := range r.all {
		if r.role == variableSymbol && strings.HasSuffix(o.file.Text[:o.span.Start], ".") && !identifier.MatchString(written) {
			return nil, fmt.Errorf("the Go template at %s could not read .%s; use letters, digits and underscores", place(o), written)
		}
		edits[o.file.Path] = append(edits[o.file.Path], text.Edit{Span: o.span, Text: written})
	}
	if err := r.checkBuilds(edits, name); err != nil {
		return nil, err
	}
	return edits, nil
}

func newRenaming(units *build.Units, file *workspace.File, offset int) (*renaming, error) {
	at, unit := occurrenceAt(units, file, offset), units.Plain(file)
	switch {
	case unit.Templating != "":
		return nil, fmt.Errorf("names in a %s template cannot be followed", unit.Templating)
	case at == nil && !unit.IsReadable():
		return nil, errors.New("fix this file's syntax first")
	case at == nil:
		return nil, errors.New("only an object, a worker class or a variable that is declared in the workspace can be renamed")
	case at.role == objectSymbol && at.owner.Is("Cluster"):
		return nil, errors.New("a Cluster's name is also in labels, selectors and the names of Secrets, which a rename cannot follow")
	}
	r := &renaming{*at, units, occurrencesOf(units, at.symbol)}
	for _, check := range []func() error{r.checkOccurrences, r.checkUnreadFiles, r.checkPatches, r.checkOtherMentions} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func place(o occurrence) string { return lineOf(o.file, o.span) }

func (r *renaming) written() string { return r.span.In(r.file.Text) }

func (r *renaming) checkOccurrences() error {
	for _, o := range r.all {
		switch {
		case o.ambiguous:
			return fmt.Errorf("the name at %s may also mean something in another %s of the same name", place(o), r.owner.Kind)
		case o.node.Kind == manifest.Alias || o.node.Anchor != "":
			return fmt.Errorf("the name at %s is shared through a YAML anchor", place(o))
		case o.span.In(o.file.Text) != r.written():
			return fmt.Errorf("the name at %s is written differently, as %s", place(o), o.span.In(o.file.Text))
		}
	}
	return nil
}

func (r *renaming) checkUnreadFiles() error {
	for _, file := range r.units.Files() {
		name, unit := filepath.Base(file.Path), r.units.Plain(file)
		// A rename follows what builds apply. It cannot follow a patch that none does, or a kustomization that builds nothing of ours.
		isUnbuilt := slices.ContainsFunc(unit.Objects, func(o *build.Object) bool { return o.Fragment && builtOf(r.units, o) == nil })
		if kustomize.IsKustomization(file.Path) {
			file = file.WithText()
			isUnbuilt = !slices.ContainsFunc(r.units.BuildsWith(file.Path), func(u *build.Unit) bool { return u.Outcome.IsChecked() })
		}
		isForHelm := slices.ContainsFunc(r.units.BuildsWith(file.Path), (*build.Unit).IsRelease)
		if isForHelm {
			file = file.WithText()
		}
		switch {
		case !strings.Contains(file.Text, r.written()):
		case isForHelm && r.isMentionedIn(file.Text):
			return fmt.Errorf("%s mentions %s, but a rename cannot follow a name through a chart", name, r.written())
		case !unit.IsReadable():
			return fmt.Errorf("%s mentions %s, but cannot be read as YAML", name, r.written())
		case isUnbuilt && r.isMentionedIn(file.Text):
			return fmt.Errorf("%s mentions %s, but a rename cannot follow kustomize where it does not build", name, r.written())
		}
	}
	return nil
}

func (r *renaming) isMentionedIn(source string) bool {
	return regexp.MustCompile(`(?m)(^|[^\w-])` + regexp.QuoteMeta(r.written()) + `($|[^\w./-]|\.\w+[ }])`).MatchString(source)
}

// checkPatches looks for patches that may use a variable or a worker class without naming it plainly.
func (r *renaming) checkPatches() error {
	if r.role == objectSymbol {
		return nil
	}
	for _, patch := range model.ReadClass(r.owner.Object).Patches {
		if patch.External && r.role == variableSymbol {
			return fmt.Errorf("the external patch %q may read the variable by its name", patch.Name)
		}
	}
	for _, source := range templatesOf(r.owner) {
		node, at := source.node, lineOf(source.file, source.node.Span)
		template, err := gotemplate.Compile(node.Text)
		switch {
		case err != nil && strings.Contains(node.Text, r.name):
			return fmt.Errorf("the Go template at %s does not parse", at)
		case err == nil && slices.ContainsFunc(template.Reads, r.mayBeHiddenIn):
			return fmt.Errorf("the Go template at %s may use %s in a way that a rename cannot follow", at, r.name)
		}
	}
	return nil
}

func (r *renaming) mayBeHiddenIn(read gotemplate.Read) bool {
	if r.role == variableSymbol {
		return len(read.Path) == 0 || read.Path[0] == shape.Element
	}
	return readsWorkerClass(read) && read.Compared == nil && read.Use != gotemplate.Printed
}

var plainName = regexp.MustCompile(`^\w[\w-]*$`)

func (r *renaming) checkNewName(name string) error {
	renamed := r.symbol
	renamed.name = name
	value, _ := manifest.ParseValue(name)
	switch _, isString := value.(string); {
	case r.role == objectSymbol && len(validation.IsDNS1123Subdomain(name)) > 0:
		return errors.New("an object's name takes lower-case letters, digits, hyphens and dots")
	case r.role != objectSymbol && (!plainName.MatchString(name) || name == model.Builtin):
		return fmt.Errorf("the name takes letters, digits, hyphens and underscores, and cannot be %s", model.Builtin)
	case !isString:
		return fmt.Errorf("YAML would not read %s as a string", name)
	case r.role != objectSymbol && renamed.declaration() != nil, r.role == objectSymbol && r.collidesWith(name):
		return fmt.Errorf("the name %s is taken", placeholder.Restore(name))
	case r.role != workerSymbol:
		return nil
	}
	for _, path := range manifest.Expand(r.owner.Value, workerUsePattern(r.owner, r.part)) {
		pattern := manifest.String(r.owner.Value, path)
		if pattern != r.name && model.MatchesWorker(pattern, r.name) != model.MatchesWorker(pattern, name) {
			return fmt.Errorf("the selector %q would match other worker classes than it does now", pattern)
		}
	}
	return nil
}

func (r *renaming) collidesWith(name string) bool {
	if isSecret(r.owner.Object) {
		link := provider.Link{Namespace: r.owner.Namespace}
		return secretsFor(r.units, r.owner, link, func(other string) bool { return other == name }) != nil
	}
	target := build.Referent{Group: r.owner.Group(), Kind: r.owner.Kind, Name: name, Namespace: r.owner.Namespace}
	return slices.ContainsFunc(r.all, func(o occurrence) bool {
		from := r.units.Plain(o.file)
		if o.owner.Unit.IsBuilt() {
			from = o.owner.Unit
		}
		return slices.ContainsFunc(r.units.Resolve(from, target).Candidates, func(other *build.Object) bool {
			return build.Distance(from, other.Unit) <= build.Distance(from, o.owner.Unit)
		})
	})
}
