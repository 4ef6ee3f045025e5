// Package charset turns a file's bytes into text, and text back into the encoding that the file had.
package charset

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode turns a file's bytes into text, with the decoder that kubectl uses.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return strings.ToValidUTF8(decoded, "\uFFFD"), err
}

// ReadAll reads a source to its end, or to a limit. A file's size saves growing the buffer.
func ReadAll(source io.Reader, limit int64) ([]byte, error) {
	var data bytes.Buffer
	if file, ok := source.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			data.Grow(int(min(info.Size(), limit)) + bytes.MinRead)
		}
	}
	_, err := data.ReadFrom(io.LimitReader(source, limit))
	return data.Bytes(), err
}

// EncodeLike returns content in the encoding of original. It refuses when original would not survive the round trip.
func EncodeLike(original []byte, content string) ([]byte, error) {
	decoded, err := Decode(original)
	if err != nil {
		return nil, err
	}
	for _, candidate := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if again, err := candidate.NewEncoder().Bytes([]byte(decoded)); err == nil && bytes.Equal(again, original) {
			return candidate.NewEncoder().Bytes([]byte(content))
		}
	}
	return nil, errors.New("it is not valid UTF-8, so rewriting it would lose characters; save it as UTF-8 first")
}
