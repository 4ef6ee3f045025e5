package kustomize

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"
)

// FluxSource is what decides which files Flux gets.
type FluxSource struct {
	// Top is the top of the repository, and Ignore has the patterns in the source's spec.
	Top, Ignore string
	// IsKnown is false if the source was not found, and may have patterns that we do not see.
	IsKnown bool
}

// ignores matches files as source-controller does: by each .sourceignore from the top down, and then by the source's own patterns.
type ignores struct {
	FluxSource
	own []gitignore.Pattern
	// byFolder has the patterns that hold in a folder, before the source's own.
	byFolder map[string][]gitignore.Pattern
}

func namesIn(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }

func newIgnores(source FluxSource) *ignores {
	own := sourceignore.ReadPatterns(strings.NewReader(source.Ignore), namesIn(source.Top))
	return &ignores{source, own, map[string][]gitignore.Pattern{}}
}

func (l *loader) patternsIn(dir string) []gitignore.Pattern {
	patterns, isKnown := l.ignores.byFolder[dir]
	if isKnown || len(dir) < len(l.ignores.Top) || dir == filepath.Dir(dir) {
		return patterns
	}
	patterns = l.patternsIn(filepath.Dir(dir))
	if list := l.findAny(filepath.Join(dir, sourceignore.IgnoreFile)); list != nil {
		l.tree.Lists = append(l.tree.Lists, list)
		patterns = slices.Concat(patterns, sourceignore.ReadPatterns(strings.NewReader(list.WithText().Text), namesIn(dir)))
	}
	l.ignores.byFolder[dir] = patterns
	return patterns
}

// isLeftOut reports whether a file is missing from what Flux gets.
func (l *loader) isLeftOut(path string) bool {
	if l.ignores == nil {
		return false
	}
	patterns := slices.Concat(l.patternsIn(filepath.Dir(path)), l.ignores.own)
	return patterns != nil && sourceignore.NewMatcher(patterns).Match(namesIn(path), false)
}

// leavesOutEntry reports whether Flux lacks a file, or a folder's kustomization, that is here.
func (l *loader) leavesOutEntry(path string) bool {
	return l.ignores != nil && slices.ContainsFunc(append([]string{""}, FileNames...), func(name string) bool {
		return l.findAny(filepath.Join(path, name)) != nil && l.isLeftOut(filepath.Join(path, name))
	})
}

var ignoredByDefault = sync.OnceValue(func() gitignore.Matcher { return sourceignore.NewDefaultMatcher(nil, nil) })
