package build

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// asWritten traces the objects of a plain file, in which every field stands where the author wrote it.
type asWritten struct{}

func (asWritten) Origin(object *Object, path manifest.Path) Origin {
	found := Origin{File: object.File, Written: object.Object, Path: path, Editable: true}
	if object.Unit.NeverClusterctl {
		if source := helmSource.FindStringSubmatch(object.Document.Span.In(object.Document.File.Text)); source != nil {
			found.Note = "from " + source[1]
		}
	}
	return found
}

func (w asWritten) KeyOrigin(object *Object, path manifest.Path) Origin {
	return w.Origin(object, path)
}

// plainUnit returns the unit of a file that is applied as it is. A template has no objects.
func plainUnit(file *workspace.File, around setting) *Unit {
	if tool := templating(file, around); tool != "" {
		unit := newUnit(file, nil)
		unit.Templating, unit.IsRendered = tool, around.use != notRendered
		switch {
		case around.inTest && !unit.IsRendered:
			unit.Outcome = ledger.Skip(ledger.Template, "it is a "+tool+" template", "exclude its folder if it holds only tests")
		case around.use == notRendered:
			unit.Outcome = ledger.Skip(ledger.Template, "it is a "+tool+" template", "pipe its output to `capi-ls check -`")
		}
		return unit
	}
	var objects []*Object
	for _, written := range file.Content.Ours {
		objects = append(objects, &Object{Object: written, File: file})
	}
	unit := newUnit(file, objects)
	unit.NeverClusterctl = around.otherTool || len(objects) == len(file.Content.Carried) && file.Content.Slips == nil ||
		strings.Contains(file.Text, "# Source: ") && helmSource.MatchString(file.Text)
	return unit
}

// helmSource is the comment that `helm template` puts above each document.
var helmSource = regexp.MustCompile(`(?m)^# Source: (\S+/templates/\S+)`)

// Problems returns the faults in the text of the unit's file. A template has none, since it is not meant to be YAML.
func (u *Unit) Problems() []manifest.Problem {
	if u.Templating != "" {
		return nil
	}
	return u.File.Problems
}

// IsReadable reports whether all of the unit's objects can be seen.
func (u *Unit) IsReadable() bool {
	return u.Templating == "" && u.File.Content.Slips == nil &&
		!slices.ContainsFunc(u.File.Problems, func(p manifest.Problem) bool {
			return p.Kind != manifest.DuplicateKey
		})
}

// Adopt returns a half-typed object of a plain unit's file as an object of the unit, so that its references can be resolved.
func (u *Unit) Adopt(written *manifest.Object) *Object {
	for _, object := range u.Objects {
		if object.Object == written {
			return object
		}
	}
	return &Object{Object: written, Unit: u, File: u.File}
}

// hides reports whether an object of a kind may be in the part of the unit that could not be read.
func (u *Unit) hides(kind string) bool {
	if u.Templating != "" {
		return strings.Contains(u.File.Text, kind)
	}
	isSlipped := func(slip classify.Slip) bool { return slip.Object.Kind == kind }
	return slices.ContainsFunc(u.File.Content.Slips, isSlipped) || slices.ContainsFunc(u.File.Problems, func(problem manifest.Problem) bool {
		broken := problem.Document
		return broken == nil || broken.Value == nil && strings.Contains(broken.Span.In(u.File.Text), kind)
	})
}
