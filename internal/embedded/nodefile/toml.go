package nodefile

import (
	"errors"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

const containerdConfig = "/etc/containerd/config.toml"

// readTOML uses the parser that containerd does.
func readTOML(f File, content string) embedded.Reading {
	r, holes := embedded.ReadBy("the TOML parser"), embedded.HolesIn(content)
	source := []byte(holes.AsNumbers())
	var config map[string]any
	err := toml.Unmarshal(source, &config)
	if err == nil {
		if f.Path == containerdConfig {
			checkContainerd(&r, content, config, entriesOf(source))
		}
		return r
	}
	offset, isSyntax := offsetOfTOMLError(source, err)
	if holes.OnLine(offset) || !isSyntax && holes.HasLinesBefore(offset) {
		r.Skip(path.Base(f.Path)+" cannot be read as TOML before its variables are filled in", embedded.TryOnNode)
		return r
	}
	fault := r.Add(embedded.FileContent, embedded.LineAt(content, offset), "%s is not valid TOML: %s", path.Base(f.Path),
		strings.TrimPrefix(err.Error(), "toml: "))
	if fault.IsRefusal = f.Path == containerdConfig; fault.IsRefusal {
		fault.Message += ", so containerd does not start"
	}
	return r
}

// entry is a table's header or a key with its value.
type entry struct {
	path   manifest.Path
	offset int
}

func entriesOf(source []byte) (entries []entry) {
	var parser unstable.Parser
	var table manifest.Path
	for parser.Reset(source); parser.NextExpression(); {
		var e entry
		if parser.Expression().Kind == unstable.KeyValue {
			e.path = table
		}
		for key := parser.Expression().Key(); key.Next(); {
			e.path, e.offset = e.path.Child(string(key.Node().Data)), int(key.Node().Raw.Offset)
		}
		if entries = append(entries, e); parser.Expression().Kind != unstable.KeyValue {
			table = e.path
		}
	}
	return entries
}

// offsetOfTOMLError also finds a key or a table that is there twice, for which the library has no position.
func offsetOfTOMLError(source []byte, err error) (offset int, isSyntax bool) {
	if failure, hasPosition := errors.AsType[*toml.DecodeError](err); hasPosition {
		line, _ := failure.Position()
		return embedded.OffsetOfLine(string(source), line), true
	}
	entries := entriesOf(source)
	if entries == nil {
		return 0, false
	}
	at := sort.Search(len(entries)-1, func(i int) bool {
		return toml.Unmarshal(source[:text.LineStart(string(source), entries[i+1].offset)], new(map[string]any)) != nil
	})
	return entries[at].offset, false
}

// checkContainerd finds settings that parse and do not work. Which containerd the node has is not known.
func checkContainerd(r *embedded.Reading, content string, config map[string]any, entries []entry) {
	report := func(at manifest.Path, format string, args ...any) {
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.path.Under(at) }); i >= 0 {
			r.Add(embedded.FileContent, embedded.LineAt(content, entries[i].offset), format, args...)
		}
	}
	version, _ := config["version"].(int64)
	for _, plugin := range manifest.Keys(manifest.Map(config, manifest.Path{"plugins"})) {
		at := manifest.Path{"plugins", plugin}
		if (version == 2 || version == 3) && strings.Count(plugin, ".") < 3 && !strings.ContainsAny(plugin, "0123456789") {
			report(at, "with version %d a plugin needs its whole name in quotes, such as \"io.containerd.grpc.v1.cri\", "+
				"so containerd refuses %q", version, plugin)
		}
		if registry := at.Child("registry"); manifest.String(config, registry.Child("config_path")) != "" &&
			len(manifest.Map(config, registry.Child("mirrors"))) > 0 {
			report(registry.Child("mirrors"), "containerd's CRI plugin refuses mirrors beside config_path, so the kubelet has no runtime")
		}
	}
}
