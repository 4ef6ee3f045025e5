package node

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/cloudinit"
	"github.com/capi-ls/capi-ls/internal/embedded/ignition"
	"github.com/capi-ls/capi-ls/internal/embedded/jinja"
	"github.com/capi-ls/capi-ls/internal/embedded/kubefile"
	"github.com/capi-ls/capi-ls/internal/embedded/nodefile"
	"github.com/capi-ls/capi-ls/internal/embedded/shell"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// The formats of user data.
const (
	CloudConfig = "cloud-config"
	Ignition    = "ignition"
)

// FormatName returns the format of the node's user data.
func (n *Node) FormatName() string { return cmp.Or(n.StringAt(n.Spec.Child(n.Format...)), CloudConfig) }

// windowsSign matches what only a Windows node has, whose commands are not for a POSIX shell.
var windowsSign = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)powershell|\.ps1\b|\.exe\b|\bc:[\\/]|npipe:|windows`)
})

func (n *Node) mayBeWindows() bool { return windowsSign().MatchString(manifest.JSON(n.Value)) }

// readTexts judges the user data as a whole, and then each text in it.
func (n *Node) readTexts(p *rule.Pass) []embedded.Reading {
	sh := shell.Bash
	if n.FormatName() == CloudConfig {
		sh = shell.ShOf(strings.Join(n.StringsAt(n.Commands(slices.Concat(n.Scripts...)...)), "\n"))
	}
	readings := []embedded.Reading{n.readWhole(p), n.readAdditions()}
	for _, lists := range n.Scripts {
		readings = append(readings, n.readCommands(lists, sh))
	}
	for _, file := range n.Files() {
		readings = append(readings, n.readFile(p, file, sh))
	}
	for i, r := range readings {
		if slices.ContainsFunc(r.Faults, func(f embedded.Fault) bool { return f.Topic == embedded.Jinja }) {
			if rewrite := n.rewriteByProvider(p); rewrite != "" {
				readings[i] = embedded.Unread("Jinja would fail on its user data, but the provider first "+rewrite, embedded.TryOnNode)
			}
		}
	}
	return readings
}

// rewriteByProvider returns what the provider of the node's Machines does to the user data, or "".
func (n *Node) rewriteByProvider(p *rule.Pass) string {
	var kinds []string
	if n.Generated != nil {
		for _, machine := range n.Machines(p) {
			kinds = append(kinds, machine.StringAt(subject.KindPath))
		}
	} else { // a reference tells even where its target is not at hand
		for _, owner := range ownersOf(p, n) {
			for _, ref := range p.Refs(owner) {
				kinds = append(kinds, ref.Kind)
			}
		}
	}
	for _, kind := range kinds {
		if rewrite := builtin.Of(kind).RewritesUserData; rewrite != "" {
			return rewrite
		}
	}
	return ""
}

// printedAs returns, for each field that a renderer prints, where this provider has it. Others have only files and commands in common
// with kubeadm.
func (n *Node) printedAs() map[string]manifest.Path {
	if !n.IsKubeadm {
		lists := n.Scripts[0]
		return map[string]manifest.Path{"files": {"files"}, "preKubeadmCommands": lists[0], "postKubeadmCommands": lists[len(lists)-1]}
	}
	places := map[string]manifest.Path{}
	for _, name := range cloudinit.Printed {
		places[name] = manifest.Path{name}
	}
	return places
}

// PrintedFields returns what is known of the fields that go into the user data, under kubeadm's names.
func (n *Node) PrintedFields() map[string]any {
	fields := map[string]any{}
	for name, place := range n.printedAs() {
		if value, _ := manifest.Get(n.Value, n.Spec.Child(place...)); value != nil && n.IsKnownAt(n.Spec.Child(place...)) {
			fields[name] = value
		}
	}
	return fields
}

// settingsWithJinja returns the strings outside the printed fields that Jinja has a say in.
func (n *Node) settingsWithJinja() (paths []manifest.Path) {
	sections := n.UserData.Settings
	if n.IsKubeadm && !n.IsControlPlane && n.StringAt(subject.KindPath) != "KubeadmConfig" {
		sections = sections[:1] // a worker only joins
	}
	for _, section := range sections {
		value, _ := manifest.Get(n.Value, n.Spec.Dot(section))
		manifest.Walk(value, n.Spec.Dot(section), func(path manifest.Path, value any) {
			if jinja.HasTags(manifest.String(value, nil)) && n.IsKnownAt(path) {
				paths = append(paths, slices.Clone(path))
			}
		})
	}
	return paths
}

func (n *Node) readWhole(p *rule.Pass) (r embedded.Reading) {
	if n.IsPatchable && p.Referrers(p.Object, "ClusterClass") != nil { // the class may change the format, and its trials judge the result
		return elsewhere
	}
	var settings []manifest.Path
	switch n.FormatName() {
	case CloudConfig:
		settings = n.settingsWithJinja()
		r = embedded.Judge(cloudinit.UserData{Fields: n.PrintedFields(), Settings: n.StringsAt(settings)}.Reduced())
	case Ignition:
		r = embedded.Judge(ignition.Fields{Language: ignition.Language(n.UserData.Ignition), Values: n.PrintedFields()})
	default:
		if !embedded.IsOpaque(n.FormatName()) {
			return embedded.Reading{Outcome: ledger.Block("its user data has no such format")}
		}
		return embedded.Unread("the format of its user data is not known", embedded.GiveValues)
	}
	if r.Faults != nil && (n.IsPatchable || !n.IsWholeAt(n.Spec.Child(n.Format...)) || n.mayBeWindows()) {
		r = r.Doubted()
	}
	return r.Map(func(f *embedded.Fault) {
		if index, _ := strconv.Atoi(f.Path.Last()); f.Path[0] == "settings" {
			f.Path = settings[index]
		} else {
			f.Path = n.Spec.Child(n.printedAs()[f.Path[0]]...).Child(f.Path[1:]...)
		}
	})
}

// readAdditions judges what the author adds in the user data's own format.
func (n *Node) readAdditions() embedded.Reading {
	r, at, format := embedded.Unjudged(), n.Spec.Dot(n.UserData.Addition), n.Spec.Child(n.Format...)
	answersFor := func(path manifest.Path) bool {
		return n.IsKnownAt(path) && (n.IsOwn(path) || n.IsOwn(format)) && n.IsWholeAt(format)
	}
	switch source := n.StringAt(at); {
	case source == "" || !answersFor(at):
	case n.FormatName() == Ignition:
		r.Include(nil, judgeAt(at, ignition.Config{
			Language: ignition.Language(n.UserData.Ignition), Source: source, IsStrict: manifest.Bool(n.Value, n.Spec.Dot(n.UserData.IsStrict)),
		}))
	case n.FormatName() == CloudConfig && !n.IsKubeadm:
		r.Include(nil, judgeAt(at, cloudinit.Addition{Source: source, Dropped: n.UserData.OwnKeys}))
	}
	if keys := n.Spec.Dot(n.UserData.AddedKeys); n.UserData.AddedKeys != "" && n.FormatName() == CloudConfig && answersFor(keys) {
		added := cloudinit.AddedKeys{Dropped: []string{"runcmd"}} // the only key that is printed after these
		embedded.Convert(manifest.Map(n.Value, keys), &added.Values)
		r.Include(nil, judgeAt(keys, added))
	}
	return r
}

func (n *Node) readCommands(lists []manifest.Path, sh shell.Dialect) embedded.Reading {
	commands := n.Commands(lists...)
	if !slices.ContainsFunc(commands, n.IsOwn) ||
		slices.ContainsFunc(lists, func(list manifest.Path) bool { return !n.IsKnownAt(n.Spec.Child(list...)) }) {
		return elsewhere
	}
	if n.IsPatchable && sh == shell.Sh { // under Ignition it would be Bash
		sh = shell.Bash
	}
	r := embedded.Judge(shell.Commands{Lines: n.StringsAt(commands), Dialect: sh, IsJinja: n.FormatName() != Ignition})
	if (r.Faults != nil || r.Outcome.IsSkipped()) && n.mayBeWindows() {
		return embedded.Unjudged()
	}
	r = r.Map(func(f *embedded.Fault) {
		index, _ := strconv.Atoi(f.Path.Last())
		f.Path = commands[index]
	})
	r.Faults = slices.DeleteFunc(r.Faults, func(f embedded.Fault) bool { return !n.IsOwn(f.Path) })
	return r
}

func (n *Node) readFile(p *rule.Pass, file *File, sh shell.Dialect) embedded.Reading {
	if secret := file.Entry.Dot("contentFrom.secret.name"); n.StringAt(secret) != "" {
		// A Secret that is kept elsewhere is no part of the repository, and so no gap in its check.
		if found, _ := p.Secret(p.Object, n.StringAt(secret)); found != nil && n.IsOwn(secret) {
			return nodefile.File{Path: file.Path, Use: file.Use, IsInSecret: true}.Read()
		}
	}
	if !n.IsOwn(file.Entry.Child("content")) || !n.IsKnownAt(file.Entry) {
		return elsewhere
	}
	field := func(key string) string { return n.StringAt(file.Entry.Child(key)) }
	fileUse := file.Use
	if fileUse.Kind != "" {
		for _, use := range n.Uses {
			fileUse.Minor = max(fileUse.Minor, use.Minor)
		}
	}
	r := judgeAt(file.Entry, nodefile.File{
		Path: file.Path, Content: field("content"), Encoding: field("encoding"), Permissions: field("permissions"),
		ContentFormat: field("contentFormat"), Append: manifest.Bool(n.Value, file.Entry.Child("append")),
		ByCloudInit: n.FormatName() == CloudConfig, Use: fileUse, Sh: sh,
	})
	if r.Faults == nil {
		return r
	}
	hasNewerTypes := slices.ContainsFunc(n.Uses, func(use Use) bool { return use.Minor > kubefile.TypesMinor && !use.IsAhead })
	r.Faults = slices.DeleteFunc(r.Faults, func(f embedded.Fault) bool {
		if f.IsUnknownField || f.Span == nil {
			return f.IsUnknownField && f.Instead == "" && hasNewerTypes
		}
		word := f.Span.In(field("content"))
		return Marker.MatchString(word) && n.IsOpaque(word)
	})
	mayBeEdited := n.ScriptsMention(file.Name()) || n.RunsUnseenScript() || !n.IsWholeAt(n.Spec)
	return r.Map(func(f *embedded.Fault) { f.IsRefusal = f.IsRefusal && (f.Path.Last() != "content" || !mayBeEdited) })
}
