package gitops

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Version is a tool's release, as a file shows it. The zero value is one that is not known.
type Version struct {
	Number *semver.Version
	// File and Offset say where it is stated. File is nil for a setting.
	File   *workspace.File
	Offset int
}

func (v Version) isBefore(release string) bool {
	return v.Number != nil && v.Number.LessThan(semver.MustParse(release))
}

// statement is a release that a file installs, or a setting of Flux's gate for strict substitution.
type statement struct {
	tool string
	Version
	gate string
}

const strictGate = "StrictPostBuildSubstitutions"

// signs find a tool's release in the manifests that install it.
var signs = []struct {
	tool string
	// needle spares most files the pattern.
	needle  string
	pattern *regexp.Regexp
}{
	{Flux, "# Flux Version:", regexp.MustCompile(`# Flux Version: *(v2\.\d+\.\d+)`)},
	{Flux, "part-of: flux", regexp.MustCompile(`part-of: flux\s+app\.kubernetes\.io/version: *"?(v2\.\d+\.\d+)`)},
	{Flux, "kind: FluxInstance", regexp.MustCompile(`distribution:\s+(?:\w+:.*\s+){0,3}?version: *["']?(v?2\.\d+(?:\.\d+)?)`)},
	{Flux, "fluxcd/flux2/", regexp.MustCompile(`fluxcd/flux2/(?:releases/download/|manifests/install\?ref=)(v2\.\d+\.\d+)`)},
	{ArgoCD, "argoproj/argo", regexp.MustCompile(`argoproj/(?:argocd:|argo-cd/|argo-cd[/\w.-]*\?ref=)(v\d+\.\d+\.\d+)`)},
}

var gateSetting = regexp.MustCompile(strictGate + `=(true|false)`)

func statementsIn(file *workspace.File) (found []statement) {
	for _, sign := range signs {
		if !strings.Contains(file.Text, sign.needle) {
			continue
		}
		if at := sign.pattern.FindStringSubmatchIndex(file.Text); at != nil {
			if number := parseVersion(file.Text[at[2]:at[3]]); number != nil {
				found = append(found, statement{tool: sign.tool, Version: Version{number, file, at[2]}})
			}
		}
	}
	if match := gateSetting.FindStringSubmatch(file.Text); match != nil {
		found = append(found, statement{tool: strictGate, Version: Version{File: file}, gate: match[1]})
	}
	return found
}

// parseVersion takes a minor release for the last of its patches.
func parseVersion(written string) *semver.Version {
	if strings.Count(written, ".") == 1 {
		written += ".999"
	}
	number, _ := semver.NewVersion(written) // nil stands for one that is not known
	return number
}

// Versions is what a workspace shows of its tools.
type Versions struct {
	configured map[string]string
	stated     []statement
}

// VersionsIn reads the settings and the files of a snapshot.
func VersionsIn(snapshot *workspace.Snapshot) *Versions {
	v := &Versions{configured: map[string]string{Flux: snapshot.Config.Flux, ArgoCD: snapshot.Config.ArgoCD}}
	for _, file := range snapshot.Files() {
		if file.Mentions(workspace.ToolVersions) {
			v.stated = append(v.stated, workspace.Derive(file, statementsIn)...)
		}
	}
	return v
}

// Stated returns each release of a tool that a file shows.
func (v *Versions) Stated(tool string) (found []Version) {
	for _, s := range v.stated {
		if s.tool == tool {
			found = append(found, s.Version)
		}
	}
	return found
}

// nearest returns the statements whose paths start most like another, since each management cluster may have its own.
func (v *Versions) nearest(tool, path string) (found []statement) {
	names, best := manifest.Path(strings.Split(path, string(filepath.Separator))), 0
	for _, s := range v.stated {
		if s.tool != tool {
			continue
		}
		if shared := names.Common(strings.Split(s.File.Path, string(filepath.Separator))); shared > best {
			found, best = []statement{s}, shared
		} else if shared == best {
			found = append(found, s)
		}
	}
	return found
}

// Of returns the release of the tool that applies what starts from a file. Of several that are as near, it is the oldest.
func (v *Versions) Of(tool, entry string) (oldest Version) {
	if number := parseVersion(v.configured[tool]); number != nil {
		return Version{Number: number}
	}
	for _, s := range v.nearest(tool, entry) {
		if oldest.Number == nil || s.Number.LessThan(oldest.Number) {
			oldest = s.Version
		}
	}
	return oldest
}

// IsStrict reports whether Flux is known to fail on a variable that has no value and no default.
func (v *Versions) IsStrict(entry string) bool {
	if gates := v.nearest(strictGate, entry); gates != nil {
		return !slices.ContainsFunc(gates, func(s statement) bool { return s.gate == "false" })
	}
	release := v.Of(Flux, entry)
	return release.Number != nil && !release.isBefore("2.9.0")
}

// helmBefore gives, for each tool, the Helm of the releases before some release. Later ones have the Helm that is linked.
var helmBefore = map[string][]struct {
	release string
	nulls   helm.Nulls
}{
	Flux:   {{"2.8.0", helm.NullsOf319}, {"2.8.2", helm.NullsOf411}, {"2.8.8", helm.NullsOf413}},
	ArgoCD: {{"3.5.0", helm.NullsOf319}},
}

// Nulls returns what the Helm inside a tool does with null values.
func (v *Versions) Nulls(tool, entry string) helm.Nulls {
	release := v.Of(tool, entry)
	for _, row := range helmBefore[tool] {
		if release.isBefore(row.release) {
			return row.nulls
		}
	}
	return helm.Nulls{}
}
