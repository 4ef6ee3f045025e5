package classify

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// This file finds manifests by their text alone, so that one is seen wherever it stands: in another object, in a string, in a
// script, or in the source of another tool.

// Header is the line on which a manifest of ours gives its apiVersion.
type Header struct {
	Span text.Span
	// Kind is "" if it is not written out.
	Kind string
	// column is that of the manifest's keys.
	column int
}

var (
	// The forms cover YAML, JSON, Jsonnet, CUE and Terraform.
	apiVersionValue = regexp.MustCompile(`^["']?[ \t]*[:=][ \t]*["']?([\w.-]+)/`)
	siblingKey      = regexp.MustCompile(`^["']?(kind|metadata|spec)["']?[ \t]*[:=][ \t]*["']?(\w*)`)
	echoes          = regexp.MustCompile(`\b(echo|printf)( -\w+)* +["']$`)
	flowKey         = regexp.MustCompile(`[{,] *(kind|metadata|spec): *(\w*)`)
)

// eachAPIVersion visits each key apiVersion of a text that has a group.
func eachAPIVersion(source string, visit func(offset int, group string)) {
	const key, longestValue = "apiVersion", 300
	for offset := 0; ; offset += len(key) {
		found := strings.Index(source[offset:], key)
		if found < 0 {
			return
		}
		offset += found
		value := source[offset+len(key) : min(offset+len(key)+longestValue, len(source))]
		if match := apiVersionValue.FindStringSubmatch(value); match != nil {
			visit(offset, match[1])
		}
	}
}

// OtherGroups returns the groups in a text that may be a provider's own, or a misspelling of one of Cluster API's.
func OtherGroups(source string) (groups []string) {
	seen := map[string]bool{}
	eachAPIVersion(source, func(_ int, group string) {
		if !seen[group] && strings.Contains(group, ".") && !IsClusterAPIGroup(group) {
			seen[group], groups = true, append(groups, strings.Clone(group))
		}
	})
	return groups
}

// IsNearMiss reports whether one of OtherGroups is a misspelling of one of Cluster API's.
func IsNearMiss(group string) bool { return nearestOwnGroup(group) != "" }

// Headers returns those of a text. A manifest differs from a reference in that it has metadata or a spec beside its kind.
func (c Classifier) Headers(source string) (headers []Header) {
	const longestLine = 4000 // a longer one is generated, such as the JSON of an annotation
	eachAPIVersion(source, func(offset int, group string) {
		if !IsClusterAPIGroup(group) && len(c.Within([]string{group})) == 0 {
			return
		}
		from := max(offset-longestLine, 0)
		start := from + text.LineStart(source[from:offset], offset-from)
		line := text.Span{Start: start, End: text.LineEnd(source[:min(offset+longestLine, len(source))], offset)}
		before, keys := source[start:offset], map[string]string{}
		header := Header{Span: text.Span{Start: offset, End: line.End}, column: len(strings.TrimRight(before, `"'`))}
		if strings.Trim(before, " \t-\"'") == "" {
			addSiblings(keys, source, line, header.column)
		} else if next := text.NextLine(source, line.Start); echoes.MatchString(before) && next < len(source) {
			header.column = len(source[next:]) - len(strings.TrimLeft(source[next:], " \t"))
			addSiblings(keys, source, line, header.column)
		} else if strings.Contains(before, "{") && !strings.Contains(before, "#") {
			for _, match := range flowKey.FindAllStringSubmatch(line.In(source), -1) {
				keys[match[1]] = cmp.Or(keys[match[1]], match[2])
			}
		}
		if kind, hasKind := keys["kind"]; hasKind && len(keys) > 1 && (kind == "" || c.IsOurs(group, kind)) {
			header.Kind = strings.Clone(kind)
			headers = append(headers, header)
		}
	})
	return headers
}

// addSiblings notes the keys that stand in one mapping with a line's. It goes by indentation, since the text may not parse.
func addSiblings(keys map[string]string, source string, own text.Span, column int) {
	const farthest = 500 // lines, so that the cost stays linear
	// look reports whether the mapping may go on past a line.
	look := func(line string, isAbove bool) bool {
		content := strings.TrimLeft(line, " \t")
		if strings.TrimSpace(content) == "" || content[0] == '#' || strings.HasPrefix(content, "{{") {
			return true
		}
		key := strings.TrimLeft(content, "- ")
		indent := len(line) - len(content)
		if match := siblingKey.FindStringSubmatch(key); match != nil && len(line)-len(key) == column && (isAbove || indent == column) {
			keys[match[1]] = match[2]
		}
		_, hasKind := keys["kind"]
		return indent >= column && !strings.HasPrefix(content, "---") && (!hasKind || len(keys) < 2)
	}
	for at, n := text.NextLine(source, own.Start), 0; at < len(source) && n < farthest; at, n = text.NextLine(source, at), n+1 {
		if !look(source[at:text.LineEnd(source, at)], false) {
			break
		}
	}
	isFirstKey := strings.Contains(source[own.Start:min(own.Start+column, own.End)], "-")
	for at, n := own.Start, 0; !isFirstKey && at > 0 && n < farthest; n++ {
		end := len(strings.TrimRight(source[:at], "\r\n"))
		if at = text.LineStart(source, end); !look(source[at:end], true) {
			break
		}
	}
}
