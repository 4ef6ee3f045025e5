package nodefile

import (
	"path"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// ownSections has, for each type of unit, the section that it has besides Unit and Install.
var ownSections = map[string]string{
	".service": "Service", ".socket": "Socket", ".timer": "Timer", ".mount": "Mount", ".automount": "Automount", ".path": "Path",
	".slice": "Slice", ".target": "Unit",
}

// commonKeys has, by section, the keys that are often written. Each belongs in no other section of a service. systemd has many more,
// so only a key that is nearly one of these counts as unknown.
var commonKeys = map[string]string{
	"Unit": "Description Documentation After Before Wants Requires BindsTo PartOf Conflicts ConditionPathExists DefaultDependencies " +
		"StartLimitIntervalSec OnFailure RequiresMountsFor",
	"Install": "WantedBy RequiredBy Alias Also",
	"Service": "Type ExecStart ExecStartPre ExecStartPost ExecStop ExecStopPost ExecReload Restart RestartSec RemainAfterExit Environment " +
		"EnvironmentFile WorkingDirectory User Group TimeoutStartSec TimeoutStopSec KillMode LimitNOFILE LimitNPROC LimitMEMLOCK Delegate " +
		"StandardOutput StandardError OOMScoreAdjust TasksMax",
}

// rareKeys are valid, and one letter away from a common key.
var rareKeys = []string{"BindTo"}

// unitReader goes through a file as systemd's parser does. The Go library for units accepts what systemd ignores, and the reverse.
type unitReader struct {
	embedded.Reading
	// unit is the name of the unit that the file is, or adds to. section is the one that is open.
	unit, section string
	// hasCommand is set while a service has an ExecStart, which a second one would join.
	hasCommand bool
}

func readUnit(f File, content string) embedded.Reading {
	u := unitReader{Reading: embedded.ReadBy("systemd's syntax"), unit: path.Base(f.Path)}
	if folder := path.Base(path.Dir(f.Path)); path.Ext(folder) == ".d" {
		u.unit = strings.TrimSuffix(folder, ".d")
		u.hasCommand = u.unit == "containerd.service" || u.unit == "kubelet.service" || u.unit == "docker.service"
	}
	holes, isContinued := embedded.HolesIn(content), false
	for offset := 0; offset < len(content); offset = text.NextLine(content, offset) {
		span := embedded.LineAt(content, offset)
		line := strings.TrimPrefix(span.In(content), text.BOM)
		if line != "" && (line[0] == '#' || line[0] == ';') {
			continue
		}
		switch key, _, _ := strings.Cut(line, "="); {
		case isContinued || line == "":
		case holes.Within(text.Span{Start: span.Start, End: span.Start + len(key)}):
			u.section, u.hasCommand = unknownSection, false
		default:
			u.readLine(line, span)
		}
		isContinued = strings.HasSuffix(line, `\`)
	}
	return u.Reading
}

// unknownSection is one whose keys are not judged.
const unknownSection = "?"

func (u *unitReader) readLine(line string, span text.Span) {
	key, value, isAssignment := strings.Cut(line, "=")
	switch key = strings.TrimSpace(key); {
	case line[0] == '[' && !strings.HasSuffix(line, "]"):
		u.Add(embedded.FileContent, span, "a section's header must end its line with ], so systemd refuses the file")
		u.section = unknownSection
	case line[0] == '[':
		u.section = line[1 : len(line)-1]
		sections := []string{"Unit", "Install", ownSections[path.Ext(u.unit)]}
		if sections[2] != "" && !slices.Contains(sections, u.section) && !strings.HasPrefix(u.section, "X-") {
			name := text.Span{Start: span.End - len(u.section) - 1, End: span.End - 1}
			u.Add(embedded.FileContent, name, "a unit of this type has no section %s, so systemd ignores all of it", line).
				Suggest(u.section, sections)
			u.section = unknownSection
		}
	case u.section == "":
		u.Add(embedded.FileContent, span, "no [section] comes before this line, so systemd ignores it")
		u.section = unknownSection
	case !isAssignment:
		u.Add(embedded.FileContent, span, "this line has no =, so systemd ignores it; to continue the line above, end that with \\")
	case key == "ExecStart" && u.section == "Service":
		if u.hasCommand && strings.TrimSpace(value) != "" {
			u.Add(embedded.FileContent, span, "this adds a second command to %s, which systemd then refuses; put an empty ExecStart= first",
				u.unit)
		}
		u.hasCommand = false
	case path.Ext(u.unit) == ".service" && commonKeys[u.section] != "":
		u.readKey(key, text.Span{Start: span.Start, End: span.Start + len(key)})
	}
}

func (u *unitReader) readKey(key string, span text.Span) {
	own := strings.Fields(commonKeys[u.section])
	if slices.Contains(own, key) || slices.Contains(rareKeys, key) {
		return
	}
	for _, section := range []string{"Unit", "Service", "Install"} {
		if slices.Contains(strings.Fields(commonKeys[section]), key) {
			u.Add(embedded.FileContent, span, "%s belongs in [%s], so systemd ignores it here", key, section)
			return
		}
	}
	for _, known := range own {
		if text.Distance(strings.ToLower(key), strings.ToLower(known)) <= 1 {
			fault := u.Add(embedded.FileContent, span, "systemd has no key %q, and ignores it; did you mean %q?", key, known)
			fault.Instead, fault.IsUnknownField = known, true
			return
		}
	}
}
