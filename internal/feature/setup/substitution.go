package setup

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// signs holds the first file that shows each thing about placeholders, or nil.
type signs struct {
	// underFlux has a placeholder that a Flux Kustomization is known to substitute. The others are of the remaining files.
	underFlux, braced, defaulted, bare, namedForClusterctl *workspace.File
}

// bareVariable matches a value without spaces, which is no script, with a $NAME in it.
var bareVariable = regexp.MustCompile(`^[^\s$]*\$[A-Z][A-Z0-9_]{2,}\S*$`)

func (s *survey) placeholderSigns() (found signs) {
	for _, file := range s.workspace.Files() {
		unit := s.units.Plain(file)
		if !file.IsParsed() || unit.Templating != "" {
			continue
		}
		mark := func(sign **workspace.File, holds bool) {
			if holds && *sign == nil {
				*sign = file
			}
		}
		has := func(state placeholder.State) bool {
			return slices.ContainsFunc(file.Expansion.Uses, func(use placeholder.Use) bool {
				return use.State == state && use.Name == strings.ToUpper(use.Name)
			})
		}
		if unit.NeverClusterctl {
			mark(&found.underFlux, file.Expansion.Uses != nil && s.units.BuildsWith(file.Path) != nil)
			continue
		}
		mark(&found.braced, has(placeholder.Unknown) || has(placeholder.Given) || has(placeholder.Defaulted))
		mark(&found.defaulted, has(placeholder.Defaulted))
		mark(&found.namedForClusterctl, file.Expansion.Uses != nil && placeholder.IsClusterctlTemplate(filepath.Base(file.Path)))
		for _, object := range unit.Objects {
			manifest.Walk(object.Value, nil, func(path manifest.Path, value any) {
				isScript := strings.Contains(strings.ToLower(path.Field()), "command") || path.Field() == "content"
				mark(&found.bare, !isScript && bareVariable.MatchString(manifest.String(value, nil)))
			})
		}
	}
	return found
}

var (
	runsEnvsubst       = regexp.MustCompile(`\benvsubst\b`)
	runsClusterctl     = regexp.MustCompile(`\bclusterctl (generate|config) (cluster|yaml)\b`)
	installsGoEnvsubst = regexp.MustCompile(`\b(drone|a8m)/envsubst\b`)
	hasPostBuild       = regexp.MustCompile(`(?m)^\s+postBuild:`)
)

func firstWith(files []*workspace.File, pattern *regexp.Regexp) *workspace.File {
	if i := slices.IndexFunc(files, func(file *workspace.File) bool { return pattern.MatchString(file.WithText().Text) }); i >= 0 {
		return files[i]
	}
	return nil
}

// addSubstitution works out which tool fills in the placeholders. clusterctl is the default, and so is not written.
func (s *survey) addSubstitution() {
	found := s.placeholderSigns()
	if s.written.Substitution != "" || found == (signs{}) {
		return
	}
	choose := func(tool string, file *workspace.File, what string) {
		setting := Setting{Key: "substitution", Value: tool, Reason: s.nameOf(file.Path) + " " + what, IsGuess: true}
		if tool == config.Clusterctl {
			s.note("placeholders are taken to be clusterctl's, since %s", setting.Reason)
		} else {
			s.set(setting, tool)
		}
	}
	deploysNothing := func(file *workspace.File) bool { return !file.Mentions(workspace.GitOps) }
	deployers := slices.DeleteFunc(slices.Clone(s.workspace.Files()), deploysNothing)
	flux, envsubst := firstWith(deployers, hasPostBuild), firstWith(s.stated.scripts, runsEnvsubst)
	withDefaults := firstWith(s.stated.scripts, installsGoEnvsubst)
	switch clusterctl := firstWith(s.stated.scripts, runsClusterctl); {
	case found.namedForClusterctl != nil:
		choose(config.Clusterctl, found.namedForClusterctl, "is named as its templates are")
	case found.bare != nil && found.defaulted == nil && withDefaults == nil:
		choose(config.Envsubst, found.bare, "has a $NAME without braces")
	case found.braced == nil && found.underFlux != nil:
		choose(config.Flux, found.underFlux, "has placeholders that a Flux Kustomization substitutes")
	case found.braced == nil:
	case clusterctl != nil:
		choose(config.Clusterctl, clusterctl, "runs it")
	case withDefaults != nil:
		choose(config.Clusterctl, withDefaults, "installs an envsubst that knows defaults, as clusterctl does")
	case flux != nil:
		choose(config.Flux, flux, "has a postBuild")
	case envsubst != nil && found.defaulted == nil:
		choose(config.Envsubst, envsubst, "runs it")
	default:
		choose(config.Clusterctl, found.braced, "has some, and nothing points to another tool")
	}
}
