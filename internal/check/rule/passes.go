package rule

import (
	"cmp"
	"path/filepath"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// BuildPass is one rule's look at something that a build could not do.
type BuildPass struct {
	*Reporter
	build.Problem
}

// CheckBuild runs the rules that word the problems of builds.
func (s Set) CheckBuild(problem build.Problem) Result {
	run := runner{subject: func() string { return problem.At.File.Path }}
	for _, rule := range s {
		for _, check := range []func(*BuildPass){rule.Build, rule.Applied} {
			if check != nil {
				run.guard(rule, func(r *Reporter) { check(&BuildPass{r, problem}) })
			}
		}
	}
	return run.finish()
}

// RespellPart changes a key that is written inside a JSON pointer.
func RespellPart(at build.Origin, key string) []text.Edit {
	return []text.Edit{{Span: at.KeySpan(), Text: manifest.Path{key}.Pointer()[1:]}}
}

// IgnoreMarker starts a comment that silences rules.
const IgnoreMarker = "capi-ls:ignore"

// Ignore is a comment that silences rules, with what it has silenced.
type Ignore struct {
	File *workspace.File
	// Comment is the whole directive, and List the part that names the rules.
	Comment, List text.Span
	// LaterVersion is the version of the format that the comment names, if this release cannot read it.
	LaterVersion string
	Rules        []string
	Used         map[string]bool
	// LookedForAll is false after a quick check, or one of a broken document, where an unused ignore may still be needed.
	LookedForAll bool
}

// IgnorePass is one rule's look at an ignore comment.
type IgnorePass struct {
	*Reporter
	Ignore
	Known Set
}

// WorkspacePass is one rule's look at a whole workspace, or at its configuration.
type WorkspacePass struct {
	*Reporter
	*analysis.Analysis
	// Reported and Checked are the files and the objects that are being checked.
	Reported []*workspace.File
	Checked  []*build.Object
}

// CheckWorkspace runs the rules that look at all objects together.
func (s Set) CheckWorkspace(a *analysis.Analysis, files []*workspace.File, checked []*build.Object) Result {
	return s.checkWhole(WorkspacePass{nil, a, files, checked}, func(rule *Rule) func(*WorkspacePass) { return rule.Workspace })
}

// CheckSettings runs the rules that look at the configuration.
func (s Set) CheckSettings(a *analysis.Analysis, checked []*build.Object) Result {
	return s.checkWhole(WorkspacePass{nil, a, nil, checked}, func(rule *Rule) func(*WorkspacePass) { return rule.Settings })
}

func (s Set) checkWhole(p WorkspacePass, functionOf func(*Rule) func(*WorkspacePass)) Result {
	run := runner{subject: func() string { return cmp.Or(p.Config.Path, "the workspace") }}
	for _, rule := range s {
		if look := functionOf(rule); look != nil {
			run.guard(rule, func(r *Reporter) {
				p.Reporter = r
				look(&p)
			})
		}
	}
	return run.finish()
}

// TextPass is one rule's look at the text of a file.
type TextPass struct {
	*Reporter
	memo
	Unit *build.Unit
	File *workspace.File
}

// HoldsSecret reports whether a document, which may be nil, is or may be a Secret.
func HoldsSecret(document *manifest.Document) bool { return document != nil && document.HoldsSecret() }

// Update is an object and the one that it replaces.
type Update struct {
	Object, Old *build.Object
	// Now and Base are the analyses that each belongs to.
	Now, Base *analysis.Analysis
	// IsReported says whether a Cluster is among those checked. One that is reports for itself what a change to its class breaks.
	IsReported func(*build.Object) bool
}

// UpdatePass is one rule's look at an update.
type UpdatePass struct {
	*Reporter
	Update
	memo
}

// IsChange reports whether the two objects differ.
func (u Update) IsChange() bool { return u.Object.Digest() != u.Old.Digest() }

// MostClustersNamed bounds the Clusters in a message and among its related places.
const MostClustersNamed = 5

// Respell puts other text in place of the key or the string that the problem is at.
func (p *BuildPass) Respell(meant string) Edit {
	return Edit{Make: func() finding.Change {
		at, change := p.At, finding.Change{File: p.At.File}
		switch {
		case !at.Editable || !at.Locate().Found:
		case at.Part != nil:
			change.Edits = RespellPart(at, meant)
		case p.OnKey:
			change.Edits = yamledit.Rename(at.Written, at.Path, meant)
		default:
			change.Edits = yamledit.Replace(at.Written, at.Path, meant)
		}
		return change
	}}
}

// Move puts the key that the problem is at on the level that it belongs to.
func (p *BuildPass) Move() Edit {
	return Edit{Make: func() finding.Change {
		at, change := p.At, finding.Change{File: p.At.File}
		if kept := len(at.Path) - p.MoveBy.Up; at.Editable && kept >= 0 && at.Locate().Found {
			change.Edits = yamledit.Move(at.Written, at.Path, at.Path[:kept].Child(p.MoveBy.Down...))
		}
		return change
	}}
}

// EditConfig changes the configuration, or makes the one that would serve a file.
func (p *WorkspacePass) EditConfig(served *workspace.File, change func(config *workspace.File) (string, error)) Edit {
	return Edit{Make: func() finding.Change {
		file, isNew := p.ConfigFile(served.Path)
		after, err := change(file)
		if err != nil || !filepath.IsAbs(file.Path) {
			return finding.Change{}
		}
		return finding.Change{File: file, Edits: text.Diff(file.Text, after), Creates: isNew}
	}}
}
