package gotemplate

import "reflect"

// size is how large a value is: the number of values in it, itself included, and the bytes of its strings.
type size struct{ items, bytes int }

func (s size) total() int { return s.items + s.bytes }

func (s size) steps() int { return s.items + s.bytes/bytesPerStep }

func measure(value reflect.Value) size { return measureUpTo(value, maxValue) }

// measureUpTo stops soon after a limit, so a value that contains itself is simply too large.
func measureUpTo(value reflect.Value, limit int) (s size) {
	s.add(value, 0, limit)
	return s
}

func (s *size) add(value reflect.Value, depth, limit int) {
	const maxDepth = 100
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	s.items++
	switch {
	case depth > maxDepth:
		s.items += limit
	case value.Kind() == reflect.String, value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		s.bytes += value.Len()
	case value.Kind() == reflect.Slice:
		for i := 0; i < value.Len() && s.total() <= limit; i++ {
			s.add(value.Index(i), depth+1, limit)
		}
	case value.Kind() == reflect.Map:
		for entries := value.MapRange(); entries.Next() && s.total() <= limit; {
			s.add(entries.Key(), depth+1, limit)
			s.add(entries.Value(), depth+1, limit)
		}
	}
}
