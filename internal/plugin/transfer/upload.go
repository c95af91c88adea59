package transfer

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	intoFolder = remotePath + `[ ! -d "$p" ] || p=$p/$2; `
	// receiveFile replaces a file only with one that is whole.
	receiveFile = intoFolder + `t=$p.partial-$$; trap 'rm -f "$t"' EXIT; [ ! -d "$p" ] || { echo "$p is a folder" >&2; exit 1; }; ` +
		`cat >"$t" && [ "$(wc -c <"$t")" -eq "$3" ] && chmod "$4" "$t" && mv -f "$t" "$p"`
	receiveFolder = intoFolder + `{ [ -d "$p" ] || mkdir "$p"; } && cd "$p" && tar -xof -`
)

// Upload copies a local file or folder. Links within a folder are copied as links.
func (c Copier) Upload(ctx context.Context, source, destination string) error {
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return c.uploadFolder(ctx, source, destination)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is neither a file nor a folder", source)
	}
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	meter := newMeter(c.Progress, info.Size())
	return meter.finish(c.run(ctx, receiveFile, io.TeeReader(io.LimitReader(file, info.Size()), meter), nil,
		destination, filepath.Base(source), strconv.FormatInt(info.Size(), 10), strconv.FormatUint(uint64(info.Mode().Perm()), 8)))
}

func (c Copier) uploadFolder(ctx context.Context, source, destination string) error {
	folder := os.DirFS(source)
	var total int64
	var names []string
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		switch {
		case err != nil, name == ".":
			return err
		case info.Mode().IsRegular():
			total += info.Size()
		case !info.IsDir() && info.Mode()&fs.ModeSymlink == 0:
			c.Say("left out %s, which is not a file, a folder or a link", name)
			return nil
		}
		names = append(names, name)
		return nil
	})
	if err != nil {
		return fmt.Errorf("reading %s: %w", source, err)
	}

	meter := newMeter(c.Progress, total)
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(pack(tar.NewWriter(writer), folder, names, meter)) }()
	// As with cp, a source that ends in a dot stands for what is in it.
	return meter.finish(c.run(ctx, receiveFolder, reader, nil, destination, strings.Replace("/"+filepath.Base(source)+"/", "/../", "/./", 1)))
}

func pack(archive *tar.Writer, folder fs.FS, names []string, meter io.Writer) error {
	for _, name := range names {
		if err := packOne(archive, folder, name, meter); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return archive.Close()
}

func packOne(archive *tar.Writer, folder fs.FS, name string, meter io.Writer) error {
	info, err := fs.Lstat(folder, name)
	if err != nil {
		return err
	}
	var link string
	if info.Mode()&fs.ModeSymlink != 0 {
		if link, err = fs.ReadLink(folder, name); err != nil {
			return err
		}
	}
	header, err := tar.FileInfoHeader(info, link)
	if err != nil {
		return err
	}
	header.Name, header.ModTime = name, header.ModTime.Truncate(time.Second)
	if err := archive.WriteHeader(header); err != nil || !info.Mode().IsRegular() {
		return err
	}
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyN(archive, io.TeeReader(file, meter), header.Size)
	return err
}
