package rules

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// checkHeaderKeys finds an object of Cluster API's whose apiVersion key is misspelled or absent.
func checkHeaderKeys(p *textPass) {
	for _, slip := range p.headerSlips() {
		at := inText(p.file, slip.Span())
		switch slip.Key {
		case "apiVersion":
		case "":
			p.report(at, "this %s has no apiVersion", slip.Object.Kind).as(finding.Warning) // it may be another tool's input
		default:
			p.report(at, "this %s has no apiVersion; did you mean that by %+q?", slip.Object.Kind, slip.Key).
				fix(safe, `Change to "apiVersion"`, editText(p.file, yamledit.Rename(slip.Object, manifest.Path{slip.Key}, "apiVersion")...))
		}
	}
}

// checkHeaderGroups finds an object of Cluster API's whose group is misspelled or absent.
func checkHeaderGroups(p *textPass) {
	for _, slip := range p.headerSlips() {
		if slip.Key != "apiVersion" {
			continue
		}
		written, group := slip.Object.APIVersion, cmp.Or(slip.Group, model.GroupOf(slip.Object.Kind))
		i := p.report(inText(p.file, slip.Span()), "apiVersion %+q has no group, and a %s needs one", written, slip.Object.Kind)
		if slip.Group != "" {
			i.rewording("%+q is not a group of Cluster API", slip.Object.Group())
		}
		// Another project may have a group that is this close, or a Cluster or a Machine of its own.
		if kind := slip.Object.Kind; slip.Group != "" || !model.IsUpstream(group, kind) || kind == "Cluster" || kind == "Machine" {
			i.as(finding.Warning)
		}
		if version := strings.TrimSpace(slip.Object.Version()); version != "" {
			meant := group + "/" + version
			i.adding("; did you mean %q?", meant).
				fix(unsafe, fmt.Sprintf("Change to %q", meant), editText(p.file, yamledit.Replace(slip.Object, apiVersionPath, meant)...))
		}
	}
}

func (p *textPass) headerSlips() []workspace.HeaderSlip {
	if p.unit.Templating != "" {
		return nil
	}
	return p.file.HeaderSlips
}
