package cloudinit

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/jinja"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

const judge = "Cluster API's renderer, Jinja and YAML"

// Read implements embedded.Text.
func (u UserData) Read() embedded.Reading {
	rendered, err := u.render()
	if err != nil {
		return embedded.Unread("Cluster API cannot render its user data", "correct its errors")
	} else if rendered.fields == nil {
		return embedded.ReadBy(judge)
	}
	t, r := rendered.parseJinja()
	if t == nil {
		return r.Map(rendered.leadBack)
	}
	for _, read := range t.Reads {
		checkRead(&r, read)
	}
	r.Include(nil, embedded.ReadOutputs(t.Parts, readYAML).Map(rendered.explainYAML))
	return r.Map(rendered.leadBack)
}

const dropsAll = "cloud-init drops all of the bootstrap data, since "

// parseJinja reports the first syntax error of each field. The template is nil if there is one.
func (r rendering) parseJinja() (*jinja.Template, embedded.Reading) {
	const mostFaults = 20
	reading, source := embedded.ReadBy(judge), r.text
	for range mostFaults {
		t, failure := jinja.Parse(source, "")
		if failure == nil && source == r.text {
			return t, reading
		} else if failure == nil {
			break
		}
		f, tag := r.fieldAt(failure.Span), failure.Span.In(source)
		why := failure.Message + "; put text for another program between {% raw %} and {% endraw %}"
		if _, alone := jinja.Parse(f.written, ""); alone == nil && f.isCommand() {
			why = "the provider escapes a command's double quotes, backslashes and newlines first; use single quotes, on one line"
		} else if alone == nil && f.path[0] == "settings" {
			why = "the provider doubles the single quotes in this value first; use double quotes"
		}
		if placeholder.IsUnknown(tag) && !strings.HasPrefix(strings.TrimLeft(tag, "{- "), ".") {
			reading.Skip("a Jinja tag does not parse without the value of a placeholder", embedded.GiveValues)
		} else {
			reading.Add(embedded.Jinja, failure.Span, "%sJinja cannot parse this: %s", dropsAll, why).IsRefusal = true
		}
		end := max(f.printed.End, failure.Span.Start+len("{{"))
		source = source[:f.printed.Start] + strings.ReplaceAll(source[f.printed.Start:end], "{", " ") + source[end:]
		if strings.Contains(f.written, "{%") { // what is left may lack the other half of a pair
			break
		}
	}
	return nil, reading
}

// These are the variables that cloud-init gives a template. Each key of v1 is one too.
var (
	v1Keys = []string{
		"_beta_keys", "availability_zone", "cloud_id", "cloud_name", "distro", "distro_release", "distro_version", "instance_id",
		"kernel_release", "local_hostname", "machine", "platform", "public_ssh_keys", "python_version", "region", "subplatform",
		"system_platform", "variant",
	}
	variables = append([]string{
		"base64_encoded_keys", "ds", "features", "merged_cfg", "merged_system_cfg", "sensitive_keys", "sys_info", "userdata", "v1",
		"vendordata", "cycler", "dict", "joiner", "lipsum", "namespace", "range", "self",
	}, v1Keys...)
)

// checkRead finds a name that is not there whichever the datasource is.
func checkRead(r *embedded.Reading, read jinja.Read) {
	at, candidates := 0, variables
	switch names := read.Names; {
	case !slices.Contains(variables, names[0]):
	case len(names) > 1 && names[0] == "v1" && !slices.Contains(v1Keys, names[1]) && !slices.Contains(methods, names[1]):
		at, candidates = 1, v1Keys
	case len(names) > 1 && names[0] == "ds" && names[1] != "meta_data" && text.IsSlip(strings.ToLower(names[1]), "meta_data"):
		at, candidates = 1, []string{"meta_data"}
	default:
		return
	}
	missing := strings.Join(read.Names[:at+1], ".")
	switch {
	case placeholder.IsUnknown(missing):
	case read.IsSubtracted:
		r.Add(embedded.Jinja, read.Spans[at], "%sJinja takes the dash for a minus sign, and has no %s to subtract; write an underscore",
			dropsAll, missing).IsRefusal = true
	case read.IsNeeded || at < len(read.Names)-1:
		fault := r.Add(embedded.Jinja, read.Spans[at], "%sJinja has no %s", dropsAll, missing)
		fault.IsRefusal = true
		fault.Suggest(read.Names[at], candidates)
	case read.IsPrinted:
		r.Add(embedded.Jinja, read.Spans[at], "cloud-init has no %s, and writes CI_MISSING_JINJA_VAR/%s in its place", missing, read.Names[at]).
			Suggest(read.Names[at], candidates)
	}
}

// methods are those of a Python dictionary.
var methods = []string{"get", "items", "keys", "values", "copy", "pop", "update", "setdefault"}

// readYAML parses the user data once Jinja is done with it.
func readYAML(source string) embedded.Reading {
	r := embedded.ReadBy(judge)
	// cloud-init's parser takes a tab at the start of a block for text, where Go's refuses it, and is stricter about a block's header.
	source = strings.ReplaceAll(strings.ReplaceAll(source, "      \t", "      x"), "\n    content: |#", "\n    content: |!")
	var root yaml.Node
	if yaml.Unmarshal([]byte(source), &root) == nil {
		findMisread(&r, source, &root, "")
		return r
	}
	// The parser often names the line where a mapping began. The fault is in the first line with which the text no longer parses.
	var ends []int
	for offset := 0; offset < len(source); ends = append(ends, offset) {
		offset = text.NextLine(source, offset)
	}
	line := sort.Search(len(ends)-1, func(i int) bool { return yaml.Unmarshal([]byte(source[:ends[i]]), &yaml.Node{}) != nil })
	r.Add(embedded.CloudConfig, embedded.LineAt(source, ends[line]-1), "it is then not valid YAML").IsRefusal = true
	return r
}

// findMisread finds the strings that YAML takes for something else. key is the last above the node.
func findMisread(r *embedded.Reading, source string, node *yaml.Node, key string) {
	line := func() text.Span { return embedded.LineAt(source, embedded.OffsetOfLine(source, node.Line)) }
	if node.Style&yaml.TaggedStyle != 0 && !slices.Contains([]string{"!", "!!str", "!!int", "!!bool", "!!null", "!!binary"}, node.Tag) {
		r.Add(embedded.CloudConfig, line(), "YAML takes it for a tag").IsRefusal = true
	} else if node.Kind == yaml.MappingNode && slices.Contains([]string{"ssh_authorized_keys", "servers", "mounts", "extra_opts"}, key) {
		r.Add(embedded.CloudConfig, line(), "YAML takes it for a mapping")
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode {
			key = node.Content[i-i%2].Value
		}
		findMisread(r, source, child, key)
	}
}

// explainYAML words a fault by the field that printed it.
func (r rendering) explainYAML(fault *embedded.Fault) {
	f := r.fieldAt(*fault.Span)
	switch {
	case f.path.Last() == "content" && strings.ContainsFunc(fault.Span.In(r.text), isControl):
		fault.Message = dropsAll + "YAML cannot hold this line's control character; encode the file with base64"
	case f.path.Last() == "content" && strings.HasPrefix(strings.TrimSpace(f.written), "{%"),
		f.path.Last() == "content" && strings.HasPrefix(strings.TrimSpace(f.written), "{#"):
		fault.Message = dropsAll + "Jinja joins the file's first two lines, which leaves this one indented less than the first; " +
			"begin the file with a line of its own text"
	case f.path.Last() == "content":
		fault.Message = dropsAll + "this line is indented less than the file's first, which ends the YAML block that the provider prints"
	case fault.IsRefusal:
		fault.Message = dropsAll + "the provider prints this without quotes, and " + fault.Message + "; put quotes inside the string"
		fault.Span = &f.printed
	default:
		fault.Message = "the provider prints this without quotes, and " + fault.Message + ", so the node does not get it"
		fault.Span = &f.printed
	}
}

func isControl(character rune) bool {
	return unicode.IsControl(character) && !unicode.IsSpace(character)
}

// InstanceData returns the first Jinja expression of a text that only cloud-init can fill in, or nil.
func InstanceData(source string) *text.Span {
	if t, _ := jinja.Parse(source, ""); t != nil {
		for _, read := range t.Reads {
			for _, part := range t.Parts {
				if slices.Contains(variables, read.Names[0]) && part.Span.Covers(read.Spans[0]) {
					return &part.Span
				}
			}
		}
	}
	return nil
}
