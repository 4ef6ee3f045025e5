package ignition

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/pkg/ignition"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/cloudinit"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Fields are those of a bootstrap configuration that a provider prints into a text of its own, which it translates strictly.
type Fields struct {
	Language Language
	// Values has kubeadm's names, as in cloudinit.UserData.
	Values map[string]any
}

// Render returns the Ignition configuration of a kubeadm node, without kubeadm's own configuration and without certificates.
func (f Fields) Render() (string, error) {
	rendered, _, err := ignition.NewNode(&ignition.NodeInput{NodeInput: cloudinit.Input(f.Values)})
	return string(rendered), err
}

// Read implements embedded.Text.
func (f Fields) Read() embedded.Reading {
	r := embedded.ReadBy(f.Language.reader())
	var values map[string]any
	embedded.Convert(f.Values, &values)
	for _, entry := range manifest.Expand(values, manifest.P("files.*")) {
		if file := manifest.Map(values, entry); file != nil {
			checkFile(&r, entry, file)
			fillHoles(file)
		}
	}
	if f.refusal(values) == "" {
		return r
	}
	// The translator's positions are in the provider's text, so each entry is tried alone.
	for _, list := range []string{"files", "users", "mounts", "diskSetup.partitions", "diskSetup.filesystems"} {
		for _, entry := range manifest.Expand(values, manifest.P(list).Child("*")) {
			item, _ := manifest.Get(values, entry)
			f.blame(&r, entry, item)
		}
	}
	if !slices.ContainsFunc(r.Faults, func(fault embedded.Fault) bool { return fault.IsRefusal }) {
		r.Skip(f.Language.reader()+" refuses the provider's text, and no one entry is the cause", embedded.TryOnNode)
	}
	return r
}

// checkFile finds what is translated without complaint, and is not what was meant.
func checkFile(r *embedded.Reading, entry manifest.Path, file map[string]any) {
	written := manifest.String(file["permissions"], nil)
	if mode, err := strconv.Atoi(written); err == nil && written[0] != '0' && len(written) == len("644") &&
		!strings.ContainsAny(written, "89") {
		fault := r.AddAt(embedded.Ignition, entry.Child("permissions"), "Ignition takes this for a decimal number, which is mode %#o", mode)
		fault.Instead = "0" + written
	}
	if manifest.Bool(file["append"], nil) {
		r.AddAt(embedded.Ignition, entry.Child("append"), "the provider leaves append out of Ignition, so this text replaces the whole file")
	}
}

// fillHoles gives a valid value to each field of a file that is not known.
func fillHoles(file map[string]any) {
	for key, valid := range map[string]string{"path": "/" + manifest.String(file["path"], nil), "permissions": "0644", "owner": "root"} {
		if written := manifest.String(file[key], nil); embedded.IsOpaque(written) && !strings.HasPrefix(written, "/") {
			file[key] = valid
		}
	}
	if file["encoding"] != nil && embedded.IsOpaque(manifest.String(file["content"], nil)+manifest.String(file["encoding"], nil)) {
		file["content"] = ""
	}
}

// refusal returns why the translator refuses the provider's text, or "".
func (f Fields) refusal(values map[string]any) string {
	if f.Language == Butane {
		return butaneRefusal(values)
	}
	_, err := Fields{Values: values}.Render()
	if err == nil {
		return ""
	}
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	reason := lines[len(lines)-1]
	if match := lineInError().FindStringSubmatch(reason); match != nil {
		return match[2]
	}
	return reason[strings.LastIndex(reason, ": ")+1:]
}

// butaneRefusal translates the files as the providers print them, whose renderers cannot be linked: nothing is quoted.
func butaneRefusal(values map[string]any) string {
	source := "variant: fcos\nversion: 1.4.0\nstorage:\n  files:\n"
	for _, file := range cloudinit.Input(values).AdditionalFiles {
		tag := ""
		if file.Encoding == "base64" {
			tag = "!!binary "
		}
		source += fmt.Sprintf("  - path: %s\n    mode: %s\n    contents:\n      inline: %s|\n        %s\n",
			file.Path, file.Permissions, tag, strings.ReplaceAll(file.Content, "\n", "\n        "))
	}
	if remarks := Butane.translate(source); remarks != nil {
		return remarks[0].message
	}
	return ""
}

// blame reports an entry that is refused alone, at the field without which it is refused no longer, or for another reason.
func (f Fields) blame(r *embedded.Reading, entry manifest.Path, item any) {
	alone := func(item any) string {
		values := map[string]any{}
		manifest.Set(values, entry.Parent(), []any{item})
		return strings.TrimSpace(f.refusal(values))
	}
	reason, at := alone(item), entry
	if reason == "" {
		return
	}
	fields := manifest.Map(item, nil)
	for _, key := range manifest.Keys(fields) {
		changed := maps.Clone(fields)
		if delete(changed, key); key == "path" || key == "name" || key == "device" {
			changed[key] = "/valid"
		}
		if alone(changed) != reason && len(at) == len(entry) {
			at, item = entry.Child(key), fields[key]
		}
	}
	if entry[0] == "files" && fields["permissions"] == nil && len(at) == len(entry) {
		at, item, reason = entry.Child("path"), nil, reason+"; give the file permissions"
	}
	if at.Last() != "content" && manifest.HoldsUnknown(item) {
		return
	}
	r.AddAt(embedded.Ignition, at, "the provider prints this into a text that %s refuses (%s), so no Machine gets bootstrap data",
		f.Language.reader(), reason).IsRefusal = true
}
