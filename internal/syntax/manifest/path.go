package manifest

import (
	"slices"
	"strconv"
	"strings"
)

// Path leads from an object's root to a value. A list index is its decimal text, as in a JSON pointer.
type Path []string

// P makes a path from keys joined by dots.
func P(dotted string) Path {
	if dotted == "" {
		return nil
	}
	return strings.Split(dotted, ".")
}

// Child returns a new path with segments added.
func (p Path) Child(segments ...string) Path { return slices.Concat(p, segments) }

// Dot returns a new path with keys added that are joined by dots.
func (p Path) Dot(dotted string) Path { return p.Child(P(dotted)...) }

// Index returns the path of a list's item.
func (p Path) Index(i int) Path { return p.Child(strconv.Itoa(i)) }

// Parent returns the path without its last segment.
func (p Path) Parent() Path { return p[:max(len(p)-1, 0)] }

// Last returns the last segment, or "" for the root.
func (p Path) Last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// Field returns the last segment that is not an index.
func (p Path) Field() string {
	for len(p) > 0 && IsIndex(p.Last()) {
		p = p.Parent()
	}
	return p.Last()
}

// Equal reports whether two paths are the same.
func (p Path) Equal(other Path) bool { return slices.Equal(p, other) }

// Under reports whether p is prefix or lies below it. "*" in prefix matches any segment.
func (p Path) Under(prefix Path) bool {
	return len(p) >= len(prefix) && slices.EqualFunc(p[:len(prefix)], prefix, func(a, b string) bool { return a == b || b == "*" })
}

// Matches reports whether p is pattern, in which "*" matches any segment.
func (p Path) Matches(pattern Path) bool { return len(p) == len(pattern) && p.Under(pattern) }

// Overlaps reports whether either path lies under the other.
func (p Path) Overlaps(other Path) bool { return p.Under(other) || other.Under(p) }

// Common returns how many leading segments two paths share.
func (p Path) Common(other Path) int {
	n := 0
	for n < len(p) && n < len(other) && p[n] == other[n] {
		n++
	}
	return n
}

// String writes the path as Kubernetes does: spec.files[0].path.
func (p Path) String() string {
	var out strings.Builder
	for i, segment := range p {
		switch {
		case IsIndex(segment) || strings.Contains(segment, "."):
			out.WriteString("[" + segment + "]")
		case i > 0:
			out.WriteString("." + segment)
		default:
			out.WriteString(segment)
		}
	}
	return out.String()
}

var (
	pointerEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Pointer writes the path as a JSON pointer.
func (p Path) Pointer() string {
	var out strings.Builder
	for _, segment := range p {
		out.WriteString("/" + pointerEscaper.Replace(segment))
	}
	return out.String()
}

// ParsePointer reads a JSON pointer.
func ParsePointer(pointer string) Path {
	path := Path(strings.Split(pointer, "/")[1:])
	for i, segment := range path {
		path[i] = pointerUnescaper.Replace(segment)
	}
	return path
}

// IsIndex reports whether a segment is a list index.
func IsIndex(segment string) bool {
	return segment != "" && strings.Trim(segment, "0123456789") == ""
}

// listKeys are the fields by which Cluster API's errors name a list's items.
var listKeys = []string{"name", "class"}

// ParseField reads a field name from a Kubernetes error. Such names do not escape dots, and may
// name a list's item by its key, so they are read against the value that was validated.
func ParseField(root any, field string) Path {
	var path Path
	for current := root; field != ""; {
		var segment string
		segment, field = cutSegment(current, strings.TrimPrefix(field, "."))
		if list, ok := current.([]any); ok {
			segment = itemIndex(list, segment)
		}
		path = append(path, segment)
		current, _ = Get(current, Path{segment})
	}
	return path
}

func cutSegment(parent any, field string) (segment, rest string) {
	if inside, ok := strings.CutPrefix(field, "["); ok {
		segment, rest, _ = strings.Cut(inside, "]")
		return segment, rest
	}
	end := strings.IndexAny(field, ".[")
	if end < 0 {
		return field, ""
	}
	fields, _ := parent.(map[string]any)
	for key := range fields {
		if rest, ok := strings.CutPrefix(field, key); ok && len(key) > end && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			end = len(key)
		}
	}
	return field[:end], field[end:]
}

func itemIndex(list []any, segment string) string {
	for _, key := range listKeys {
		if i := slices.IndexFunc(list, func(item any) bool { return String(item, Path{key}) == segment }); i >= 0 {
			return strconv.Itoa(i)
		}
	}
	return segment
}
