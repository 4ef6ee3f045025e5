package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// located is an issue at its place in the text, with all that has been merged into it. The rules' own issues are kept for later checks,
// so it holds a copy.
type located struct {
	rule.Issue
	rule.Location
	id rule.ID
	// shownAs is the severity after placeholders' defaults and the configuration have had their say.
	shownAs finding.Severity
	// clusters are those that an issue of a class or a template breaks, and builds those that have the issue.
	clusters []*build.Object
	builds   []*build.Unit
	// merged are the same issue as other objects or builds have it, and consequences the issues that it says better. Their fixes mend it too.
	merged, consequences []*rule.Issue
	// account is that of the build's entry which the issue is about, or nil.
	account *ledger.Account
	// isExisting marks an issue that the base has too.
	isExisting  bool
	isSensitive bool
}

// locateAll traces issues to the text. What several Clusters find is traced once.
func locateAll(issues []*rule.Issue) (all []located) {
	type key struct {
		rule.ID
		severity   finding.Severity
		hasCluster bool
		// An ID is the same for the copies of an object, for the items of a list that have no key, and for the parts of a string.
		object  *build.Object
		pointer string
		file    string
		start   int
	}
	first := map[key]int{}
	for _, i := range issues {
		k := key{ID: i.ID(), severity: i.Severity, hasCluster: i.Cluster != nil}
		switch {
		case i.Rule.OncePerFile:
			k.file = i.At.File().Path
		case i.At.Object == nil:
			k.file, k.start = i.At.File().Path, i.At.Locate().Span.Start
		case i.At.Inside != nil:
			k.object, k.pointer, k.start = i.At.Object, i.At.Path.Pointer(), i.At.Inside.Start
		default:
			k.object, k.pointer = i.At.Object, i.At.Path.Pointer()
		}
		if _, isKnown := first[k]; !isKnown {
			first[k], all = len(all), append(all, located{Issue: *i, id: k.ID})
		} else if i.Cluster == nil && i.Step == 0 && i.Related != nil {
			all[first[k]].merged = append(all[first[k]].merged, i)
		}
		if known := &all[first[k]].clusters; i.Cluster != nil && (*known == nil || (*known)[len(*known)-1] != i.Cluster) {
			*known = append(*known, i.Cluster)
		}
	}
	return parallel.Map(all, located.traced)
}

func locate(i *rule.Issue) located { return located{Issue: *i, id: i.ID()}.traced() }

func (l located) traced() located {
	if l.Location = l.At.Locate(); l.Note != "" && !l.Rule.OncePerFile {
		l.Message += " (" + l.Note + ")"
	}
	if l.shownAs = l.Severity; l.Doubt != "" && l.Severity == finding.Error {
		l = l.doubting(l.Doubt)
	}
	if l.At.Object != nil && l.At.Object.Unit.IsBuilt() {
		l.builds = []*build.Unit{l.At.Object.Unit}
	}
	return l
}

// doubting makes a warning of an error, and says why the value may be another in a real cluster.
func (l located) doubting(why string) located {
	l.Doubt, l.shownAs, l.Message = why, finding.Warning, l.Message+"; "+why
	return l
}

// isShown also holds for a fault in the base of a reported overlay, which must not pass.
func (c *checker) isShown(at rule.Place) bool {
	path := at.File().Path
	return c.reported[path] || c.built[at.Object] && !c.Config.Excludes(path)
}

// onReportedClusters shows each fault of a class that is not being reported on a Cluster that is, so that the Cluster does not pass.
func (c *checker) onReportedClusters(all []located) (shown []located) {
	for _, l := range all {
		if l.clusters == nil || c.isShown(l.At) {
			shown = append(shown, l)
			continue
		}
		l.clusters = slices.DeleteFunc(slices.Clone(l.clusters), func(cluster *build.Object) bool { return !c.isReported(cluster) })
		if len(l.clusters) == 0 {
			continue
		}
		l.Related = append([]rule.Note{{At: l.At, Message: "the cause is here"}}, l.Related...)
		l.Message = fmt.Sprintf("in %s %q: %s", l.At.Object.Kind, l.At.Object.Name, l.Message)
		l.At, l.Fixes, l.consequences, l.Group, l.builds, l.Severity = rule.ClassNameOf(l.clusters[0]), nil, nil, nil, nil, l.shownAs
		shown = append(shown, c.withSeverities(c.withoutIgnored([]located{l.traced()}))...)
	}
	return shown
}

// withSeverities applies the configuration.
func (c *checker) withSeverities(all []located) (kept []located) {
	byFile := map[*workspace.File]map[string]string{}
	for _, l := range all {
		if byFile[l.File] == nil {
			byFile[l.File] = c.Config.Severities(l.File.Path)
		}
		if configured := byFile[l.File][l.Rule.ID]; configured != config.Off {
			l.shownAs = cmp.Or(finding.Severity(configured), l.shownAs)
			kept = append(kept, l)
		}
	}
	return kept
}
