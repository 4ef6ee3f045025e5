package ide

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// This file follows the references that providers' packs describe.

func linksOf(units *build.Units, object *build.Object) []provider.Link {
	links := (&provider.Packs{Own: units.Config.OwnPacks}).Links(object.Group(), object.Kind, object.Value)
	return slices.DeleteFunc(links, func(link provider.Link) bool { return link.NamedAfter != "" })
}

func isSecret(object *manifest.Object) bool {
	return object != nil && object.APIVersion == "v1" && object.Kind == pack.SecretKind
}

// secretsIn returns the Secrets that are written in a file. No unit holds them, so each call makes them anew.
func secretsIn(units *build.Units, file *workspace.File) (secrets []*build.Object) {
	if build.SecretsIn(file) == nil || units.ChartOf(file.Path) != "" {
		return nil
	}
	file = file.WithText()
	for _, written := range origin.Parsed(file).Objects {
		if isSecret(written) {
			secrets = append(secrets, &build.Object{Object: written, Unit: units.Plain(file), File: file})
		}
	}
	return secrets
}

// secretsFor returns the Secrets that a reference may name: in the object's file, or else its folder or build, or else anywhere.
func secretsFor(units *build.Units, from *build.Object, link provider.Link, takes func(name string) bool) []*build.Object {
	var byDistance [3][]*build.Object
	for _, file := range units.Files() {
		if !slices.ContainsFunc(build.SecretsIn(file), func(s build.Secret) bool { return takes(s.Name) }) {
			continue
		}
		distance := 2
		if file.Path == from.File.Path {
			distance = 0
		} else if filepath.Dir(file.Path) == filepath.Dir(from.File.Path) || slices.Contains(units.BuildsWith(file.Path), from.Unit) {
			distance = 1
		}
		for _, secret := range secretsIn(units, file) {
			if takes(placeholder.Restore(secret.Name)) && build.SameNamespace(secret.Namespace, link.Namespace) {
				byDistance[distance] = append(byDistance[distance], secret)
			}
		}
	}
	if takes("") { // completion offers them all
		return slices.Concat(byDistance[:]...)
	}
	for _, found := range byDistance {
		if found != nil {
			return found
		}
	}
	return nil
}

// inLinks adds the names in an object's references to identities, Secrets, pools and the like.
func (f *occurrenceFinder) inLinks(units *build.Units) {
	for _, link := range linksOf(units, f.Object) {
		name := placeholder.Restore(link.Name)
		// The search for a Secret goes through every file, so it is spared where the name cannot be the one that is wanted.
		if link.Name == "" || link.IsSecret() && link.Maker == nil && f.named != "" && f.named != name {
			continue
		}
		var targets []*build.Object
		if link.IsSecret() {
			targets = secretsFor(units, f.Object, link, func(other string) bool { return other == name })
		}
		isMade := targets == nil && link.Maker != nil
		for _, wanted := range model.Referents(link) {
			if targets == nil {
				targets = units.Resolve(f.Unit, wanted).Candidates
			}
		}
		ambiguous := len(targets) > 1 && (link.IsSecret() && !isMade || isAmbiguous(targets))
		if !ambiguous {
			targets = targets[:min(len(targets), 1)]
		}
		for _, target := range targets {
			found := len(f.found)
			f.add(occurrence{symbol: symbol{owner: target, name: target.Name}, ambiguous: ambiguous}, link.Path)
			if isMade && len(f.found) > found {
				if o := &f.found[found]; strings.HasSuffix(o.span.In(o.file.Text), link.Maker.Suffix) {
					o.span.End -= len(link.Maker.Suffix)
				}
			}
		}
	}
}

// selected returns where the objects are named that the selector at the site matches.
func (s *site) selected(units *build.Units) (locations []Location) {
	for _, link := range linksOf(units, s.object) {
		wanted := manifest.Map(s.object.Value, link.Path.Child("matchLabels"))
		if !link.Selector || !s.path.Under(link.Path) || wanted == nil {
			continue
		}
		for _, target := range units.OfKind(link.Group, link.Kind) {
			if at := writtenAt(target, namePath); at.node != nil && model.MayMatch(wanted, target) &&
				build.SameNamespace(target.Namespace, link.Namespace) && !slices.Contains(locations, at.location()) {
				locations = append(locations, at.location())
			}
		}
	}
	return locations
}

// linkValues offers the names that a provider's reference can have, and the keys of the Secret that it names.
func (c *completer) linkValues() (completions []Completion) {
	offerName := func(target *build.Object, suffix string) {
		completions = append(completions, c.value(Object, target.Name+suffix, target.Kind+" in "+filepath.Base(target.File.Path)))
	}
	for _, link := range linksOf(c.units, c.object) {
		isKey := slices.ContainsFunc(link.KeysFrom, func(from manifest.Path) bool { return c.path.Equal(link.Path.Parent().Child(from...)) })
		switch {
		case isKey:
			for _, key := range c.keysOf(link) {
				completions = append(completions, c.value(Value, key, "key of Secret "+placeholder.Restore(link.Name)))
			}
		case !c.path.Equal(link.Path) || link.Selector:
		case link.IsSecret():
			for _, secret := range secretsFor(c.units, c.object, link, func(string) bool { return true }) {
				offerName(secret, "")
			}
		default:
			for _, target := range c.units.OfKind(link.Group, link.Kind) {
				if build.SameNamespace(target.Namespace, link.Namespace) {
					offerName(target, "")
				}
			}
		}
	}
	return completions
}

func (c *completer) keysOf(link provider.Link) (keys []string) {
	for _, secret := range secretsFor(c.units, c.object, link, func(name string) bool { return name == placeholder.Restore(link.Name) }) {
		for _, field := range []string{"data", "stringData"} {
			keys = append(keys, manifest.Keys(manifest.Map(secret.Value, manifest.Path{field}))...)
		}
	}
	if keys == nil && link.Maker != nil {
		return link.Maker.Keys
	}
	return keys
}

// checkOtherMentions refuses to rename a Secret whose name is also written where no pack knows of a reference. Anything may use one.
func (r *renaming) checkOtherMentions() error {
	if !isSecret(r.owner.Object) {
		return nil
	}
	for _, file := range r.units.Files() {
		rest := []byte(file.WithText().Text)
		for _, o := range r.all {
			if o.file.Path == file.Path {
				clear(rest[o.span.Start:o.span.End])
			}
		}
		if r.isMentionedIn(string(rest)) {
			at := text.At(strings.Index(string(rest), r.written()))
			return fmt.Errorf("%s mentions %s too, in a way that a rename cannot follow", lineOf(file.WithText(), at), r.written())
		}
	}
	return nil
}
