package node

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/embedded/nodetext"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Text is a part of a configuration that another program reads on the node.
type Text struct {
	Format Format
	// Paths has the string, or each of the commands that become one script.
	Paths []manifest.Path
	// File is nil for a text that is no file's content.
	File *File
	Read func() Reading
}

// Format says which program reads a text.
type Format int

// The formats.
const (
	Data Format = iota
	Commands
	Script
	CloudConfig
)

// Reading is what its reader makes of a text.
type Reading struct {
	Objects []nodetext.Object
	Faults  []nodetext.Fault
	Outcome ledger.Outcome
}

// AccountOf returns how the reading of each text has ended, in the nodes that an object configures.
func AccountOf(p *rule.Pass) ledger.Account {
	account := ledger.Open(ledger.Object)
	account.Close(ledger.Judged("the readers of its texts"), ledger.Node)
	for _, n := range Of(p) {
		if n.Trial != nil && n.Trial.Cluster == nil { // a made-up Cluster is nothing that the repository deploys
			continue
		}
		for _, t := range n.Texts() {
			text := ledger.Open(ledger.Embedded)
			text.Close(t.Read().Outcome, ledger.Node)
			account.Include(text)
		}
	}
	return account
}

var (
	// windowsSign matches what only a Windows node has, whose commands are not for a POSIX shell.
	windowsSign = regexp.MustCompile(`(?i)powershell|\.ps1\b|\.exe\b|\bc:[\\/]|npipe:|windows`)
	shebang     = regexp.MustCompile(`^#! *\S*[/ ](env +)?(ba)?sh\b`)
)

func (n *Node) findTexts() (texts []*Text) {
	add := func(format Format, paths []manifest.Path, file *File, read func() Reading) {
		if !slices.ContainsFunc(paths, n.IsOwn) {
			read = func() Reading { return Reading{Outcome: ledger.Exempt(ledger.Elsewhere)} }
		}
		texts = append(texts, &Text{format, paths, file, sync.OnceValue(read)})
	}
	for _, lists := range n.Scripts {
		commands := n.Commands(lists...)
		add(Commands, commands, nil, func() Reading { return n.readCommands(lists, commands) })
	}
	if format := n.Spec.Child(n.Format...); n.CloudConfig != nil && n.StringAt(format) != "ignition" && n.IsWholeAt(format) {
		at := n.Spec.Child(n.CloudConfig...)
		add(CloudConfig, []manifest.Path{at}, nil, func() Reading { return n.readCloudConfig(at) })
	}
	for _, file := range n.Files() {
		content := []manifest.Path{file.Entry.Child("content")}
		switch {
		case shebang.MatchString(file.Content):
			add(Script, content, file, func() Reading { return readScript(file.Content) })
		case strings.HasPrefix(file.Content, "#cloud-config") || file.Content != "" && path.Dir(file.Path) == "/etc/cloud/cloud.cfg.d":
			add(CloudConfig, content, file, func() Reading { return n.readCloudConfig(content[0]) })
		default:
			add(Data, content, file, file.Read)
		}
	}
	return texts
}

// unknownText is a text that a patch or a template which cannot be used may write. The topology's stage has that gap.
var unknownText = Reading{Outcome: ledger.Exempt(ledger.Elsewhere)}

// readCommands reads a node's commands as the one script that they become, in which an if may end in a later command.
func (n *Node) readCommands(lists, commands []manifest.Path) Reading {
	if slices.ContainsFunc(lists, func(list manifest.Path) bool { return !n.IsKnownAt(n.Spec.Child(list...)) }) {
		return unknownText
	}
	read := readScript(strings.Join(n.StringsAt(commands), "\n") + "\n")
	if (read.Faults != nil || read.Outcome.IsSkipped()) && windowsSign.MatchString(manifest.JSON(n.Value)) {
		return Reading{Outcome: ledger.Exempt(ledger.NoJudge)}
	}
	return read
}

func readScript(script string) Reading {
	fault, ended := nodetext.Shell(script)
	switch {
	case fault == nil:
		return Reading{Outcome: ended}
	case mayBeAnyScript(script):
		return Reading{Outcome: ledger.Skip(ledger.EmbeddedText, "a script does not parse without the lines that a placeholder stands for",
			"give the placeholder a value with --var")}
	}
	return Reading{Faults: []nodetext.Fault{*fault}, Outcome: ended}
}

// mayBeAnyScript reports whether a placeholder stands for a whole line, which may open or close anything.
func mayBeAnyScript(script string) bool {
	return placeholder.IsUnknown(script) &&
		slices.ContainsFunc(strings.Split(script, "\n"), func(line string) bool { return placeholder.IsWhollyUnknown(strings.TrimSpace(line)) })
}

func (n *Node) readCloudConfig(at manifest.Path) (r Reading) {
	if !n.IsKnownAt(at) {
		return unknownText
	}
	r.Faults, r.Outcome = nodetext.CloudConfig(n.StringAt(at))
	return r
}
