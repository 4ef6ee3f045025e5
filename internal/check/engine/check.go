// Package engine says what a real management cluster would do with some files, and where in the text the cause is.
//
// It runs the rules, merges their issues into one finding for each cause, applies ignore comments and
// configured severities, and locates the findings. It knows no rule by its ID, and never uses the network.
package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/schema"
)

// Options adjust a check.
type Options struct {
	// Quick leaves out the Clusters in other files, whose simulation can turn a class's warning into an error.
	Quick bool
	// Base is the workspace before a change. Changed objects then meet the update rules, and only new findings are reported.
	Base *build.Units
	// KubernetesVersion, such as v1.36 or v1.36.2, adds what would break on the way if every Cluster moved there.
	KubernetesVersion string
	// Progress is called, from any goroutine, as objects are done.
	Progress func(done, total int)
	// Cache keeps results for later checks. Without one, everything is worked out afresh.
	Cache *Cache
}

// Check returns the findings in some files of a workspace. It fails only if ctx is cancelled.
//
// A class's fault is reported on the class. If the class is not among files, it is reported on a Cluster that it breaks.
func Check(ctx context.Context, units *build.Units, files []*workspace.File, options Options) (finding.Report, error) {
	c := newChecker(units, files, options)
	found := c.findings(ctx)
	if options.Base != nil {
		found = c.withoutExisting(ctx, found)
	}
	c.report.Findings = parallel.Map(c.joinGroups(found), func(l located) finding.Finding {
		return c.withoutCredentials(l, l.withFixes())
	})
	return c.report, ctx.Err()
}

// checker is one run over a workspace.
type checker struct {
	*analysis.Analysis
	Options
	files []*workspace.File
	// reported holds the paths of files.
	reported map[string]bool
	// built holds the objects of builds in which those files have a part.
	built map[*build.Object]bool
	// base is nil without Options.Base.
	base   *analysis.Analysis
	report finding.Report
	// ignores holds the ignore comments of each file that has been looked at, by path.
	ignores map[string][]*ignore
	// excused holds the errors that their authors have dismissed.
	excused map[*rule.Issue]bool
	// credentials leads from an object to a func() *credential.Set.
	credentials sync.Map
}

func newChecker(units *build.Units, files []*workspace.File, options Options) *checker {
	if options.Cache == nil {
		options.Cache = new(Cache)
	}
	c := &checker{Analysis: options.Cache.Analysis.Analyze(units), Options: options, files: files}
	c.reported, c.ignores, c.excused = make(map[string]bool, len(files)), map[string][]*ignore{}, map[*rule.Issue]bool{}
	if options.Base != nil {
		c.base = c.On(options.Base)
	}
	for _, file := range files {
		c.reported[file.Path] = true
	}
	return c
}

func (c *checker) isReported(object *build.Object) bool {
	return c.reported[object.File.Path] || c.built[object]
}

func (c *checker) findings(ctx context.Context) []located {
	found := c.softenDefaults(ctx, c.merge(c.runRules(ctx)))
	found = append(found, joinBuilds(c.buildFindings())...)
	return inOrder(c.withSeverities(c.withoutIgnored(found)))
}

func (c *checker) runRules(ctx context.Context) (issues []*rule.Issue) {
	for _, file := range c.files {
		if file.Err != nil {
			c.report.Failures = append(c.report.Failures, fmt.Sprintf("%s cannot be read: %v", file.Path, file.Err))
		}
		c.noteEncrypted(file)
		if file.IsParsed() || c.hasPartInRelease(file) {
			c.report.Files++
		}
		if file.IsParsed() {
			c.noteUnread(c.Plain(file))
			issues = append(issues, c.take(rules.All().CheckText(c.Plain(file)))...)
		}
	}
	objects := c.AppliedFrom(c.files...)
	c.noteBuilt(objects)
	c.report.Objects = len(objects)
	objects = slices.Concat(objects, c.dependents())
	objects = append(objects, c.refusedSuppliers(objects)...)
	for i, result := range c.checkExcusing(ctx, objects) {
		issues = append(issues, c.take(result)...)
		if c.isReported(objects[i]) && ctx.Err() == nil {
			c.noteSkipped(objects[i], result)
		}
	}
	c.report.Failures = slices.Compact(slices.Sorted(slices.Values(c.report.Failures)))
	sortSkips(c.report.Skipped)
	return issues
}

// take returns the issues of a result, and notes its failures.
func (c *checker) take(result rule.Result) []*rule.Issue {
	c.report.Failures = append(c.report.Failures, result.Failures...)
	return result.Issues
}

func (c *checker) checkObjects(ctx context.Context, objects []*build.Object) []rule.Result {
	c.loadSchemas(objects)
	var done atomic.Int64
	return parallel.Map(objects, func(object *build.Object) rule.Result {
		if ctx.Err() != nil {
			return rule.Result{}
		}
		if c.Progress != nil {
			defer func() { c.Progress(int(done.Add(1)), len(objects)) }()
		}
		result := c.Cache.CheckObject(c.Analysis, object)
		if c.KubernetesVersion != "" {
			result = checkMove(rules.All(), c.Analysis, object, c.KubernetesVersion, result)
		}
		return c.withUpdate(object, result)
	})
}

// withUpdate adds to an object's result what the rules for updates find.
func (c *checker) withUpdate(object *build.Object, result rule.Result) rule.Result {
	if c.base == nil || object.Fragment {
		return result
	}
	if old := c.base.Counterpart(object, c.Units); old != nil {
		update := rule.Update{Object: object, Old: old, Now: c.Analysis, Base: c.base, IsReported: c.isReported}
		if result.Issues = reweigh(update, result.Issues); c.isReported(object) {
			updated := rules.All().CheckUpdate(update)
			result.Issues, result.Failures = slices.Concat(result.Issues, updated.Issues), slices.Concat(result.Failures, updated.Failures)
		}
	}
	return result
}

// loadSchemas decodes the schemas side by side. Left to the objects, which come kind by kind, every core would wait for the same one.
func (c *checker) loadSchemas(objects []*build.Object) {
	var versions []*schema.Version
	for _, object := range objects {
		if version := c.Schema(object); version != nil && !slices.Contains(versions, version) {
			versions = append(versions, version)
		}
	}
	parallel.Map(versions, (*schema.Version).Err)
}

// dependents returns the classes and Clusters in other files that can show a fault in the reported ones.
func (c *checker) dependents() (objects []*build.Object) {
	if len(c.files) == len(c.Files()) {
		return nil
	}
	for _, class := range c.OfKind(workspace.CoreGroup, "ClusterClass") {
		usesReported := func(ref model.Ref) bool {
			template := c.Resolve(class.Unit, ref.Referent).Object
			return template != nil && c.isReported(template)
		}
		if !c.isReported(class) {
			if !slices.ContainsFunc(c.Refs(class), usesReported) {
				continue
			}
			objects = append(objects, class)
		}
		if !c.Quick {
			objects = append(objects, slices.DeleteFunc(c.Users(class), c.isReported)...)
		}
	}
	return objects
}
