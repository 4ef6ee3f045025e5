package ide

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var (
	valueBeingTyped = regexp.MustCompile(`^( *(?:- +)*)(kind|name|group|version|namespace): +["']?[\w.-]*$`)
	targetKeys      = []string{"kind", "name", "namespace", "group", "version", "labelSelector", "annotationSelector"}
	kindOnLine      = regexp.MustCompile(`^ *(?:- +)*kind: *["']?(\w+)`)
)

// patchTarget completes the target of a Kustomize patch, and the name in a merge patch, from the objects that the patch could reach.
func (c *completer) patchTarget(units *build.Units, file *workspace.File) (completions []Completion) {
	start, span := text.LineStart(file.Text, c.offset), c.word(yamlPunctuation)
	isInTarget := func(path manifest.Path) bool {
		return path.Parent().Last() == "target" && slices.ContainsFunc(path, func(key string) bool { return strings.HasPrefix(key, "patches") })
	}
	if key := keyBeingTyped.FindStringSubmatch(c.linePrefix()); key != nil && strings.Contains(file.Text, "target:") {
		path, siblings := outlineAt(file.Text, start, key[1], "")
		for _, name := range targetKeys {
			if completion := offer(Field, span, name, ""); isInTarget(path) && !slices.Contains(siblings, name) {
				if !followedByColon.MatchString(c.source[span.End:]) {
					completion.Edit.Text, completion.Continues = name+": ", true
				}
				completions = append(completions, completion)
			}
		}
	}
	typed := valueBeingTyped.FindStringSubmatch(c.linePrefix())
	if typed == nil {
		return completions
	}
	path, _ := outlineAt(file.Text, start, typed[1], typed[2])
	isPatch := slices.Contains(path, "patch") || slices.ContainsFunc(units.ObjectsIn(file), func(o *build.Object) bool { return o.Fragment })
	column := len(typed[1])
	if !isInTarget(path) {
		if !isPatch || typed[2] != "name" || path.Parent().Last() != "metadata" || len(path) > 2 && path.Parent().Parent().Last() != "patch" {
			return nil
		}
		column = -1
	}
	kind := kindBeside(file.Text, start, column)
	for _, unit := range units.BuildsWith(file.Path) {
		for _, object := range unit.Objects {
			if unit.IsRelease() || typed[2] != "kind" && kind != "" && object.Kind != kind {
				continue
			}
			fields := map[string]string{
				"kind": object.Kind, "name": object.Source().Name, "group": object.Group(), "version": object.Version(),
				"namespace": object.Namespace,
			}
			completions = append(completions, offer(Value, span, placeholder.Restore(fields[typed[2]]), object.Kind))
		}
	}
	return completions
}

// kindBeside returns the kind that is written in the same mapping as the key at a column of a line, or with -1 the nearest above it.
func kindBeside(source string, lineStart, column int) string {
	above := strings.Split(source[:lineStart], "\n")
	slices.Reverse(above)
	for _, side := range [][]string{above[1:], strings.Split(source[text.NextLine(source, lineStart):], "\n")} {
		for _, line := range side {
			indent := len(line) - len(strings.TrimLeft(line, " -"))
			if kind := kindOnLine.FindStringSubmatch(line); kind != nil && (column < 0 || indent == column) {
				return kind[1]
			} else if indent < column || strings.HasPrefix(line, "---") {
				break
			}
		}
	}
	return ""
}
