package transfer

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/openshell-operator/openshell-operator/internal/plugin/console"
)

// send gives a folder's contents with "./" first, or one file. A link that is named itself is followed.
const send = remotePath + `if [ -d "$p" ]; then cd "$p" && tar -cf - .; elif [ -f "$p" ]; then cd "${p%/*}/" && tar -chf - "./${p##*/}"; ` +
	`else echo "there is no file or folder $1" >&2; exit 1; fi`

// Download copies a file or folder out of the sandbox. Whatever the sandbox sends, nothing is written outside the target.
func (c Copier) Download(ctx context.Context, source, destination string) error {
	target := destination
	if info, err := os.Stat(destination); err == nil && info.IsDir() {
		if name := path.Base(source); name != ".." && name != "/" && name != "~" {
			target = filepath.Join(destination, name)
		}
		// An earlier copy may have brought that link.
		if info, err := os.Lstat(target); err == nil && info.Mode()&fs.ModeSymlink != 0 && filepath.Clean(destination) != target {
			return fmt.Errorf("%s is a link; remove it, or name it as the destination", target)
		}
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(c.run(ctx, send, nil, writer, source)) }()
	meter := newMeter(c.Progress, 0)
	err := extract(tar.NewReader(reader), target, meter, c.Say)
	if err == nil {
		// tar reports a file that it could not read only at its end.
		_, err = io.Copy(io.Discard, reader)
	}
	return meter.finish(err)
}

// extract takes only the kind of the first entry from the sandbox, and never its name.
func extract(archive *tar.Reader, target string, meter io.Writer, say console.Say) error {
	first, err := archive.Next()
	if errors.Is(err, io.EOF) {
		return errors.New("the sandbox sent nothing")
	} else if err != nil {
		return err
	}
	folder, name := target, "."
	switch first.Typeflag {
	case tar.TypeDir:
		if err := os.Mkdir(target, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	case tar.TypeReg:
		folder, name = filepath.Split(target)
	default:
		return errors.New("the sandbox sent something that is neither a file nor a folder")
	}
	root, err := os.OpenRoot(cmp.Or(folder, "."))
	if err != nil {
		return err
	}
	defer root.Close()
	content := io.TeeReader(archive, meter)
	if first.Typeflag == tar.TypeReg {
		return writeFile(root, name, first, content)
	}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := writeEntry(root, header, content, say); err != nil {
			return fmt.Errorf("the copy stopped at %q: %w", header.Name, err)
		}
	}
}

// writeEntry relies on os.Root to refuse a path or a link that leads outside.
func writeEntry(root *os.Root, header *tar.Header, content io.Reader, say console.Say) error {
	name := strings.TrimSuffix(header.Name, "/")
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(name, header.FileInfo().Mode().Perm()|0o700)
	case tar.TypeReg, tar.TypeGNUSparse:
		return writeFile(root, name, header, content)
	case tar.TypeSymlink:
		return replace(root, name, func(temporary string) error { return root.Symlink(header.Linkname, temporary) })
	case tar.TypeLink:
		return replace(root, name, func(temporary string) error { return root.Link(header.Linkname, temporary) })
	default:
		say("left out %s, which is not a file, a folder or a link", header.Name)
		return nil
	}
}

func writeFile(root *os.Root, name string, header *tar.Header, content io.Reader) error {
	return replace(root, name, func(temporary string) error {
		file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, header.FileInfo().Mode().Perm())
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return cmp.Or(err, file.Close(), root.Chtimes(temporary, header.ModTime, header.ModTime))
	})
}

// replace makes a thing under another name first. So a copy that is cut loses no file, and none is written through a link.
func replace(root *os.Root, name string, create func(temporary string) error) error {
	folder, _ := path.Split(name)
	temporary := folder + ".partial-" + rand.Text()
	defer func() { _ = root.Remove(temporary) }() // it is gone after a rename
	if err := create(temporary); err != nil {
		return err
	}
	return root.Rename(temporary, name)
}
