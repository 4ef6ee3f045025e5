package providers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var providerRef = &rule.Rule{
	ID:       "provider-ref",
	Severity: finding.Warning,
	Objects:  []rule.Check{eachLink(checkTarget)},
	Doc: rule.Doc{
		Summary: "A provider's reference misses the identity, Secret, pool or other object that is meant for it.",
		Details: "A target that is absent may be kept elsewhere, so the rule needs evidence in the same folder or build: the name in\n" +
			"another namespace or on another kind, a slip of it, or a fit object that nothing uses. It also finds a Secret of the wrong\n" +
			"type or without a label, and a selector that matches none of the objects beside it.",
		Example: `
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: edge}
 spec:
   files:
   - path: /etc/motd
     contentFrom:
-      secret: {name: greetnig, key: motd}
+      secret: {name: greeting, key: motd}
 ---
 apiVersion: v1
 kind: Secret
 metadata: {name: greeting}
 stringData: {motd: Welcome}
`,
	},
}

var secretKey = &rule.Rule{
	ID:       "secret-key",
	Severity: finding.Warning,
	Objects:  []rule.Check{eachLink(checkKeys), eachLink(checkEntry)},
	Doc: rule.Doc{
		Summary: "A Secret in the workspace lacks a key that a file, a password or a provider's credentials come from.",
		Details: "The controller waits until the key is there. The rule also knows the keys of Secrets that a controller makes.",
		Example: `
 apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
 kind: KubeadmConfig
 metadata: {name: edge}
 spec:
   files:
   - path: /etc/motd
     contentFrom:
-      secret: {name: greeting, key: message}
+      secret: {name: greeting, key: motd}
 ---
 apiVersion: v1
 kind: Secret
 metadata: {name: greeting}
 stringData: {motd: Welcome}
`,
	},
}

// linkPass is one rule's look at one reference of a written or a generated object.
type linkPass struct {
	*rule.Pass
	provider.Link
	vertex *subject.Vertex
}

var linksOf = rule.Once(func(p *rule.Pass) (links []linkPass) {
	for _, v := range subject.NeedsOf(p).Vertices {
		for _, link := range v.Links() {
			l := linkPass{p, link, v}
			if (link.Name != "" || link.Selector) && l.isKnownAt(link.Path.Parent()) {
				links = append(links, l)
			}
		}
	}
	return links
})

func eachLink(check func(linkPass)) rule.Check {
	return func(p *rule.Pass) {
		for _, l := range linksOf(p) {
			check(l)
		}
	}
}

// isKnownAt reports whether a cluster will get the value at a path as it is here. Placeholders are left to the comparison of names.
func (l linkPass) isKnownAt(path manifest.Path) bool {
	if len(path) <= 3 { // the spec itself, of which only the name counts
		path = l.Path
	}
	if object := l.vertex.Generated; object != nil {
		return !object.External && !slices.ContainsFunc(object.Unknown, object.ToTemplate(path).Overlaps)
	}
	return l.Object.IsWholeAt(path) && !slices.ContainsFunc(l.Object.LeftToUser, path.Overlaps) && !subject.MayBePatchedAt(l.Pass, path)
}

func (l linkPass) report(path manifest.Path, format string, args ...any) *rule.Issue {
	message := fmt.Sprintf(format, args...)
	if l.Otherwise != "" {
		message += ", so " + l.Otherwise
	}
	return reportAt(l.Pass, l.vertex, path, nil, message)
}

// offer offers another string, where the issue lies on the string itself.
func offer(i *rule.Issue, written, meant string) {
	if meant != "" && i.At.Text() == written {
		i.OfferValue(meant)
	}
}

func isHidden(s string) bool {
	return placeholder.IsUnknown(s) || strings.Contains(s, "${") || strings.HasPrefix(s, "ENC[")
}

// secrets returns the Secrets nearby that the reference may name.
func (l linkPass) secrets() []build.Secret {
	return slices.DeleteFunc(slices.Clone(l.SecretsNear(l.Object)[placeholder.Restore(l.Name)]), func(s build.Secret) bool {
		return !isHidden(s.Namespace) && !build.SameNamespace(s.Namespace, l.Namespace)
	})
}

// secret returns the one Secret that the reference names, or nil. The copy in the object's own file wins over others in its folder.
func (l linkPass) secret() *build.Secret {
	found := l.secrets()
	if len(found) == 1 {
		return &found[0]
	}
	if own, _ := l.Secret(l.Object, l.Name); own != nil && len(found) > 1 && build.SameNamespace(own.Namespace, l.Namespace) {
		return own
	}
	return nil
}

// neededKeys returns the keys that the Secret must have, each with the field to report it on.
func (l linkPass) neededKeys() (keys []string, at []manifest.Path) {
	for _, key := range l.Keys {
		keys, at = append(keys, key), append(at, l.Path)
	}
	for _, from := range l.KeysFrom {
		path := l.Path.Parent().Child(from...)
		if key := manifest.String(l.vertex.Value(), path); key != "" && !isHidden(key) {
			keys, at = append(keys, key), append(at, path)
		}
	}
	return keys, at
}

func checkKeys(l linkPass) {
	if !l.IsSecret() {
		return
	}
	var has []string
	if secret := l.secret(); secret != nil {
		has = secret.Keys
	} else if l.Maker != nil && len(l.secrets()) == 0 && slices.ContainsFunc(model.Referents(l.Link), l.exists) {
		has = l.Maker.Keys
	}
	// An empty Secret is there to be filled by something else.
	if has == nil || slices.ContainsFunc(has, isHidden) {
		return
	}
	keys, at := l.neededKeys()
	for n, key := range keys {
		if !slices.Contains(has, key) {
			i := l.report(at[n], "Secret %q has no key %q", l.Name, key).Adding("; it has %s", text.List(has, subject.MostInputsShown))
			offer(i, key, text.Nearest(key, has))
		}
	}
}

// checkEntry reports a name that a file in the Secret lacks. It does not offer the file's own names, which are a Secret's data.
func checkEntry(l linkPass) {
	if l.Entry == nil || l.secret() == nil {
		return
	}
	path, written := l.Path.Parent().Child(l.Entry.From...), l.secret().Text(l.Entry.In)
	name := manifest.String(l.vertex.Value(), path)
	var file map[string]any
	if name == "" || isHidden(name) || yaml.Unmarshal([]byte(written), &file) != nil {
		return
	}
	names := manifest.Keys(manifest.Map(file, manifest.Path(l.Entry.Under)))
	if len(names) > 0 && !slices.Contains(names, name) && !slices.ContainsFunc(names, isHidden) {
		l.report(path, "%s in Secret %q has no entry %q", l.Entry.In, l.Name, name)
	}
}

func (l linkPass) exists(wanted build.Referent) bool {
	return l.Resolve(l.Object, wanted).Candidates != nil
}

func checkTarget(l linkPass) {
	switch {
	case l.Selector:
		l.checkSelector()
	case l.IsSecret() && len(l.secrets()) > 0:
		l.checkSecret()
	case l.NamedAfter != "" || isHidden(l.Name) || isHidden(l.Namespace):
	case l.Maker != nil:
		l.checkMaker()
	case l.IsSecret():
		l.explainMissing(l.secretsNear())
	case l.Resolve(l.Object, model.Referents(l.Link)[0]).Missing && !l.isOfOtherKind():
		l.explainMissing(l.objectsNear(l.Group, l.Kind))
	}
}

func (l linkPass) checkSecret() {
	secret := l.secret()
	if secret == nil {
		return
	}
	if l.Type != "" && secret.Type != l.Type && !isHidden(secret.Type) {
		l.report(l.Path, "Secret %q has the type %s in place of %s", l.Name, secret.Type, l.Type)
	}
	for _, label := range manifest.Keys(l.Labels) {
		written, has := secret.Labels[label]
		if wanted := l.Labels[label]; !manifest.HoldsUnknown(secret.Labels) && (!has || wanted != "" && written != any(wanted)) {
			l.report(l.Path, "Secret %q lacks the label %s", l.Name, strings.TrimSuffix(label+": "+wanted, ": "))
		}
	}
}

// candidate is an object near the reference that it may be meant for.
type candidate struct {
	name, namespace string
	// isFit is false for a Secret that does not show by its keys what it is for.
	isFit bool
	// object is nil for a Secret.
	object *build.Object
}

// mostCandidates bounds the objects that one reference is compared with. Among more, one that is unused is no evidence.
const mostCandidates = 64

func (l linkPass) secretsNear() (near []candidate) {
	byName := l.SecretsNear(l.Object)
	names := []string{l.Name}
	if len(byName) <= mostCandidates {
		names = manifest.Keys(byName)
	}
	keys, _ := l.neededKeys()
	for _, name := range names {
		for _, secret := range byName[name] {
			lacks := func(key string) bool { return !slices.Contains(secret.Keys, key) }
			near = append(near, candidate{name, secret.Namespace, keys != nil && !slices.ContainsFunc(keys, lacks), nil})
		}
	}
	return near
}

func (l linkPass) objectsNear(group, kind string) (near []candidate) {
	if objects := l.Near(l.Object, group, kind); len(objects) <= mostCandidates {
		for _, object := range objects {
			near = append(near, candidate{object.Name, object.Namespace, true, object})
		}
	}
	return near
}

func (c candidate) relateTo(i *rule.Issue) {
	if c.object != nil {
		i.Relate(rule.NameOf(c.object), "the %s that may be meant", c.object.Kind)
	}
}

// explainMissing reports a target that is absent, if what lies near it shows that it was meant to be there.
func (l linkPass) explainMissing(near []candidate) {
	if slices.ContainsFunc(near, func(c candidate) bool { return isHidden(c.name) }) {
		return
	}
	var unused []candidate
	for _, c := range near {
		switch isBeside := build.SameNamespace(c.namespace, l.Namespace); {
		case c.name == l.Name && !isBeside && !l.isNamedIn(c.namespace):
			c.relateTo(l.report(l.Path, "%s %q is in namespace %q, and is looked for in %q", l.Kind, l.Name, c.namespace, l.Namespace))
			return
		case isBeside && !l.IsNamed(l.Object, l.Kind, c.name):
			unused = append(unused, c)
		}
	}
	meant := slices.IndexFunc(unused, func(c candidate) bool { return text.IsSlip(l.Name, c.name) || l.isRenamedTo(c.name) })
	if fit := slices.DeleteFunc(slices.Clone(unused), func(c candidate) bool { return !c.isFit }); meant < 0 && len(fit) == 1 {
		// A class's patches may compose the name for another Cluster, so there only the spelling counts.
		if l.vertex.Generated == nil {
			meant = slices.Index(unused, fit[0])
		}
	}
	if meant < 0 {
		return
	}
	c := unused[meant]
	i := l.report(l.Path, "%s %q is not in the workspace", l.Kind, l.Name)
	if c.relateTo(i); l.isRenamedTo(c.name) {
		i.Adding("; the build renames it to %q, and does not know this reference", c.name)
	} else {
		offer(i.Adding("; did you mean %q, which nothing uses?", c.name), l.Name, c.name)
	}
}

// isNamedIn reports whether another object of the same kind stands in a namespace, so that a target there is likely its own.
func (l linkPass) isNamedIn(namespace string) bool {
	return slices.ContainsFunc(l.Near(l.Object, l.Object.Group(), l.Object.Kind), func(other *build.Object) bool {
		return other != l.Object && other.Namespace == namespace
	})
}

// isRenamedTo reports whether a name is the target's with what Kustomize adds: a prefix, a suffix or a hash.
func (l linkPass) isRenamedTo(name string) bool {
	unit := l.Object.Unit
	if !unit.IsBuilt() || unit.IsRelease() {
		return false
	}
	if l.IsSecret() {
		hash, isLonger := strings.CutPrefix(name, l.Name+"-")
		return isLonger && len(hash) == 10 && strings.Trim(hash, "2456789bcdfghkmt") == ""
	}
	renamed := unit.Renamed(model.Referents(l.Link)[0])
	return renamed != nil && renamed.Name == name
}

// isOfOtherKind reports the name if an object of another kind that the field takes has it.
func (l linkPass) isOfOtherKind() bool {
	for _, other := range l.Alternatives {
		for _, c := range l.objectsNear(other.Group, other.Kind) {
			if c.name == l.Name {
				c.relateTo(l.report(l.Path, "no %s is named %q, only the %s", l.Kind, l.Name, other.Kind))
				return true
			}
		}
	}
	return false
}

// checkMaker reports a Secret that a controller would name after an object which is not there, while others of its kind are.
func (l linkPass) checkMaker() {
	var near []candidate
	for _, wanted := range model.Referents(l.Link) {
		if !l.Resolve(l.Object, wanted).Missing {
			return
		}
		near = append(near, l.objectsNear(wanted.Group, wanted.Kind)...)
	}
	// A topology gives the copies of its templates names of its own.
	near = slices.DeleteFunc(near, func(c candidate) bool {
		return isHidden(c.name) || l.IsNamed(l.Object, l.Kind, c.name+l.Maker.Suffix) || l.Referrers(c.object, "ClusterClass") != nil
	})
	if len(near) == 0 || l.vertex.Generated != nil {
		return
	}
	c := slices.MinFunc(near, func(a, b candidate) int {
		return cmp.Compare(text.Distance(l.MakerName(), a.name), text.Distance(l.MakerName(), b.name))
	})
	i := l.report(l.Path, "nothing makes Secret %q, since no %s is named %q", l.Name, c.object.Kind, l.MakerName())
	c.relateTo(i.Adding("; did you mean %q?", c.name+l.Maker.Suffix))
	offer(i, l.Name, c.name+l.Maker.Suffix)
}

func (l linkPass) checkSelector() {
	path := l.Path.Child("matchLabels")
	wanted := manifest.Map(l.vertex.Value(), path)
	matches := func(object *build.Object) bool { return model.MayMatch(wanted, object) }
	near := l.Near(l.Object, l.Group, l.Kind)
	if len(wanted) == 0 || near == nil || slices.ContainsFunc(near, matches) ||
		slices.ContainsFunc(l.OfKind(l.Object, l.Group, l.Kind), matches) {
		return
	}
	l.report(path, "no %s in the workspace has these labels", l.Kind).Relate(rule.NameOf(near[0]), "a %s without them", l.Kind)
}
