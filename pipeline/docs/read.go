// Package docs keeps one source of truth for a collection of documents: it reads
// them into chunks, has those analysed, and exports the canonical ones. It never
// writes to a document.
package docs

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"dupcanon/triage"
	"dupcanon/triage/chunk"
	"dupcanon/triage/text"
)

// The limits of one ingest.
const (
	maxFileSize = 8 << 20
	maxChunks   = 250_000
)

// Reading is what was found at the paths that a user named.
type Reading struct {
	Files []chunk.File
	// Skipped counts the files that are no documents.
	Skipped int
	// Failures name the documents that could not be read. What is stored of them stays.
	Failures []error

	// roots are the paths' locations, and missing the paths where nothing is.
	roots, missing []string
	// ranked says that the primary documents were named anew.
	ranked bool
}

// Read reads the documents at some paths, each a file or a folder. Those at the
// primary paths are marked as authorities.
func Read(ctx context.Context, paths, primary []string) (*Reading, error) {
	r := &reader{Reading: &Reading{ranked: len(primary) > 0}, base: locate("."), seen: make(map[string]bool)}
	for _, path := range paths {
		root := locate(path)
		r.roots = append(r.roots, root)
		if _, err := os.Stat(root); errors.Is(err, fs.ErrNotExist) {
			r.missing = append(r.missing, path)
			continue
		}
		from := len(r.Files)
		if err := r.walk(ctx, root); err != nil {
			return nil, err
		}
		dateByGit(ctx, root, r.Files[from:])
	}
	for _, path := range primary {
		root, found := locate(path), false
		for i := range r.Files {
			if within(root, r.Files[i].Location) {
				r.Files[i].Primary, found = true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("--primary %s holds none of the documents that are being ingested; name it as a PATH too", path)
		}
	}
	return r.Reading, nil
}

// locate gives a path the one spelling that identifies it, even if it is gone.
func locate(path string) string {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	if parent := filepath.Dir(absolute); parent != absolute {
		return filepath.Join(locate(parent), filepath.Base(absolute))
	}
	return absolute
}

func within(root, location string) bool {
	relative, err := filepath.Rel(root, location)
	return err == nil && filepath.IsLocal(relative)
}

type reader struct {
	*Reading
	base   string
	seen   map[string]bool
	chunks int
}

// walk follows no links, which could lead to files that were never meant for a
// model's eyes.
func (r *reader) walk(ctx context.Context, root string) error {
	return filepath.WalkDir(root, func(location string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			r.Failures = append(r.Failures, err)
		case entry.IsDir():
			if name := entry.Name(); location != root && (strings.HasPrefix(name, ".") || name == "node_modules") {
				return fs.SkipDir
			}
		case r.seen[location]:
		case !entry.Type().IsRegular() || chunk.FormatOf(entry.Name()) == "":
			r.seen[location] = true
			r.Skipped++
		default:
			r.seen[location] = true
			r.add(location)
		}
		if r.chunks > maxChunks {
			return fmt.Errorf("there are more than %d chunks, which is the limit of one ingest; name fewer folders", maxChunks)
		}
		return nil
	})
}

func (r *reader) add(location string) {
	d := triage.Document{Location: location, Path: filepath.ToSlash(location)}
	if relative, err := filepath.Rel(r.base, location); err == nil && filepath.IsLocal(relative) {
		d.Path = filepath.ToSlash(relative)
	}
	file, err := readFile(d)
	if err != nil {
		r.Failures = append(r.Failures, fmt.Errorf("%s: %w", d.Path, err))
		return
	}
	r.Files, r.chunks = append(r.Files, file), r.chunks+len(file.Chunks)
}

func readFile(d triage.Document) (chunk.File, error) {
	f, err := os.Open(d.Location)
	if err != nil {
		return chunk.File{}, errors.Unwrap(err)
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return chunk.File{}, err
	}
	d.Changed = info.ModTime()
	return Parse(d, f)
}

// Parse splits the content of a document.
func Parse(d triage.Document, content io.Reader) (chunk.File, error) {
	data, err := text.Read(content, maxFileSize)
	switch {
	case errors.Is(err, text.ErrTooLarge):
		return chunk.File{}, fmt.Errorf("it is larger than %d MiB; split it or leave it out", maxFileSize>>20)
	case err != nil:
		return chunk.File{}, err
	case strings.Contains(data, "\x00"):
		return chunk.File{}, errors.New("it holds NUL bytes, as no text does; remove them, or save it as UTF-8")
	case !utf8.ValidString(data):
		return chunk.File{}, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	sum := sha256.Sum256([]byte(data))
	d.Hash = hex.EncodeToString(sum[:])
	chunks, err := chunk.Split(data, chunk.FormatOf(filepath.Base(d.Location)))
	return chunk.File{Document: d, Chunks: chunks}, err
}
