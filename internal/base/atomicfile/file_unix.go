//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// identify returns which file this is, and how many hard links it has.
func identify(_ *os.File, info fs.FileInfo) (id fileID, links uint64, err error) {
	stat := info.Sys().(*syscall.Stat_t)
	//nolint:unconvert // The types of these fields differ between systems.
	return fileID{uint64(stat.Dev), uint64(stat.Ino)}, uint64(stat.Nlink), nil
}

// copyOwner gives a new file the owner and the group of an old one. It fails if this user may not do so.
func copyOwner(file *os.File, old fs.FileInfo) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	have, want := info.Sys().(*syscall.Stat_t), old.Sys().(*syscall.Stat_t)
	if have.Uid == want.Uid && have.Gid == want.Gid {
		return nil
	}
	return file.Chown(int(want.Uid), int(want.Gid))
}
