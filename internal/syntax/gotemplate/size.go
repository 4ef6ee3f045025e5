package gotemplate

import (
	"reflect"
	"strings"
)

// size is how large a value is: the number of values in it, itself included, and the bytes of its strings.
type size struct {
	items, bytes int
	// margins is the most that a format adds before the lines of the value, as YAML's indentation or TOML's names of tables.
	margins int
}

func (s size) total() int { return s.items + s.bytes }

func (s size) steps() int { return s.items + s.bytes/bytesPerStep }

func measure(value reflect.Value) size { return measureUpTo(value, maxChartValue) }

const maxValueDepth = 100

// measureUpTo stops soon after a limit, so a value that contains itself is simply too large.
func measureUpTo(value reflect.Value, limit int) (s size) {
	s.add(value, 0, 0, limit)
	return s
}

// add is given the bytes of the keys above the value.
func (s *size) add(value reflect.Value, depth, keys, limit int) {
	const indent = 4
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	s.items, s.margins = s.items+1, s.margins+indent*depth
	switch {
	case depth > maxValueDepth:
		s.items += limit
	case value.Kind() == reflect.String:
		if s.bytes += value.Len(); depth > 1 {
			s.margins += indent * depth * strings.Count(value.String(), "\n")
		}
	case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		s.bytes += value.Len()
	case value.Kind() == reflect.Slice:
		for i := 0; i < value.Len() && s.total() <= limit; i++ {
			s.add(value.Index(i), depth+1, keys, limit)
		}
	case value.Kind() == reflect.Map:
		s.margins += keys
		for entries := value.MapRange(); entries.Next() && s.total() <= limit; {
			before := s.bytes
			s.add(entries.Key(), depth+1, 0, limit)
			s.add(entries.Value(), depth+1, keys+s.bytes-before, limit)
		}
	}
}
