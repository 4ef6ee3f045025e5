package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// identify returns which file this is, and how many hard links it has.
func identify(file *os.File, _ fs.FileInfo) (id fileID, links uint64, err error) {
	var info syscall.ByHandleFileInformation
	err = syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info)
	id = fileID{uint64(info.VolumeSerialNumber), uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)}
	return id, uint64(info.NumberOfLinks), err
}

// copyOwner does nothing on Windows, where a new file inherits its access rights from its folder.
func copyOwner(*os.File, fs.FileInfo) error { return nil }
