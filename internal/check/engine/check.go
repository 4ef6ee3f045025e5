// Package engine says what a real management cluster would do with some files, and where in the text the cause is.
//
// It enters every subject in the ledger, runs the rules, and makes one finding for each cause of their issues.
// It knows no rule by its ID, and never uses the network.
package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// Options adjust a check.
type Options struct {
	// Quick leaves out the Clusters in other files, whose simulation can turn a class's warning into an error, and the branches of
	// charts that no release takes.
	Quick bool
	// ForEditor leaves each Cluster its own finding where one line of the class would mend several. It also calls no fix safe in a
	// text that builds read, since proving that takes another build.
	ForEditor bool
	// Base is the workspace before a change. Changed objects then meet the update rules, and only new findings are reported.
	Base *build.Units
	// KubernetesVersion, such as v1.36 or v1.36.2, adds what would break on the way if every Cluster moved there.
	KubernetesVersion string
	// LeftOut has the paths that were asked for, and that are not among the files or could not be read at the base.
	LeftOut []workspace.Gap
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
	all := c.issues(ctx)
	if options.Base != nil {
		c.markExisting(ctx, all)
		isNew := func(l located) bool { return !l.isExisting }
		c.report.Existing = len(c.merge(slices.DeleteFunc(withoutConsequences(all), isNew)))
		all = slices.DeleteFunc(all, func(l located) bool { return l.isExisting })
	}
	shown := inOrder(append(c.merge(withoutConsequences(all)), c.settingsIssues()...))
	c.noteAssumptions()
	c.report.Findings = parallel.Map(shown, func(l located) finding.Finding { return c.withoutCredentials(l, l.finding()) })
	if ctx.Err() == nil {
		c.proveFixes(shown, c.report.Findings)
		c.readLedger(shown)
	}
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
	ledger ledger.Ledger[entry]
	// accounts has the ledger's account of each reported object.
	accounts map[*build.Object]*ledger.Account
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

// issues returns all that the rules find and the author has not dismissed, each at its origin and with its severity.
func (c *checker) issues(ctx context.Context) []located {
	issues := slices.DeleteFunc(c.withoutEchoes(c.runRules(ctx)), func(i *rule.Issue) bool {
		isApplied := i.Applier != nil && c.isReported(i.Applier) && !c.Config.Excludes(i.At.File().Path)
		return i.Cluster == nil && !isApplied && !c.isShown(i.At)
	})
	all := c.softenDefaults(ctx, c.softenBareVariables(c.withoutIgnored(locateAll(issues))))
	problems := slices.Concat(c.ProblemsWith(c.files), c.ValueProblems(c.files))
	all = append(all, c.withoutIgnored(slices.Concat(c.buildIssues(problems), c.sideEffects(), c.branchIssues(ctx)))...)
	return c.withSeverities(append(all, c.staleIgnores()...))
}

// merge leaves one finding for each cause, in the reported files.
func (c *checker) merge(all []located) []located {
	return c.byGroup(byOrigin(c.onReportedClusters(all)))
}

func (c *checker) runRules(ctx context.Context) (issues []*rule.Issue) {
	c.enterLeftOut()
	for _, file := range c.files {
		c.enterFile(file)
		if file.IsParsed() || c.hasPartInRelease(file) {
			c.report.Files++
		}
		if file.IsParsed() {
			issues = append(issues, c.take(rules.All().CheckText(c.Plain(file)))...)
		}
	}
	objects := c.AppliedFrom(c.files...)
	c.built, c.accounts = map[*build.Object]bool{}, make(map[*build.Object]*ledger.Account, len(objects))
	for _, object := range objects {
		if c.accounts[object] = c.ledger.Open(ledger.Object, entry{object: object}); object.Unit.IsBuilt() {
			c.built[object] = true
		}
	}
	c.report.Objects = len(objects)
	issues = append(issues, c.take(rules.All().CheckWorkspace(c.Analysis, c.files, objects))...)
	objects = slices.Concat(objects, c.dependents())
	objects = append(objects, c.refusedSuppliers(objects)...)
	for i, result := range c.checkExcusing(ctx, objects) {
		issues = append(issues, c.take(result)...)
		if account := c.accounts[objects[i]]; account != nil {
			account.Merge(result.Account)
		}
	}
	return issues
}

// hasPartInRelease reports whether a file is a template or values from which a release makes objects of ours.
func (c *checker) hasPartInRelease(file *workspace.File) bool {
	return slices.ContainsFunc(c.BuildsWith(file.Path), func(unit *build.Unit) bool { return unit.IsRelease() && unit.Objects != nil })
}

// buildIssues returns the problems of the builds that read a reported file. Such a build is not applied, or not all of it was
// checked, so they are reported wherever they lie.
func (c *checker) buildIssues(problems []build.Problem) (found []located) {
	for _, problem := range problems {
		file := problem.At.File
		if problem.Kind == origin.Unmatched && !c.reported[file.Path] || c.Config.Excludes(file.Path) {
			continue
		}
		account := c.ledger.Open(ledger.Entry, entry{file: file, span: problem.Span()})
		account.Close(problem.Outcome(), ledger.Build)
		for _, i := range c.take(rules.All().CheckBuild(problem)) {
			l := locate(i)
			l.builds, l.isSensitive, l.account = problem.Units, problem.Sensitive, account
			found = append(found, l)
		}
	}
	return found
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
		return c.withUpdate(object, c.withUpgrade(object, c.Cache.CheckObject(c.Analysis, object)))
	})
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

// dependents returns the classes, the Clusters and their parts in other files that can show a fault in the reported ones.
func (c *checker) dependents() (objects []*build.Object) {
	if len(c.files) == len(c.Files()) {
		return nil
	}
	objects = subject.Neighbours(c.Analysis, c.AppliedFrom(c.files...))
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
