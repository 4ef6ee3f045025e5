package workspace

import (
	"path/filepath"
	"strings"
)

// The names that Helm gives to the parts of a chart.
const (
	ChartFile        = "Chart.yaml"
	TemplatesFolder  = "templates"
	ArchiveExtension = ".tgz"
)

// ChartOf returns the folder of the Helm chart among whose templates a path lies, or "".
func (s *Snapshot) ChartOf(path string) string {
	return chartOf(path, func(chartFile string) bool { return s.Find(chartFile) != nil })
}

func chartOf(path string, exists func(string) bool) string {
	if !strings.Contains(path, TemplatesFolder) {
		return ""
	}
	for dir := filepath.Dir(path); filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == TemplatesFolder && exists(filepath.Join(filepath.Dir(dir), ChartFile)) {
			return filepath.Dir(dir)
		}
	}
	return ""
}

// isChartHelper reports whether a file that is no manifest by its name is a chart's template. Findings may lie in it.
func (w *walker) isChartHelper(path string) bool {
	return isGenerator(path) && chartOf(path, func(chartFile string) bool {
		_, _, err := w.tree.Follow(chartFile)
		return err == nil
	}) != ""
}
