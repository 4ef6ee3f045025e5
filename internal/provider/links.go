package provider

import (
	"cmp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Link is one place where an object names or selects another, by a row of a pack.
type Link struct {
	*pack.Reference
	// Path is that of the name, or of the selector.
	Path manifest.Path
	// Name may be "" while it is being typed. Namespace is "" where it may be any.
	Name, Namespace string
	// Alternatives are the rows for the same field that another value beside it would choose.
	Alternatives []*pack.Reference
	// Maker is set for a Secret whose name ends like those that a controller makes.
	Maker *pack.Generated
}

// IsSecret reports whether the target is a Secret.
func (l Link) IsSecret() bool { return l.Kind == pack.SecretKind }

// MakerName returns the name of the object after which a generated Secret is named.
func (l Link) MakerName() string { return strings.TrimSuffix(l.Name, l.Maker.Suffix) }

var namePath, namespacePath = manifest.P("metadata.name"), manifest.P("metadata.namespace")

// Links returns the references of an object that the packs know.
func (p *Packs) Links(group, kind string, object map[string]any) (links []Link) {
	for _, r := range p.rolesOf(group, kind) {
		for _, known := range p.controlled(r) {
			for _, row := range known.References {
				if row.NamedAfter != "" {
					name, namespace := manifest.String(object, namePath), manifest.String(object, namespacePath)
					links = append(links, Link{Reference: row, Path: namePath, Name: name + row.NamedAfter, Namespace: namespace})
				}
				for _, pattern := range row.At {
					links = append(links, p.linksAt(object, r.spec.Child(pattern...), row, known.References)...)
				}
			}
		}
	}
	return links
}

func (p *Packs) linksAt(object map[string]any, pattern manifest.Path, row *pack.Reference, rows []*pack.Reference) (links []Link) {
	for _, holder := range manifest.Expand(object, pattern.Parent()) {
		beside, _ := manifest.Get(object, holder)
		if !fits(row, beside) {
			continue
		}
		for _, key := range manifest.Segments(beside) {
			if key != pattern.Last() && pattern.Last() != "*" {
				continue
			}
			link := Link{Reference: row, Path: holder.Child(key), Name: manifest.String(beside, manifest.Path{key})}
			if row.NamespaceFrom != nil {
				link.Namespace = manifest.String(beside, manifest.Path(row.NamespaceFrom))
			}
			if !row.AnyNamespace {
				link.Namespace = cmp.Or(link.Namespace, manifest.String(object, namespacePath))
			}
			for _, other := range rows {
				if other != row && slices.EqualFunc(other.At, row.At, manifest.Path.Equal) {
					link.Alternatives = append(link.Alternatives, other)
				}
			}
			if link.IsSecret() {
				link.Maker = p.makerOf(link.Name)
			}
			links = append(links, link)
		}
	}
	return links
}

func fits(row *pack.Reference, beside any) bool {
	for field, values := range row.Where {
		if !slices.Contains(values, manifest.String(beside, manifest.P(field))) {
			return false
		}
	}
	return true
}

func (p *Packs) makerOf(secret string) *pack.Generated {
	var all []*pack.Generated
	if p != nil {
		for _, own := range p.Own {
			all = append(all, own.Generates...)
		}
	}
	for _, known := range builtin.All() {
		all = append(all, known.Generates...)
	}
	if i := slices.IndexFunc(all, func(made *pack.Generated) bool { return strings.HasSuffix(secret, made.Suffix) }); i >= 0 {
		return all[i]
	}
	return nil
}
