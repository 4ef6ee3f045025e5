package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

func (c *checker) noteBuilt(objects []*build.Object) {
	c.built = map[*build.Object]bool{}
	for _, object := range objects {
		if object.Unit.IsBuilt() {
			c.built[object] = true
		}
	}
}

// hasPartInRelease reports whether a file is a template or values from which a release makes objects of ours.
func (c *checker) hasPartInRelease(file *workspace.File) bool {
	return slices.ContainsFunc(c.BuildsWith(file.Path), func(unit *build.Unit) bool { return unit.IsRelease() && unit.Objects != nil })
}

// buildFindings returns the problems of the builds that read a reported file. Such a build is not applied, or not all of it was
// checked, so they are reported wherever they lie.
func (c *checker) buildFindings() (found []located) {
	for _, problem := range c.ProblemsWith(c.files) {
		file := problem.At.File
		if problem.Kind == origin.Unmatched && !c.reported[file.Path] || c.Config.Excludes(file.Path) {
			continue
		}
		for _, i := range c.take(rules.All().CheckBuild(problem)) {
			l := locate(&cause{Issue: *i, builds: problem.Units})
			l.Sensitive = l.Sensitive || problem.Sensitive
			found = append(found, l)
		}
		if problem.Kind == origin.LeftOut {
			c.report.Skipped = append(c.report.Skipped,
				workspace.Gap{Reason: problem.Reason, File: file, Span: problem.Span(), Detail: problem.Message, Remedy: problem.Remedy})
		}
	}
	sortSkips(c.report.Skipped)
	return found
}

// joinBuilds makes one finding of those that several builds have at one place, as they do for a fault in a base.
func joinBuilds(all []located) (joined []located) {
	type key struct {
		path, rule, message string
		span                text.Span
		severity            finding.Severity
	}
	first := map[key]int{}
	for _, l := range all {
		object := l.cause.At.Object
		if object == nil || !object.Unit.IsBuilt() {
			joined = append(joined, l)
			continue
		}
		// Overlays give the same object other names.
		message := strings.NewReplacer(fmt.Sprintf("%q", object.Name), "", fmt.Sprintf("%q", object.Namespace), "").Replace(l.cause.Message)
		k := key{l.File.Path, l.Rule, message, l.Span, l.Severity}
		if _, known := first[k]; !known {
			first[k], joined = len(joined), append(joined, l)
			l.cause.builds = []*build.Unit{object.Unit}
			continue
		}
		into := &joined[first[k]]
		if !slices.Contains(into.cause.builds, object.Unit) {
			into.cause.builds, into.cause.twins = append(into.cause.builds, object.Unit), append(into.cause.twins, l.cause)
		}
		for _, related := range l.Related[:len(l.cause.Related)] {
			isListed := func(r finding.Related) bool { return r.File.Path == related.File.Path && r.Span == related.Span }
			if len(into.Related) < 2*rule.MostClustersNamed && !slices.ContainsFunc(into.Related, isListed) {
				into.Related = append(into.Related, related)
			}
		}
	}
	for i, l := range joined {
		if l.cause.builds != nil {
			joined[i].Message = placeholder.Restore(l.cause.Message + l.cause.withTwins().clustersAffected() + l.buildsAffected())
		}
	}
	return joined
}

// withTwins returns the cause with the Clusters that it affects in other builds too, each name once.
func (i *cause) withTwins() *cause {
	all := *i
	all.clusters = slices.Clone(i.clusters)
	for _, twin := range i.twins {
		for _, cluster := range twin.clusters {
			if twin.affectsOthers() && !slices.ContainsFunc(all.clusters, func(o *build.Object) bool { return o.Name == cluster.Name }) {
				all.clusters = append(all.clusters, cluster)
			}
		}
	}
	return &all
}

// buildsAffected names the builds that have a finding, unless its place makes that plain.
func (l located) buildsAffected() string {
	builds := l.cause.builds
	if l.Severity == finding.Info || len(builds) == 1 && !builds[0].IsShared(l.File) {
		return ""
	}
	var names []string
	noun := builds[0].Noun
	for _, unit := range builds {
		if names = append(names, unit.Name); unit.Noun != noun {
			noun = "build"
		}
	}
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > 1 {
		noun += "s"
	}
	return fmt.Sprintf(" (in %s %s)", cmp.Or(noun, "build"), text.List(names, rule.MostClustersNamed))
}

// urlCredential is a URL with a user, or with a query other than a git reference.
var urlCredential = regexp.MustCompile(`://[^/\s]*@|://\S*[?&](\w*[Tt]oken|\w*[Kk]ey|\w*[Ss]ig\w*)=`)

// isSensitive reports whether the line of a finding may show a Secret's data, or a credential in a kustomization.
func isSensitive(file *workspace.File, span text.Span) bool {
	if rule.HoldsSecret(origin.Parsed(file).DocumentAt(span.Start)) {
		return true
	}
	line := file.Text[text.LineStart(file.Text, span.Start):text.LineEnd(file.Text, span.Start)]
	mayBeLiteral := strings.Contains(line, "=") && strings.Contains(file.Text, "ecretGenerator")
	return !file.IsParsed() && (urlCredential.MatchString(line) || mayBeLiteral)
}
