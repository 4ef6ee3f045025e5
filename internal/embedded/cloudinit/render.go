// Package cloudinit renders a node's user data with Cluster API's own renderer, and follows it through Jinja and YAML as cloud-init
// does. What the files and the commands in it then hold is for other packages.
package cloudinit

import (
	"slices"
	"strconv"
	"strings"

	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/pkg/cloudinit"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// UserData is what a bootstrap provider prints into a cloud-config. The paths of its faults are those of Fields, or an index under
// "settings".
type UserData struct {
	// Fields has kubeadm's names: files, users, preKubeadmCommands, and the others of Printed.
	Fields map[string]any
	// Settings are strings that reach the user data through a YAML encoder, such as those of kubeadm's own configuration.
	Settings []string
}

// Printed are the fields of a kubeadm configuration that its templates print.
var Printed = []string{"files", "bootCommands", "preKubeadmCommands", "postKubeadmCommands", "ntp", "users", "diskSetup", "mounts"}

// Input returns what Cluster API's renderers take. A field of the wrong type, which the schema refuses, is left out.
func Input(fields map[string]any) *cloudinit.NodeInput {
	var spec bootstrapv1.KubeadmConfigSpec
	embedded.Convert(fields, &spec)
	for i, file := range spec.Files {
		if file.ContentFormat == bootstrapv1.FileContentFormatTemplate && strings.Contains(file.Content, "{{") {
			spec.Files[i].Content = placeholder.StandIn("a template's output")
		}
	}
	input := &cloudinit.NodeInput{BaseUserData: cloudinit.BaseUserData{
		AdditionalFiles: spec.Files, BootCommands: spec.BootCommands, PreKubeadmCommands: spec.PreKubeadmCommands,
		PostKubeadmCommands: spec.PostKubeadmCommands, Users: spec.Users, Mounts: spec.Mounts,
	}}
	if spec.NTP.IsDefined() {
		input.NTP = &spec.NTP
	}
	if spec.DiskSetup.IsDefined() {
		input.DiskSetup = &spec.DiskSetup
	}
	return input
}

// field is a string of the configuration, and the span of the user data that it became.
type field struct {
	path    manifest.Path
	written string
	printed text.Span
}

type rendering struct {
	text string
	// fields are in the order in which they are printed.
	fields []field
}

// These go around each string while it is rendered. They are printable, so that %q leaves them alone, and of no use in a configuration.
const (
	opening   = "⸦"
	separator = "⸬"
	closing   = "⸧"
)

// Render returns the user data of a node that joins, without the configuration of kubeadm itself and without certificates.
func (u UserData) Render() (string, error) {
	r, err := u.render()
	return r.text, err
}

func (u UserData) render() (r rendering, err error) {
	var fields []field
	mark := func(path manifest.Path, written, printed string) string {
		if written == "" || strings.ContainsAny(written, opening+closing) {
			return printed
		}
		fields = append(fields, field{path: slices.Clone(path), written: written})
		return opening + strconv.Itoa(len(fields)-1) + separator + printed + closing
	}
	var marked map[string]any
	embedded.Convert(u.Fields, &marked)
	manifest.Walk(u.Fields, nil, func(path manifest.Path, value any) {
		if written, isString := value.(string); isString && path.Last() != "contentFormat" && path.Last() != "partitionType" {
			manifest.Set(marked, path, mark(path, written, written))
		}
	})
	input := Input(marked)
	for i, setting := range u.Settings {
		encoded, _ := yaml.Marshal(setting) // a string always can be
		input.JoinConfiguration += "setting: " + mark(manifest.Path{"settings"}.Index(i), setting, strings.TrimSpace(string(encoded))) + "\n"
	}
	output, err := cloudinit.NewNode(input)

	var printed strings.Builder
	for i, piece := range strings.Split(strings.ReplaceAll(string(output), "\r\n", "\n"), opening) {
		number, rest, _ := strings.Cut(piece, separator)
		inside, after, isClosed := strings.Cut(rest, closing)
		index, notNumber := strconv.Atoi(number)
		if i == 0 || !isClosed || notNumber != nil || index < 0 || index >= len(fields) {
			printed.WriteString(piece)
			continue
		}
		fields[index].printed = text.Span{Start: printed.Len(), End: printed.Len() + len(inside)}
		r.fields = append(r.fields, fields[index])
		printed.WriteString(inside + after)
	}
	r.text = printed.String()
	return r, err
}

// fieldAt returns the field that printed a span, or else the last before it.
func (r rendering) fieldAt(span text.Span) field {
	after, _ := slices.BinarySearchFunc(r.fields, span.Start+1, func(f field, start int) int { return f.printed.Start - start })
	if after < len(r.fields) && r.fields[after].printed.Start < span.End && (after == 0 || r.fields[after-1].printed.End <= span.Start) {
		return r.fields[after]
	}
	return r.fields[max(after-1, 0)]
}

// leadBack moves a fault from the user data to the characters that were written.
func (r rendering) leadBack(fault *embedded.Fault) {
	f := r.fieldAt(*fault.Span)
	span := text.Span{Start: max(fault.Span.Start, f.printed.Start), End: min(fault.Span.End, f.printed.End)}
	if fault.Path, fault.Span = f.path, nil; span.Start >= span.End {
		return
	}
	printed := f.printed.In(r.text)
	start, end := f.offsetOf(printed, span.Start-f.printed.Start), f.offsetOf(printed, span.End-f.printed.Start)
	if start < end {
		fault.Span = &text.Span{Start: start, End: end}
	}
	if fault.Span == nil || fault.Span.In(f.written) != span.In(r.text) {
		fault.Instead = ""
	}
}

func (f field) isCommand() bool { return strings.HasSuffix(f.path[0], "Commands") }

// offsetOf undoes the escapes of a command, or the indentation and the quotes of any other string.
func (f field) offsetOf(printed string, offset int) int {
	at := 0
	for i, character := range f.written {
		written := string(character)
		if f.isCommand() {
			written = strconv.Quote(written)
			written = written[1 : len(written)-1]
		}
		skipped := strings.Index(printed[at:], written)
		if character == '\r' && !f.isCommand() {
			continue
		} else if skipped < 0 || at+skipped >= offset {
			return i
		}
		at += skipped + len(written)
	}
	return len(f.written)
}
