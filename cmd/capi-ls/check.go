package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

type checkCommand struct {
	workspaceFlags
	fixFlags
	format, failOn  choice
	base            baseFlags
	strict, verbose bool
	// kubernetesVersion is the version that every Cluster is supposed to move to, or "".
	kubernetesVersion string
	cache             engine.Cache
}

func newCheckCommand() *cobra.Command {
	c := &checkCommand{
		format: choice{"text", manifest.Keys(report.Formats)},
		failOn: choice{"", []string{string(finding.Error), string(finding.Warning), string(finding.Info)}},
	}
	cmd := &cobra.Command{
		Use:   "check [PATH...|-]",
		Short: "Report what a management cluster would refuse, fail on, or ignore",
		Long: `Check files, folders or standard input. With no path, check the working directory.

Exit codes: 0 clean, 1 findings at or above --fail-on or anything skipped under --strict, 2 could not run.`,
		Example: `  capi-ls check --crds provider-components.yaml clusters/
  capi-ls check --base origin/main --format github
  capi-ls check --kubernetes-version v1.36
  kustomize build overlays/prod | capi-ls check -`,
		RunE: c.run,
	}
	c.workspaceFlags.register(cmd)
	c.fixFlags.register(cmd)
	c.format.register(cmd, "format", "the output format")
	c.failOn.register(cmd, "fail-on", "the least severity that fails the run (default error, or warning with a base or a Kubernetes version)")
	c.base.register(cmd, "apply the update rules, and report only what is new since")
	cmd.Flags().BoolVar(&c.strict, "strict", false, "fail if anything was not checked, or only in part")
	cmd.Flags().BoolVar(&c.verbose, "verbose", false, "give each gap and each note at its place, and not only their counts")
	cmd.Flags().StringVar(&c.kubernetesVersion, "kubernetes-version", "",
		"also report what would break, at each minor on the way, if every Cluster moved to this `VERSION`")
	return cmd
}

var kubernetesVersion = regexp.MustCompile(`^v?1\.[1-9]\d(\.(0|[1-9]\d*)(\+[\w.]+)?)?$`)

func (c *checkCommand) run(cmd *cobra.Command, paths []string) error {
	if err := c.validate(paths); err != nil {
		return err
	}
	if cmd.Flags().Changed("kubernetes-version") && !kubernetesVersion.MatchString(c.kubernetesVersion) {
		return fmt.Errorf("--kubernetes-version takes a version such as v1.36 or v1.36.2, not %q", c.kubernetesVersion)
	}
	workspaces, err := c.load(cmd, paths)
	if err != nil {
		return err
	}
	if workspaces, err = c.base.open(cmd, paths, workspaces); err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	options := report.Options{Color: hasColor(out), FailOn: finding.Error, Version: ownVersion()}
	if c.base.isSet() || c.kubernetesVersion != "" {
		options.FailOn = finding.Warning
	}
	options.FailOn, options.Strict, options.Verbose = cmp.Or(finding.Severity(c.failOn.value), options.FailOn), c.strict, c.verbose
	var all finding.Report
	for _, w := range workspaces {
		found, err := c.check(cmd, w)
		if err != nil {
			return err
		}
		all.Add(found)
		for _, file := range w.Reported() {
			if len(file.Content.Ours) > 0 {
				options.Files = append(options.Files, file.Path)
			}
		}
	}
	slices.SortStableFunc(all.Findings, func(a, b finding.Finding) int { return cmp.Compare(a.File.Path, b.File.Path) })
	if !c.diff {
		err = report.Formats[c.format.value](out, all, options)
	}
	switch {
	case err != nil:
		return err
	case len(all.Failures) > 0:
		return errors.New(strings.Join(all.Failures, "\n"))
	case c.strict && len(all.Unaccepted()) > 0:
		return errFindings
	case slices.ContainsFunc(all.Findings, func(f finding.Finding) bool { return f.Severity.AtLeast(options.FailOn) }):
		return errFindings
	}
	return nil
}

func (c *checkCommand) check(cmd *cobra.Command, w *workspace.Workspace) (finding.Report, error) {
	units, options := build.Of(w.Snapshot), engine.Options{Cache: &c.cache, KubernetesVersion: c.kubernetesVersion, LeftOut: w.Exclusions()}
	if c.base.isSet() {
		base, err := c.base.past.Load(w)
		if err != nil {
			return finding.Report{}, err
		}
		options.Base, options.LeftOut = build.Of(base.Snapshot), append(options.LeftOut, base.NotCompared...)
	}
	check := func(units *build.Units) (finding.Report, error) {
		if isTerminal(cmd.ErrOrStderr()) {
			bar := progress{out: cmd.ErrOrStderr(), next: time.Now().Add(time.Second)}
			options.Progress = bar.show
			defer bar.clear()
		}
		w.Snapshot = units.Snapshot
		return engine.Check(cmd.Context(), units, w.Reported(), options)
	}
	if c.fix || c.diff {
		return c.applyFixes(cmd, units, check)
	}
	return check(units)
}

// progress keeps one line up to date on a terminal, once a run has taken a while.
type progress struct {
	mutex sync.Mutex
	out   io.Writer
	next  time.Time
	shown bool
}

const clearLine = "\r\x1b[K"

func (p *progress) show(done, total int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if time.Now().After(p.next) {
		p.next, p.shown = time.Now().Add(100*time.Millisecond), true
		_, _ = fmt.Fprintf(p.out, "%schecking: %d of %d objects", clearLine, done, total)
	}
}

func (p *progress) clear() {
	if p.shown {
		_, _ = io.WriteString(p.out, clearLine)
	}
}
