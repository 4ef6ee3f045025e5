package manifest

import "testing"

func TestParseField(t *testing.T) {
	root, _ := ParseValue(`{labels: {a.b/c: x}, workers: [{name: first}, {name: md-0, class: x}]}`)
	for field, want := range map[string]Path{
		"labels.a.b/c":        {"labels", "a.b/c"},
		"labels[a.b/c]":       {"labels", "a.b/c"},
		"workers[1].class":    {"workers", "1", "class"},
		"workers[md-0].class": {"workers", "1", "class"},
		"absent.child":        {"absent", "child"},
	} {
		if got := ParseField(root, field); !got.Equal(want) {
			t.Errorf("%s gives %q, want %q", field, got, want)
		}
	}
}

func FuzzPath(f *testing.F) {
	f.Add("a/b", "~0.x[1]")
	f.Fuzz(func(t *testing.T, first, second string) {
		path := Path{first, second}
		if got := ParsePointer(path.Pointer()); !got.Equal(path) {
			t.Errorf("%q comes back from its pointer as %q", path, got)
		}
		if field := first + second; len(ParseField(map[string]any{first: []any{second}}, field)) > len(field) {
			t.Errorf("%q gives more segments than it has bytes", field)
		}
	})
}
