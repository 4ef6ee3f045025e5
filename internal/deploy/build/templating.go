package build

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var (
	helmAction = regexp.MustCompile(`\{\{-?[^}]*(\.Values\b|\.Release\.|\.Chart\.|\.Capabilities\.|\binclude ")`)
	jinjaLine  = regexp.MustCompile(`^\s*\{%`)
	yttLine    = regexp.MustCompile(`^\s*#@ (load|if|for|def)\b|^\s*(- |[\w./-]+: )+#@ `)
	// unquotedAction is a template's action where YAML expects a key or a value to start, and actionAlone one that starts a line.
	unquotedAction = regexp.MustCompile(`^\s*(- )*([\w./-]+: +)?\{\{`)
	actionAlone    = regexp.MustCompile(`^\s*\{\{`)
	blockHeader    = regexp.MustCompile(`^(\s*(?:- )*)([^#\s][^#]*: +|)[|>][-+\d]{0,2}\s*(#.*)?$`)
)

// templating names the tool that must render a file, or returns "". A template's marks inside a string do not count, since
// ClusterClasses, cloud-init and ConfigMaps hold such text for others to render.
func templating(file *workspace.File, around setting) string {
	if !file.IsParsed() {
		return ""
	}
	isBroken := slices.ContainsFunc(file.Problems, func(p manifest.Problem) bool { return p.Kind == manifest.Syntax })
	namesItself := func(o *manifest.Object) bool { return helmAction.MatchString(o.Name + o.Namespace) }
	hasLine := func(mark *regexp.Regexp) bool { return hasLineOutsideBlocks(file.Text, mark) }
	switch {
	case around.use != notRendered, strings.Contains(file.Text, "{{") && around.inChart:
		return "Helm"
	case around.inTest:
		return "Chainsaw"
	case strings.Contains(file.Text, "{{") && slices.ContainsFunc(file.Objects, namesItself):
		return "Helm"
	case isBroken && hasLine(unquotedAction) && (hasLine(helmAction) || hasLine(actionAlone) && helmAction.MatchString(file.Text)):
		return "Helm"
	case isBroken && hasLine(jinjaLine):
		return "Jinja"
	case strings.Contains(file.Text, "#@ ") && hasLine(yttLine):
		return "ytt"
	}
	return ""
}

// hasLineOutsideBlocks reports whether a line that is not part of a block scalar matches. It goes by indentation alone, since the
// text may not parse.
func hasLineOutsideBlocks(source string, mark *regexp.Regexp) bool {
	const noBlock = -1
	keyColumn := noBlock
	for line := range strings.Lines(strings.TrimPrefix(source, text.BOM)) {
		line = strings.TrimRight(line, " \t\r\n")
		if indent := len(line) - len(strings.TrimLeft(line, " ")); line == "" || keyColumn != noBlock && indent > keyColumn {
			continue
		}
		if mark.MatchString(line) {
			return true
		}
		keyColumn = noBlock
		if header := blockHeader.FindStringSubmatch(line); header != nil {
			keyColumn = len(header[1])
			if header[2] == "" { // the block is a list's item, and is indented from its dash
				keyColumn = strings.LastIndex(header[1], "-")
			}
		}
	}
	return false
}

// setting is what the files around a file make of it.
type setting struct {
	inChart bool
	use     templateUse
	// inTest marks a file of a Chainsaw test, whose objects are templates or patterns to match.
	inTest bool
	// otherTool marks a workspace whose placeholders are not clusterctl's.
	otherTool bool
}

func settingOf(snapshot *workspace.Snapshot, path string, use templateUse) setting {
	test := filepath.Join(filepath.Dir(path), "chainsaw-test.yaml")
	otherTool := cmp.Or(snapshot.Config.Substitution, config.Clusterctl) != config.Clusterctl
	return setting{snapshot.ChartOf(path) != "", use, filepath.IsAbs(path) && snapshot.Find(test) != nil, otherTool}
}
