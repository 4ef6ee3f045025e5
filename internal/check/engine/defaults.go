package engine

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// bareVariable is a value that envsubst would fill in, and clusterctl would not.
var bareVariable = regexp.MustCompile(`^\$[A-Z][A-Z0-9_]+$`)

// softenBareVariables makes a warning of each error on such a value, unless the settings say which tool fills the files in.
func (c *checker) softenBareVariables(all []located) []located {
	if c.Config.Substitution != "" {
		return all
	}
	for i, l := range all {
		isPlainValue := l.At.Object != nil && !l.At.Object.Unit.IsBuilt() && !l.At.OnKey
		if l.shownAs == finding.Error && isPlainValue && bareVariable.MatchString(l.At.Text()) {
			all[i] = l.doubting("if envsubst fills it in, set `substitution: envsubst` in .capi-ls.yaml, or write it with braces")
		}
	}
	return all
}

// softenDefaults makes a warning of each error that depends on a placeholder's default:
// those that are gone when the files are checked again with every default unknown.
func (c *checker) softenDefaults(ctx context.Context, all []located) []located {
	isEligible := func(l located) bool {
		return l.shownAs == finding.Error && !l.Rule.NeedsBase() && !l.IsAhead
	}
	errs := slices.DeleteFunc(slices.Clone(all), func(l located) bool { return !isEligible(l) })
	distrusted := c.WithoutDefaultsIn(c.sourcesOf(errs))
	if distrusted == c.Units {
		return all
	}
	again := newChecker(distrusted, nil, Options{Cache: c.Cache})
	certain := again.findAgain(ctx, errs)
	for i, l := range all {
		if isEligible(l) && !certain[l.spot()] && !c.isOnlyOutOfSight(l, again) {
			all[i].shownAs, all[i].Message = finding.Warning, l.Message+"; this depends on the default of "+defaultsBehind(l)
		}
	}
	return all
}

// isOnlyOutOfSight reports whether an error is gone without the defaults only because its stage can then not run, as when a
// default stands for a whole section elsewhere. Such a section could still supply what is absent, or name another class.
func (c *checker) isOnlyOutOfSight(l located, again *checker) bool {
	if l.IsAbsence || defaultsAt(l, func(r finding.Related) text.Span { return r.Span }) != nil {
		return false
	}
	return slices.ContainsFunc(l.involved(), func(object *build.Object) bool {
		twin := again.twinOf(object)
		switch {
		case twin == nil || c.ClassOf(object) != nil && again.ClassOf(twin) == nil:
			return false
		case l.clusters != nil:
			return analysis.HasTopology(twin) && again.Simulate(twin).Result == nil
		}
		return twin.IsPartial() || again.ClassOf(twin) != nil && again.ClassOf(twin).Admitted == nil
	})
}

// spot is where a finding starts. It is the same whatever values the placeholders have.
type spot struct {
	path  string
	start int
}

func (l located) spot() spot { return spot{l.File.Path, l.Span.Start} }

// involved returns the objects whose check has led to a finding.
func (l located) involved() []*build.Object {
	if l.At.Object == nil {
		return nil
	} else if l.Applier != nil {
		return []*build.Object{l.Applier}
	}
	return append([]*build.Object{l.At.Object}, l.clusters...)
}

// findAgain checks the files and objects behind another checker's findings, and returns the spots that have errors here.
func (c *checker) findAgain(ctx context.Context, others []located) map[spot]bool {
	var issues []*rule.Issue
	var objects []*build.Object
	queued := map[*build.Object]bool{nil: true}
	for _, l := range others {
		if !c.reported[l.File.Path] {
			c.reported[l.File.Path] = true
			issues = append(issues, rules.All().CheckText(c.Plain(c.Read(l.File.Path))).Issues...)
		}
		for _, object := range l.involved() {
			if twin := c.twinOf(object); !queued[twin] {
				queued[twin], objects = true, append(objects, twin)
			}
		}
	}
	for _, result := range c.checkExcusing(ctx, slices.Concat(objects, c.refusedSuppliers(objects))) {
		issues = append(issues, result.Issues...)
	}
	errs := map[spot]bool{}
	for _, l := range locateAll(issues) {
		errs[l.spot()] = errs[l.spot()] || l.shownAs == finding.Error
	}
	return errs
}

// sourcesOf returns the files that some findings can depend on: their own, and those of the objects that their objects lead to.
func (c *checker) sourcesOf(found []located) []*workspace.File {
	files, seen := map[*workspace.File]bool{}, map[*build.Object]bool{nil: true}
	var queue []*build.Object
	for _, l := range found {
		files[l.File], queue = true, append(queue, l.involved()...)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if object := queue[0]; !seen[object] {
			seen[object] = true
			for _, file := range object.Inputs() {
				files[file.WithText()] = true
			}
			for _, ref := range c.Refs(object) {
				queue = append(queue, c.Resolve(object.Unit, ref.Referent).Object)
			}
		}
	}
	return slices.Collect(maps.Keys(files))
}

// twinOf returns the checker's own version of an object, or nil. Where a placeholder has changed its name, its place finds it.
func (c *checker) twinOf(object *build.Object) *build.Object {
	if object.Unit.IsBuilt() {
		if unit := c.SameBuild(object.Unit); unit != nil && len(unit.Objects) == len(object.Unit.Objects) {
			return unit.Objects[slices.Index(object.Unit.Objects, object)]
		}
		return nil
	}
	if same := c.Object(object.ID()); same != nil && same.Document.Span == object.Document.Span {
		return same
	}
	inDocument := func(objects []*build.Object) []*build.Object {
		return slices.DeleteFunc(slices.Clone(objects), func(o *build.Object) bool { return o.Document.Span != object.Document.Span })
	}
	twins, i := inDocument(c.ObjectsIn(c.File(object.File.Path))), slices.Index(inDocument(object.Unit.Objects), object)
	if i >= len(twins) {
		return nil
	}
	return twins[i]
}

// defaultsBehind names the defaulted variables nearest to a finding: at its places, or else in their documents.
func defaultsBehind(l located) string {
	names := defaultsAt(l, func(r finding.Related) text.Span { return r.Span })
	if names == nil {
		names = defaultsAt(l, func(r finding.Related) text.Span { return origin.Parsed(r.File).DocumentAt(r.Span.Start).Span })
	}
	return cmp.Or(strings.Join(names, " or "), "a placeholder")
}

// defaultsAt names the defaulted variables in some span around each place of a finding.
func defaultsAt(l located, around func(finding.Related) text.Span) (names []string) {
	for _, r := range append([]finding.Related{{File: l.File, Span: l.Span}}, l.related(nil)...) {
		if len(origin.Parsed(r.File).Expansion.Uses) == 0 {
			continue
		}
		for _, use := range origin.Parsed(r.File).Expansion.UsesIn(around(r)) {
			if name := "${" + use.Name + "}"; use.State == placeholder.Defaulted && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
