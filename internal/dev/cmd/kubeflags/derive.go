package main

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
)

// deriveFlags gives flags to the releases that have no binaries. It fails if the method goes wrong for one that has.
func deriveFlags(releases map[int]*release) error {
	var built []int
	for _, minor := range slices.Sorted(maps.Keys(modules)) {
		if releases[minor].binaries != "" {
			built = append(built, minor)
		}
	}
	if built == nil {
		return errors.New("no covered release has binaries")
	}
	var mistakes []error
	for n, minor := range built[1:] {
		mistakes = append(mistakes, testDerivation(releases[built[n]], releases[minor]), testDerivation(releases[minor], releases[built[n]]))
	}
	for minor, r := range releases {
		if r.binaries == "" {
			nearest := slices.MinFunc(built, func(a, b int) int { return max(a-minor, minor-a) - max(b-minor, minor-b) })
			r.flags = r.derivedFrom(releases[nearest])
			for _, definition := range without(r.unnamed, releases[nearest].unnamed) {
				mistakes = append(mistakes, fmt.Errorf("%s has a flag whose name must be added to constantsElsewhere: %s", r.version, definition))
			}
		}
	}
	return errors.Join(mistakes...)
}

// derivedFrom applies to another release's flags what differs between the source of the two. A flag whose name the source
// computes is in neither, and so stays.
func (r *release) derivedFrom(base *release) flagSets {
	derived := flagSets{}
	for component, flags := range base.flags {
		derived[component] = maps.Clone(flags)
		before, now := base.inSource[component], r.inSource[component]
		for name := range before {
			if _, stays := now[name]; !stays {
				delete(derived[component], name)
			}
		}
		for name, written := range now {
			old, wasWritten := before[name]
			flag, has := flags[name]
			if !has && wasWritten {
				continue // the component does not reach its definition
			}
			if written.Type != "" && (!has || old.Type != written.Type) {
				flag.Type = written.Type
			}
			if (old.Deprecated == "") != (written.Deprecated == "") {
				flag.Deprecated = written.Deprecated
			}
			flag.Values = append(without(flag.Values, old.Values), without(written.Values, without(old.Values, flag.Values))...)
			derived[component][name] = flag
		}
	}
	return derived
}

func without[T comparable](all, unwanted []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return slices.Contains(unwanted, item) })
}

// testDerivation fails if the derived flags lack a name or a value that the binaries take, since we would then report a sound argument.
// It only logs the other differences.
func testDerivation(base, r *release) (err error) {
	real, derived := r.flags.rows(true), r.derivedFrom(base).rows(true)
	for _, extra := range without(derived, real) {
		log.Printf("%s derived from %s has too much: %v", r.version, base.version, extra)
	}
	for _, missing := range without(real, derived) {
		if message := fmt.Sprintf("%s derived from %s lacks %v", r.version, base.version, missing); missing.isPermission() {
			err = errors.Join(err, errors.New(message))
		} else {
			log.Print(message)
		}
	}
	return err
}
