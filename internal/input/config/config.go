// Package config reads .capi-ls.yaml, for the server and the command line alike.
//
// It knows the file's format, and nothing of what the settings do.
package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// FileName is the name of the configuration file. Its folder is the workspace.
const FileName = ".capi-ls.yaml"

// IsPath reports whether a path names a configuration file.
func IsPath(path string) bool { return filepath.Base(path) == FileName }

// FormatVersion is the version of the file's format that this release writes.
const FormatVersion = 1

// Config is a configuration. The zero value is the one used without a file.
type Config struct {
	Version       int               `json:"version"`
	CRDs          []string          `json:"crds"`
	Providers     []Provider        `json:"providers"`
	VariableFiles []string          `json:"variableFiles"`
	Packs         []string          `json:"packs"`
	Exclude       []string          `json:"exclude"`
	Rules         map[string]string `json:"rules"`
	Overrides     []Override        `json:"overrides"`
	FeatureGates  map[string]bool   `json:"featureGates"`
	AcceptGaps    []AcceptedGap     `json:"acceptGaps"`
	// Kustomizations are glob patterns of the folders to build. With none, the roots are discovered.
	Kustomizations []string `json:"kustomizations"`
	Charts         []Chart  `json:"charts"`
	// Substitution is the tool that fills in placeholders, or "" for Clusterctl.
	Substitution string `json:"substitution"`
	// Flux and ArgoCD are the releases of those tools, or "" for what the repository shows.
	Flux   string `json:"flux"`
	ArgoCD string `json:"argoCD"`

	// ClusterAPI is the management cluster's release as the file or the command line gives it, or "".
	ClusterAPI string `json:"-"`
	// Variables holds the file's own variables over those of its variable files.
	Variables map[string]string `json:"-"`
	// OwnPacks are the files of Packs, and OwnPacksDigest names their content.
	OwnPacks       []*pack.Pack `json:"-"`
	OwnPacksDigest digest.Sum   `json:"-"`
	// ExcludedPaths are the absolute paths that the command line leaves out, besides Exclude.
	ExcludedPaths []string `json:"-"`
	// Path is where the file is, or "" without one.
	Path   string         `json:"-"`
	Source *manifest.File `json:"-"`
	// Problems are the file's mistakes. The settings around them still apply.
	Problems []Problem `json:"-"`
	// Misnamed has an error for each file of the workspace that was meant as a configuration, and has another name.
	Misnamed []error `json:"-"`
	// Outside are the settings that name a file outside the repository, which is not read.
	Outside []Problem `json:"-"`

	boundary boundary.Boundary
}

// The tools that substitute placeholders.
const (
	Clusterctl = "clusterctl"
	Flux       = "flux"
	Envsubst   = "envsubst"
)

// Provider pins a set of CRDs that `capi-ls schemas add` fetched.
type Provider struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Source  string `json:"source"`
	Digest  string `json:"digest"`
}

// Override sets severities for some paths.
type Override struct {
	Paths []string          `json:"paths"`
	Rules map[string]string `json:"rules"`
}

// AcceptedGap is something that a team knows not to be checked in some paths.
type AcceptedGap struct {
	Reason ledger.Reason `json:"reason"`
	Paths  []string      `json:"paths"`
}

// Accepts reports whether a gap in a file is one of AcceptGaps.
func (c *Config) Accepts(reason ledger.Reason, path string) bool {
	return slices.ContainsFunc(c.AcceptGaps, func(gap AcceptedGap) bool { return gap.Reason == reason && c.matches(gap.Paths, path) })
}

// Problem is a mistake in the file.
type Problem struct {
	Span    text.Span
	Message string
}

// Find returns the configuration file in dir or the nearest folder above it, or "".
func Find(dir string) string {
	for {
		if path := filepath.Join(dir, FileName); isFile(path) {
			return path
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// Resolve returns a path from the file as an absolute one.
func (c *Config) Resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.Path), path)
}

// Excludes reports whether a file or folder is left out of the workspace.
func (c *Config) Excludes(path string) bool {
	holds := func(excluded string) bool {
		return path == excluded || strings.HasPrefix(path, excluded+string(filepath.Separator))
	}
	return c.matches(c.Exclude, path) || slices.ContainsFunc(c.ExcludedPaths, holds)
}

// Builds reports whether a folder is one of the configured kustomizations. A pattern does not cover the folders inside its own.
func (c *Config) Builds(dir string) bool {
	relative, err := filepath.Rel(filepath.Dir(c.Path), dir)
	return err == nil && slices.ContainsFunc(c.Kustomizations, func(pattern string) bool {
		return doublestar.MatchUnvalidated(filepath.ToSlash(filepath.Clean(pattern)), filepath.ToSlash(relative))
	})
}

// Severities returns the severities set for a file, by rule. A later override beats an earlier one.
func (c *Config) Severities(path string) map[string]string {
	severities := map[string]string{}
	maps.Copy(severities, c.Rules)
	for _, override := range c.Overrides {
		if c.matches(override.Paths, path) {
			maps.Copy(severities, override.Rules)
		}
	}
	return severities
}

// matches lets a pattern for a folder cover all that is in it.
func (c *Config) matches(patterns []string, path string) bool {
	if len(patterns) == 0 {
		return false
	}
	relative, err := filepath.Rel(filepath.Dir(c.Path), path)
	if err != nil {
		return false
	}
	relative = filepath.ToSlash(relative)
	for _, pattern := range patterns {
		pattern = filepath.ToSlash(filepath.Clean(pattern))
		if doublestar.MatchUnvalidated(pattern, relative) || doublestar.MatchUnvalidated(pattern+"/**", relative) {
			return true
		}
	}
	return false
}

// Reportf records a problem with the setting at path.
func (c *Config) Reportf(path manifest.Path, format string, args ...any) {
	c.Problems = append(c.Problems, Problem{c.Source.Documents[0].Locate(path).ValueSpan(), fmt.Sprintf(format, args...)})
}

// Err returns the problems and the misnamed files as one error, a line each, or nil.
func (c *Config) Err() error {
	errs := slices.Clone(c.Misnamed)
	for _, problem := range c.Problems {
		at := c.Source.Lines().Position(problem.Span.Start)
		errs = append(errs, fmt.Errorf("%s:%d:%d: %s", c.Path, at.Line, at.Column, problem.Message))
	}
	return errors.Join(errs...)
}
