// Package diagnostics says what a real management cluster would do with a snapshot's files, and where in the text the cause is.
//
// It holds the engine and the rules, one file for each family, and never touches the disk, the network or LSP.
package diagnostics

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/parallel"
	"github.com/capi-ls/capi-ls/internal/workspace"
	"github.com/capi-ls/capi-ls/schema"
)

// Options adjust a check.
type Options struct {
	// Quick leaves out the Clusters in other files, whose simulation can turn a class's warning into an error.
	Quick bool
	// Base is the workspace before a change. Changed objects then meet the update rules, and only new findings are reported.
	Base *workspace.Snapshot
	// Progress is called, from any goroutine, as objects are done.
	Progress func(done, total int)
}

// Check returns the findings in some files of a snapshot. It fails only if ctx is cancelled.
//
// A class's fault is reported on the class. If the class is not among files, it is reported on a Cluster that it breaks.
func Check(ctx context.Context, snapshot *workspace.Snapshot, files []*workspace.File, options Options) (finding.Report, error) {
	c := newChecker(ctx, snapshot, files, options)
	located := c.findings()
	if options.Base != nil {
		located = c.withoutExisting(located)
	}
	for _, l := range located {
		c.report.Findings = append(c.report.Findings, l.Finding)
	}
	return c.report, ctx.Err()
}

// checker is one run over a snapshot.
type checker struct {
	*analysis.Analysis
	Options
	files    []*workspace.File
	reported map[*workspace.File]bool
	base     *analysis.Analysis
	report   finding.Report

	slotsReading analysis.Memo[*analysis.Class, map[string][]*model.Slot]
}

func newChecker(ctx context.Context, snapshot *workspace.Snapshot, files []*workspace.File, options Options) *checker {
	c := &checker{Analysis: analysis.New(ctx, snapshot), Options: options, files: files, reported: make(map[*workspace.File]bool, len(files))}
	if options.Base != nil {
		c.base = analysis.New(ctx, options.Base)
	}
	for _, file := range files {
		c.reported[file] = true
	}
	return c
}

func (c *checker) findings() []located {
	return order(c.withSeverities(c.withoutIgnored(c.softenDefaults(c.locateAll(c.findIssues())))))
}

// family is a group of rules that is run on each object. A panic costs that family on that object.
type family struct {
	name string
	run  func(*pass)
}

var (
	// reaching families can find the cause of one object's trouble in another.
	reaching = []family{{"simulation", simulateCluster}, {"probes", probeClass}}
	families = slices.Concat([]family{
		{"kinds", checkKind}, {"admission", explainFaults}, {"updates", checkUpdate}, {"references", checkReferences},
		{"bootstrap", checkDataSecretName}, {"settings", checkSettings}, {"control plane", checkControlPlane},
		{"patches", checkPatches}, {"templates", checkReads}, {"overrides", checkOverrides}, {"kubeadm", checkKubeadm}, {"selectors", checkSelectors},
	}, reaching)
)

func (c *checker) findIssues() []*issue {
	var issues []*issue
	var objects []*workspace.Object
	for _, file := range c.files {
		if file.Err != nil {
			c.report.Failures = append(c.report.Failures, fmt.Sprintf("%s cannot be read: %v", file.Path, file.Err))
		}
		if file.Documents != nil || file.Templating != "" || file.Problems != nil {
			c.report.Files++
		}
		issues, objects = append(issues, checkText(file)...), append(objects, file.Objects...)
	}
	c.report.Objects = len(objects)
	objects = append(objects, c.dependents()...)
	c.loadSchemas(objects)
	var done atomic.Int64
	for _, p := range parallel.Map(objects, func(object *workspace.Object) outcome {
		if c.Progress != nil {
			defer func() { c.Progress(int(done.Add(1)), len(objects)) }()
		}
		return c.checkObject(object)
	}) {
		issues = append(issues, p.issues...)
		c.report.Add(finding.Report{Failures: p.failures, Unchecked: len(p.unchecked), UncheckedKinds: p.unchecked})
	}
	c.report.Failures = slices.Compact(slices.Sorted(slices.Values(c.report.Failures)))
	return issues
}

// loadSchemas decodes the schemas side by side. Left to the objects, which come kind by kind, every core would wait for the same one.
func (c *checker) loadSchemas(objects []*workspace.Object) {
	var versions []*schema.Version
	for _, object := range objects {
		if version := c.Schema(object); version != nil && !slices.Contains(versions, version) {
			versions = append(versions, version)
		}
	}
	parallel.Map(versions, (*schema.Version).Err)
}

func (c *checker) checkObject(object *workspace.Object) outcome {
	p, toRun := newPass(c, object), families
	if !c.reported[object.File] {
		toRun = reaching
	}
	for _, f := range toRun {
		if c.Context().Err() == nil {
			p.run(f)
		}
	}
	return p.outcome
}

func (p *pass) run(f family) {
	defer func() {
		if cause := recover(); cause != nil {
			p.failures = append(p.failures, fmt.Sprintf("%s: internal error in the %s rules on %s %q: %v; other results are complete", p.File.Path, f.name, p.Kind, p.Name, cause))
		}
	}()
	f.run(p)
}

// dependents returns the classes and Clusters in other files that can show a fault in the reported ones.
func (c *checker) dependents() (objects []*workspace.Object) {
	if len(c.files) == len(c.Files()) {
		return nil
	}
	for _, class := range c.OfKind(workspace.CoreGroup, "ClusterClass") {
		if !c.reported[class.File] {
			if !slices.ContainsFunc(c.Refs(class), func(ref model.Ref) bool {
				template := c.Resolve(class.File, ref.Target).Object
				return template != nil && c.reported[template.File]
			}) {
				continue
			}
			objects = append(objects, class)
		}
		if !c.Quick {
			objects = append(objects, c.unreportedUsers(class)...)
		}
	}
	return objects
}

func (c *checker) unreportedUsers(class *workspace.Object) []*workspace.Object {
	return slices.DeleteFunc(slices.Clone(c.Users(class)), func(cluster *workspace.Object) bool { return c.reported[cluster.File] })
}
