package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// loadTransformers adds the steps that change a layer's objects. Deprecated fields become their successors, about which the library
// prints no warning, and keep their own place in the order.
func (l *loader) loadTransformers(in *layer, k *kustomization, edits *Edits) {
	own := &Edits{Kustomization: k.Kustomization, At: k.at}
	both := []*Edits{own, edits}
	set := func(as stage, at origin.Finder, apply func(*types.Kustomization)) {
		l.add(in, &step{stage: as, at: at, setting: &setting{apply: apply}})
	}
	// setOne takes a field that has one value, in which the deployer's wins.
	setOne := func(as stage, key string, field func(*types.Kustomization) *string) {
		for _, from := range slices.Backward(both) {
			if value := *field(&from.Kustomization); value != "" {
				set(as, from.At.Under(key), func(k *types.Kustomization) { *field(k) = value })
				return
			}
		}
	}
	for i, entry := range k.PatchesStrategicMerge {
		l.loadMergePatch(in, string(entry), item(k.at, "patchesStrategicMerge", i))
	}
	for _, from := range both {
		for i, entry := range from.Patches {
			l.loadPatch(in, entry, item(from.At, "patches", i), "patch")
		}
	}
	setOne(namespaceStage, "namespace", func(k *types.Kustomization) *string { return &k.Namespace })
	setOne(prefixStage, "namePrefix", func(k *types.Kustomization) *string { return &k.NamePrefix })
	setOne(suffixStage, "nameSuffix", func(k *types.Kustomization) *string { return &k.NameSuffix })
	addLabel := func(label types.Label, at origin.Finder) {
		set(labelStage, at, func(k *types.Kustomization) { k.Labels = append(k.Labels, label) })
	}
	for _, from := range both {
		for i, label := range from.Labels {
			addLabel(label, item(from.At, "labels", i).Under("pairs"))
		}
		if len(from.CommonLabels) > 0 {
			addLabel(types.Label{Pairs: from.CommonLabels, IncludeSelectors: true}, from.At.Under("commonLabels"))
		}
	}
	for _, from := range both {
		if annotations := from.CommonAnnotations; len(annotations) > 0 {
			set(annotationStage, from.At.Under("commonAnnotations"), func(k *types.Kustomization) { k.CommonAnnotations = annotations })
		}
	}
	for i, entry := range k.PatchesJson6902 {
		l.loadPatch(in, entry, item(k.at, "patchesJson6902", i), "patch")
	}
	for _, from := range both {
		for i, replica := range from.Replicas {
			at := item(from.At, "replicas", i)
			set(replicaStage, at, func(k *types.Kustomization) { k.Replicas = append(k.Replicas, replica) })
		}
	}
	images, places := slices.Concat(k.Images, k.ImageTags), []origin.Finder{}
	for i := range images {
		places = append(places, item(k.at, "images", i))
	}
	for i, image := range edits.Images {
		if at := slices.IndexFunc(images, func(own types.Image) bool { return own.Name == image.Name }); at >= 0 {
			images[at], places[at] = edits.imageOver(images[at], image), item(edits.At, "images", i)
		} else {
			images, places = append(images, image), append(places, item(edits.At, "images", i))
		}
	}
	for i, image := range images {
		set(imageStage, places[i], func(k *types.Kustomization) { k.Images = append(k.Images, image) })
	}
	for i, entry := range k.Replacements {
		l.loadReplacement(in, entry, item(k.at, "replacements", i))
	}
	l.loadPluginList(in, "transformers", k.Transformers)
	l.loadPluginList(in, "validators", k.Validators)
	for i, variable := range k.Vars {
		l.add(in, &step{stage: varStage, at: item(k.at, "vars", i), variable: &variable})
	}
}

// imageOver returns what a deployer makes of a kustomization's entry for an image. Flux keeps the parts that it does not set.
func (e *Edits) imageOver(own, image types.Image) types.Image {
	if e.IsFlux {
		if image.NewName = cmp.Or(image.NewName, own.NewName); image.NewTag+image.Digest == "" {
			image.NewTag, image.Digest = own.NewTag, own.Digest
		}
	}
	return image
}

// settingOrigin returns the place in a setting that holds what it wrote into a field.
func (s *step) settingOrigin(field manifest.Path, value any) origin.Origin {
	whole := s.at(nil)
	entry, _ := whole.Value()
	written, _ := value.(string)
	var best manifest.Path
	bestLength := 0
	manifest.Walk(entry, nil, func(path manifest.Path, part any) {
		length := 0
		if s, ok := part.(string); ok && strings.Contains(written, s) {
			length = len(s)
		} else if number, ok := part.(int64); ok && value == any(number) {
			length = 1
		}
		if length > 0 && path.Last() == field.Last() { // of two labels with one value, the one with this key
			length += len(written)
		}
		if length > bestLength {
			best, bestLength = slices.Clone(path), length
		}
	})
	found := s.at(best)
	same, _ := found.Value()
	found.Editable = found.Editable && written != "" && same == any(written)
	return found
}
