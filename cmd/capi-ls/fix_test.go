package main

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var fixable = machine("a", "size: smal # größe", "image: 1.30")

func TestFixTakesUnsafeFixesOnlyWhenAsked(t *testing.T) {
	u := newUser(t, map[string]string{"a.yaml": fixable})
	u.run("check --diff", 1, "--- a/a.yaml", "+  image: \"1.30\"", "would fix 1 finding")
	if u.read("a.yaml") != fixable {
		t.Error("--diff changes the file")
	}
	u.run("check --fix", 1, "fixed 1 finding in 1 file", "1 error")
	u.run("check --fix --unsafe", 0, "fixed 1 finding")
	if got := u.read("a.yaml"); got != machine("a", "size: small # größe", `image: "1.30"`) {
		t.Errorf("the file is now:\n%s", got)
	}
	u.run("check --unsafe", 2, "goes with")
}

func TestFixKeepsTheEncodingAndLineEnds(t *testing.T) {
	windows := func(content string) string { return strings.ReplaceAll(content, "\n", "\r\n") }
	utf16 := func(content string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows(content))
		return encoded
	}
	u := newUser(t, nil)
	for name, save := range map[string]func(string) string{"bom.yaml": func(s string) string { return "\uFEFF" + windows(s) },
		"utf16.yaml": utf16} {
		u.write(name, save(fixable))
		u.run("check --fix --crds crds "+name, 1, "fixed 1")
		if got := u.read(name); got != save(strings.Replace(fixable, "1.30", `"1.30"`, 1)) {
			t.Errorf("%s is now %q", name, got)
		}
	}
	latin1 := strings.Replace(fixable, "größe", "gr\xf6\xdfe", 1)
	u.write("latin1.yaml", latin1)
	if u.run("check --fix --crds crds latin1.yaml", 2, "latin1.yaml was not written", "UTF-8"); u.read("latin1.yaml") != latin1 {
		t.Error("a file that is not UTF-8 loses characters")
	}
}

// A new file takes the place of the old one, so a kill at any moment leaves one of the two whole.
func TestFixReplacesTheFileAndKeepsItsModeAndLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("modes and links are Unix's")
	}
	u := newUser(t, map[string]string{"real/a.txt": fixable})
	for _, err := range []error{os.Chmod(u.path("real/a.txt"), 0o640), os.Symlink("real/a.txt", u.path("a.yaml"))} {
		if err != nil {
			t.Fatal(err)
		}
	}
	old, _ := os.Stat(u.path("real/a.txt"))
	u.run("check --fix", 1, "fixed 1")
	info, _ := os.Stat(u.path("real/a.txt"))
	entries, _ := os.ReadDir(u.path("real"))
	if info.Mode().Perm() != 0o640 || len(entries) != 1 || os.SameFile(old, info) || !strings.Contains(u.read("real/a.txt"), `"1.30"`) {
		t.Errorf("the mode is %v, the folder holds %v, and the text is:\n%s", info.Mode(), entries, u.read("real/a.txt"))
	}
}
