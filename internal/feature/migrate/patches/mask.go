package patches

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// masked is a Go template as YAML. A line that only steers is a comment, and any other action a placeholder,
// so both travel through the YAML editor as they are.
type masked struct {
	text    string
	actions []string
	// entangled marks a condition or a loop that starts or ends in the middle of a line and goes on in another.
	entangled bool
}

var (
	action   = regexp.MustCompile("(?s)\\{\\{(?:-? ?/\\*.*?\\*/|\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|.)*?\\}\\}")
	steering = regexp.MustCompile(`^\{\{-?\s*(?:(if|range|with|define|block)\b|(end)\b|else\b|break\b|continue\b|/\*|\$\w+\s*:?=)`)
	// A key that becomes a name ends its line, where trimming would take the line's end.
	trimBeforeColon = regexp.MustCompile(` -\}\} *(:\s)`)
	actionMark      = regexp.MustCompile(`\$\{CAPI_LS_ACTION_(\d+)\}`)
	controlMark     = regexp.MustCompile(`#CAPI_LS_CONTROL (.*)`)
)

func mask(source string) *masked {
	m := &masked{}
	source = trimBeforeColon.ReplaceAllString(source, " }}$1")
	lines := strings.Split(action.ReplaceAllStringFunc(source, m.mark), "\n")
	for i, line := range lines {
		depth, steers := 0, strings.TrimSpace(actionMark.ReplaceAllString(line, "")) == ""
		marks := actionMark.FindAllString(line, -1)
		for _, mark := range marks {
			switch keyword := steering.FindStringSubmatch(m.unmask(mark)); {
			case keyword == nil:
				steers = false
			case keyword[1] != "":
				depth++
			case keyword[2] != "":
				depth--
			}
		}
		if content := strings.TrimLeft(line, " "); steers && marks != nil {
			lines[i] = line[:len(line)-len(content)] + "#CAPI_LS_CONTROL " + content
		} else if depth != 0 {
			m.entangled = true
		}
	}
	m.text = strings.Join(lines, "\n")
	return m
}

func (m *masked) mark(action string) string {
	m.actions = append(m.actions, action)
	return fmt.Sprintf("${CAPI_LS_ACTION_%d}", len(m.actions)-1)
}

func (m *masked) unmask(text string) string {
	return actionMark.ReplaceAllStringFunc(controlMark.ReplaceAllString(text, "$1"), func(mark string) string {
		if i, _ := strconv.Atoi(actionMark.FindStringSubmatch(mark)[1]); i < len(m.actions) {
			return m.actions[i]
		}
		return mark
	})
}

// document returns nil if the template is not one YAML document with its actions masked.
func (m *masked) document() *yamledit.Document {
	file := manifest.Parse(m.text, placeholder.Values{})
	if m.entangled || len(file.Documents) != 1 || file.Documents[0].Incomplete {
		return nil
	}
	document, _ := yamledit.Read(file.Documents[0])
	return document
}

func (m *masked) hasControls() bool { return controlMark.MatchString(m.text) }

// keepsControls reports whether a rewritten text has the same steering lines, in the same order.
func (m *masked) keepsControls(rewritten string) bool {
	return slices.Equal(controlMark.FindAllString(m.text, -1), controlMark.FindAllString(rewritten, -1))
}

// hiddenKey returns a v1beta2 mapping that has a computed key, which may name a field that moves.
func (m *masked) hiddenKey(node *yamledit.Node, kind string, path manifest.Path) manifest.Path {
	if node == nil {
		return nil
	}
	old, _ := model.ToV1Beta1(kind, path)
	for _, child := range node.Children {
		if actionMark.MatchString(child.KeyText()) && movedInside(kind, old, nil) != nil {
			return path
		}
		if hidden := m.hiddenKey(child.Value, kind, path.Child(child.Name)); hidden != nil {
			return hidden
		}
	}
	return nil
}

var (
	computedDuration = regexp.MustCompile(`^\{\{ *([.$][\w.]*) *\}\}([mh])$`)
	secondsIn        = map[string]int{"m": 60, "h": 3600}
)

// unitsToSeconds has a template compute in seconds each duration that it prints in minutes or hours.
func (m *masked) unitsToSeconds(node *yamledit.Node, kind string, path manifest.Path) {
	for _, child := range node.Children {
		m.unitsToSeconds(child.Value, kind, path.Child(child.Name))
	}
	if _, move := model.ToV1Beta2(kind, path); move != nil && move.Change == model.ToSeconds && node.Substituted {
		if match := computedDuration.FindStringSubmatch(m.unmask(node.Text())); match != nil {
			seconds := m.mark(fmt.Sprintf("{{ mulf %s %d | int }}", match[1], secondsIn[match[2]])) + "s"
			node.SetPlain(seconds, seconds)
		}
	}
}

func hasPlaceholder(s string) bool { return strings.Contains(s, "${") }
