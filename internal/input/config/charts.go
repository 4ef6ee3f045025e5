package config

import (
	"path/filepath"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Chart is one release of a Helm chart. The chart is at Path, or else is Name in Repository.
type Chart struct {
	Path       string   `json:"path"`
	Repository string   `json:"repository"`
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	Release    string   `json:"release"`
	Namespace  string   `json:"namespace"`
	Values     []string `json:"values"`
	// Partial marks a release that gets more values elsewhere, as from --set in a pipeline.
	Partial bool `json:"partial"`
}

func (c *Config) checkCharts() {
	for i, chart := range c.Charts {
		at := manifest.P("charts").Index(i)
		switch dir := c.Resolve(chart.Path); {
		case (chart.Path == "") == (chart.Repository == ""):
			c.Reportf(at, "a chart needs either a path, or a repository with a name and a version")
		case chart.Repository != "" && (chart.Name == "" || chart.Version == ""):
			c.Reportf(at.Child("repository"), "a chart from a repository needs a name and a version")
		case chart.Path != "" && c.leavesOut(at.Child("path"), chart.Path):
		case chart.Path != "" && !isFile(filepath.Join(dir, "Chart.yaml")) && (filepath.Ext(dir) != ".tgz" || !isFile(dir)):
			c.Reportf(at.Child("path"), "%s is neither a folder with a Chart.yaml nor a chart's archive", chart.Path)
		}
		for j, name := range chart.Values {
			if !c.leavesOut(at.Child("values").Index(j), name) && !isFile(c.Resolve(name)) {
				c.Reportf(at.Child("values").Index(j), "there is no file %q", name)
			}
		}
	}
}
