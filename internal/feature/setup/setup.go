// Package setup works out a workspace's configuration from what its files show, and fetches what a configuration names.
//
// A survey uses no network, only adds to a configuration, and gives a reason for each setting.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/atomicfile"
	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Plan is a configuration as a survey would have it.
type Plan struct {
	Path string
	// Before is the file's present text, and IsNew marks a file that does not exist yet.
	Before, After string
	IsNew         bool
	// Settings are those that After adds, and Notes say what was left out or left alone.
	Settings []Setting
	Notes    []string
	// NeedsFetch marks a workspace that names schemas or charts which are not in the cache.
	NeedsFetch bool
}

// Setting is one addition to a configuration.
type Setting struct {
	Key, Value string
	// Reason is a clause that can follow "since".
	Reason  string
	IsGuess bool
}

func (s Setting) String() string {
	if s.IsGuess {
		return fmt.Sprintf("%s: %s, guessed since %s", s.Key, s.Value, s.Reason)
	}
	return fmt.Sprintf("%s: %s, since %s", s.Key, s.Value, s.Reason)
}

// Explanation returns a line for each setting and each note.
func (p Plan) Explanation() (lines []string) {
	for _, setting := range p.Settings {
		lines = append(lines, setting.String())
	}
	for _, note := range p.Notes {
		lines = append(lines, "Note: "+note)
	}
	return lines
}

// Summary says what saving has done to the file, which goes by some name.
func (p Plan) Summary(name string) string {
	switch {
	case p.IsNew:
		return fmt.Sprintf("Wrote %s, with %s.", name, text.Count(len(p.Settings), "setting"))
	case p.Settings != nil:
		return fmt.Sprintf("Added %s to %s.", text.Count(len(p.Settings), "setting"), name)
	}
	return fmt.Sprintf("There is nothing to add to %s.", name)
}

// write saves the plan, unless the file has changed since it was read.
func (p Plan) write() error {
	if !p.IsNew && p.After == p.Before {
		return nil
	}
	change := atomicfile.Change{Path: p.Path, Before: p.Before, After: p.After, Creates: p.IsNew}
	return atomicfile.RewriteAll(config.BoundaryOf(p.Path).CheckWrite, []atomicfile.Change{change})
}

// Load reads the whole workspace that a folder lies in, or that it would be once it has a configuration.
func Load(dir string, options workspace.Options) (*workspace.Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if !workspace.IsFolder(dir) {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	if path := config.Find(dir); path != "" {
		dir = filepath.Dir(path)
	}
	loaded, err := workspace.Load([]string{dir}, options)
	if err != nil {
		return nil, err
	}
	return loaded[0], nil // any others are nested in it
}

// Init surveys the workspace of a folder, and saves the plan.
func Init(ctx context.Context, dir string, options workspace.Options) (Plan, error) {
	w, err := Load(dir, options)
	if err != nil {
		return Plan{}, err
	}
	return save(ctx, w)
}

func save(ctx context.Context, w *workspace.Workspace) (Plan, error) {
	plan, err := Survey(ctx, w)
	if err == nil {
		err = plan.write()
	}
	if err != nil {
		return Plan{}, err
	}
	return plan, nil
}

// survey is one look at a workspace.
type survey struct {
	Plan
	ctx       context.Context
	workspace *workspace.Workspace
	units     *build.Units
	// written is the configuration as its file has it, without what the command line adds.
	written *config.Config
	stated  statements
	cache   engine.Cache
	failure error
}

// Survey returns the configuration that suits a workspace from Load.
func Survey(ctx context.Context, w *workspace.Workspace) (Plan, error) {
	s := &survey{ctx: ctx, workspace: w, units: build.Of(w.Snapshot)}
	s.Path, s.IsNew = cmp.Or(w.Config.Path, filepath.Join(w.Roots[0], config.FileName)), w.Config.Path == ""
	if !s.IsNew {
		s.Before = w.Config.Source.Text
	}
	s.written = config.Parse(s.Path, s.Before, rules.Summaries())
	if err := errors.Join(append(w.Config.Misnamed, s.written.Err())...); err != nil {
		return Plan{}, err
	}
	s.After = config.WithVersion(s.Before)
	s.readStatements()
	s.addCharts()
	s.addRelease()
	s.addProviders()
	s.addGates()
	s.addSubstitution()
	s.addDeployers()
	s.noteUnreadable()
	s.noteUnfetched()
	if s.failure != nil {
		s.failure = fmt.Errorf("%s was not changed: %w", s.Path, s.failure)
	}
	return s.Plan, errors.Join(s.failure, ctx.Err())
}

func (s *survey) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

// keep takes the result of an edit for a setting.
func (s *survey) keep(setting Setting, edited string, err error) {
	if s.failure = cmp.Or(s.failure, err); err == nil {
		s.After, s.Settings = edited, append(s.Settings, setting)
	}
}

func (s *survey) set(setting Setting, value any) {
	edited, err := config.Set(s.After, manifest.P(setting.Key), value)
	s.keep(setting, edited, err)
}

func (s *survey) append(setting Setting, item manifest.Fields) {
	edited, err := config.Append(s.After, manifest.P(setting.Key), item)
	s.keep(setting, edited, err)
}

// nameOf returns a path as the configuration would write it.
func (s *survey) nameOf(path string) string {
	if relative, err := filepath.Rel(filepath.Dir(s.Path), path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

func (s *survey) lineOf(file *workspace.File, offset int) string {
	return fmt.Sprintf("%s:%d", s.nameOf(file.Path), file.Lines().Position(offset).Line)
}

// under returns the workspace as it would be built with another text of its configuration.
func (s *survey) under(content string) *build.Units {
	settings := s.workspace.Settings
	settings.Config = config.Parse(s.Path, content, rules.Summaries())
	settings.Config.ExcludedPaths, settings.Releases = s.workspace.Config.ExcludedPaths, settings.Config
	var paths []string
	for _, file := range s.workspace.Files() {
		paths = append(paths, file.Path)
	}
	read := func(path string) (string, error) {
		if path == s.Path {
			return content, nil
		}
		return settings.Disk().Read(path)
	}
	return s.units.Next(s.workspace.From(read, settings.Disk(), paths, settings))
}

// errorsIn counts the errors of some files.
func (s *survey) errorsIn(units *build.Units, files []*workspace.File) int {
	report, _ := engine.Check(s.ctx, units, files, engine.Options{Cache: &s.cache}) // Survey returns the cancellation
	return report.Count(finding.Error)
}

func isSyntax(problem manifest.Problem) bool { return problem.Kind == manifest.Syntax }

// noteUnreadable names the files whose statements and kinds may have been missed.
func (s *survey) noteUnreadable() {
	var names []string
	for _, file := range s.workspace.Files() {
		if file.Err != nil || file.Problems != nil && s.units.Plain(file).Templating == "" && slices.ContainsFunc(file.Problems, isSyntax) {
			names = append(names, s.nameOf(file.Path))
		}
	}
	if names != nil {
		s.note("%s could not be read in full; `capi-ls check` says why, and this may find more once that is mended", text.List(names, 3))
	}
}

func (s *survey) noteUnfetched() {
	s.NeedsFetch = slices.ContainsFunc(config.Parse(s.Path, s.After, nil).Providers, func(p config.Provider) bool {
		return !crd.IsStored(p.Digest) && schema.KindsBuiltIn(p) == 0
	})
	missing := 0
	for _, reference := range ChartsOf(s.units) {
		if chartcache.Lookup(reference) == "" {
			missing++
		}
	}
	if missing > 0 {
		s.NeedsFetch = true
		s.note("%s from a repository must be fetched to be read, and may use more providers", text.Count(missing, "chart"))
	}
}
