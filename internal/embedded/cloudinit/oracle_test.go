package cloudinit_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/cloudinit"
	"github.com/capi-ls/capi-ls/internal/embedded/jinja"
	"github.com/capi-ls/capi-ls/internal/embedded/nodefile"
	"github.com/capi-ls/capi-ls/internal/embedded/shell"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// verdict is cloud-init's. Its Failure is syntax, render, yaml or decode, or "".
type verdict struct{ Failure, FirstFile, Script string }

func askCloudInit(t *testing.T, all []cloudinit.UserData) (verdicts []verdict) {
	const python = "/usr/bin/python3" // the one that a distribution's cloud-init is installed for
	if exec.Command(python, "-c", "import cloudinit.util, jinja2").Run() != nil {
		t.Skip("NOT RUN: cloud-init is not installed; on Debian, install the package cloud-init")
	}
	var rendered []string
	for _, u := range all {
		text, err := u.Render()
		if err != nil {
			t.Fatal(err)
		}
		rendered = append(rendered, text)
	}
	input, _ := json.Marshal(rendered)
	var complaints bytes.Buffer
	oracle := exec.Command(python, "testdata/oracle.py")
	oracle.Stdin, oracle.Stderr = bytes.NewReader(input), &complaints
	output, err := oracle.Output()
	if err != nil || json.Unmarshal(output, &verdicts) != nil || len(verdicts) != len(all) {
		t.Fatalf("the oracle failed: %v\n%s", err, &complaints)
	}
	return verdicts
}

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

func isRefused(r embedded.Reading) bool {
	return slices.ContainsFunc(r.Faults, func(f embedded.Fault) bool { return f.IsRefusal })
}

func withFile(content string) cloudinit.UserData {
	return cloudinit.UserData{Fields: map[string]any{"files": []any{map[string]any{"path": "/etc/a", "content": content}}}}
}

// expression returns a valid one, as words.
func expression(r *rand.Rand, depth int) string {
	if depth == 0 {
		return pick(r, "v1 . region", "ds . meta_data", "region", "'a'", `"}}"`, "1", "1.5", "1_0", "true", "nothing", "[ ]", "'a' 'b'")
	}
	form := pick(r, "X", "X ~ X", "X == X", "X or X", "not X", "( X )", "( X , )", "[ X , X ]", "{ 'k' : X }", "( X if X else X )",
		"( X ) | string",
		"( X ) | default ( X )", "( X is defined )", "( X is not eq 1 )", "'abc' [ 1 : ]", "dict ( k = X )", "X not in [ X ]", "- 1")
	for strings.Contains(form, "X") {
		form = strings.Replace(form, "X", expression(r, depth-1), 1)
	}
	return form
}

func template(r *rand.Rand) string {
	form := pick(r, "{{ E }}", "{{- E -}}", "{% if E %} a {% elif E %} b {% else %} c {% endif %}", "{% set x , y = E , 1 %}",
		"{% for x in [ E ] if x %} {{ loop . index }} {% endfor %}", "{% raw %} {{ .a }} {%- endraw %}", "{# E #}",
		"{% set x %} a {% endset %}")
	for strings.Contains(form, "E") {
		form = strings.Replace(form, "E", expression(r, r.IntN(3)), 1)
	}
	words := strings.Fields(form)
	for range r.IntN(3) {
		at := r.IntN(len(words))
		switch other := pick(r, ".", ",", "|", "(", ")", "[", "}", "}}", "{{", "%}", "{#", "$", `\`, "'", "if", "else", "is", "=", ":", "a",
			"!", "09"); r.IntN(3) {
		case 0:
			words[at] = ""
		case 1:
			words[at] = other
		default:
			words = slices.Insert(words, at, other)
		}
	}
	return "text " + strings.Join(words, " ") + " text"
}

// TestJinjaAgainstCloudInit allows a miss only where the template parses, and fails on the values that it computes with.
func TestJinjaAgainstCloudInit(t *testing.T) {
	r := rand.New(rand.NewPCG(24, 1))
	var sources []string
	var all []cloudinit.UserData
	for range 1600 {
		sources = append(sources, template(r))
		all = append(all, withFile(sources[len(sources)-1]))
	}
	counts := map[string]int{}
	for i, real := range askCloudInit(t, all) {
		refused := isRefused(all[i].Read())
		if counts[real.Failure]++; refused && real.Failure == "" || !refused && real.Failure == "syntax" {
			t.Errorf("%s: refused here: %v; cloud-init's failure: %q", sources[i], refused, real.Failure)
		} else if !refused && real.Failure != "" {
			counts["missed"]++
		}
	}
	if t.Log(counts); counts[""] < 500 || counts["syntax"] < 500 || counts["missed"] > 30 {
		t.Errorf("the cases are lopsided, or too many are missed: %v", counts)
	}
}

func awkward(r *rand.Rand) string {
	if r.IntN(3) > 0 {
		return "plain"
	}
	return pick(r, "a: b", "a:b", "a #b", "*", "!x", "!", "&a", "@a", "%a", "`a`", "'a", "'a'", `"a" b`, "[a", "[a]", "a,b", "- a", "|",
		"? a", "a:",
		"$6$x/y.", "ALL=(ALL) NOPASSWD:ALL", "é", "{{ region }}", "{{ nothing.a }}", "{{ ds.meta_data['hostname'] }}",
		`{{ ds.meta_data["hostname"] }}`,
		"{{ ds.meta_data.local-hostname }}", "${#a[@]}", "{%p}", "a\nb", "a\n  b", "{{ .Go }}", `a\b`)
}

func content(r *rand.Rand) string {
	var lines string
	for range 1 + r.IntN(4) {
		lines += pick(r, "a", "a", "b: c", "  d", "", "\te", "# f", "---", "{# g #}", "{% set h = 1 %}", "{%- set h = 1 -%}", "{{ 'i' }}",
			"{{- 'j' }}",
			"{% raw %}{{ .k }}{% endraw %}", "l {# m #}") + pick(r, "\n", "\n", "\n", "\r\n")
	}
	return lines + "end\n"
}

func TestUserDataAgainstCloudInit(t *testing.T) {
	r := rand.New(rand.NewPCG(24, 2))
	var all []cloudinit.UserData
	var files []nodefile.File
	for range 1500 {
		file := nodefile.File{Path: "/etc/a", Content: content(r), ByCloudInit: true}
		if r.IntN(5) == 0 {
			file.Encoding = pick(r, "base64", "gzip+base64", "gzip")
			file.Content = pick(r, "YQ==", "YQ", "YWJj\nZGVm", "a b!", "é", "H4sIAAAAAAACA0sEAEO+t+gBAAAA", "H4sIAAAAAAACA0sE")
		}
		u := cloudinit.UserData{Fields: map[string]any{
			"files": []any{map[string]any{"path": file.Path, "content": file.Content, "encoding": file.Encoding}},
		}}
		switch r.IntN(5) {
		case 0:
			u.Fields["users"] = []any{map[string]any{"name": "ops", "sudo": awkward(r), "passwd": awkward(r),
				"sshAuthorizedKeys": []any{awkward(r)}}}
		case 1:
			u.Fields["preKubeadmCommands"] = []any{"echo " + awkward(r), "echo " + awkward(r)}
		case 2:
			u.Fields["mounts"], u.Fields["ntp"] = []any{[]any{awkward(r), "/data"}}, map[string]any{"servers": []any{awkward(r)}}
		case 3:
			u.Settings = []string{awkward(r)}
		}
		all, files = append(all, u), append(files, file)
	}
	counts := map[string]int{}
	for i, real := range askCloudInit(t, all) {
		whole := all[i].Reduced().Read()
		if counts[real.Failure]++; (isRefused(whole) || isRefused(files[i].Read())) != (real.Failure != "") {
			t.Errorf("%q %q: cloud-init's failure is %q, and here: %+v", all[i].Fields, all[i].Settings, real.Failure, whole.Faults)
		}
		if real.Failure != "" || files[i].Encoding != "" || files[i].Content[0] == ' ' { // YAML takes a later line for a comment
			continue
		}
		jinja.Through(files[i].Content, "      ", func(printed string) embedded.Reading {
			if !slices.Equal(strings.Fields(printed), strings.Fields(real.FirstFile)) && !placeholder.IsUnknown(printed) {
				t.Errorf("%q is read as %q, and written as %q", files[i].Content, printed, real.FirstFile)
			}
			return embedded.Reading{}
		})
	}
	if t.Log(counts); len(counts) < 5 || counts[""] < 500 {
		t.Errorf("the cases are lopsided: %v", counts)
	}
}

func TestCommandsAgainstDash(t *testing.T) {
	if _, err := exec.LookPath("dash"); err != nil {
		t.Skip("NOT RUN: dash is not installed")
	}
	r := rand.New(rand.NewPCG(24, 3))
	var all []cloudinit.UserData
	var commands [][]string
	for range 200 {
		var lines []string
		for range 1 + r.IntN(3) {
			lines = append(lines, pick(r, "a", "a | b", "if a; then b", "fi", `echo "a`, "echo 'a' \"$(b)\"", "a <(b)", "a=(b c)", "a <<< b",
				"a && && b",
				"function f { a; }", "f() { a; }", "for ((;;)); do a; done", "cat <<E\na\nE", "echo {{ region }}", "echo $((1 + 2))", "(a"))
		}
		all, commands = append(all, cloudinit.UserData{Fields: map[string]any{"postKubeadmCommands": lines}}), append(commands, lines)
	}
	for i, real := range askCloudInit(t, all) {
		parse := exec.Command("dash", "-n")
		parse.Stdin = strings.NewReader(real.Script)
		fails, faults := parse.Run() != nil, shell.Commands{Lines: commands[i], Dialect: shell.Sh, IsJinja: true}.Read().Faults
		if fails != (faults != nil) {
			t.Errorf("%q: dash fails: %v, and here: %+v", commands[i], fails, faults)
		}
	}
}

func FuzzUserData(f *testing.F) {
	r := rand.New(rand.NewPCG(24, 4))
	for range 50 {
		f.Add(template(r) + content(r))
	}
	f.Fuzz(func(t *testing.T, source string) {
		u := withFile(source)
		u.Fields["bootCommands"], u.Settings = []any{source}, []string{source}
		faults := slices.Concat(u.Read().Faults, shell.Commands{Lines: []string{source}, IsJinja: true, Dialect: shell.Dash}.Read().Faults)
		for _, path := range []string{"/a.toml", "/a.json", "/a.yaml", "/a.sh", "/etc/systemd/system/a.service"} {
			faults = append(faults, nodefile.File{Path: path, Content: source, ByCloudInit: true}.Read().Faults...)
		}
		for _, fault := range faults {
			if fault.Span != nil && (fault.Span.Start > fault.Span.End || fault.Span.End > len(source)) {
				t.Errorf("%+v is at %v", fault, *fault.Span)
			}
		}
	})
}
