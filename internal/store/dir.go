package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Dir is a store in a directory.
type Dir string

// UploadPrefix starts the names of files in a Dir that are not whole yet.
const UploadPrefix = ".upload-"

func (d Dir) path(key string) (string, error) {
	if !fs.ValidPath(strings.TrimSuffix(key, "/")) {
		return "", fmt.Errorf("%q is not a store key", key)
	}
	return filepath.Join(string(d), key), nil
}

// Get implements Store.
func (d Dir) Get(_ context.Context, key string) (io.ReadCloser, error) {
	path, err := d.path(key)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// Put implements Store.
func (d Dir) Put(_ context.Context, key string, body io.ReadSeeker) error {
	return d.Write(key, body, true)
}

// Create implements Store.
func (d Dir) Create(_ context.Context, key string, body io.ReadSeeker) error {
	return d.Write(key, body, false)
}

// Write is Put, or Create if replace is false, for a body that cannot seek.
func (d Dir) Write(key string, body io.Reader, replace bool) error {
	return d.WriteAt(key, body, replace, time.Time{})
}

// WriteAt is Write that gives the object a time of modification, unless that is zero.
func (d Dir) WriteAt(key string, body io.Reader, replace bool, modified time.Time) error {
	path, err := d.path(key)
	if err != nil {
		return err
	}
	// First, so that a store that was deleted is not made again.
	temp, err := os.CreateTemp(string(d), UploadPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = io.Copy(temp, body)
	if err := errors.Join(err, os.Chtimes(temp.Name(), time.Time{}, modified), temp.Sync(), temp.Close(), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	if replace {
		return os.Rename(temp.Name(), path)
	}
	return os.Link(temp.Name(), path)
}

// List implements Store.
func (d Dir) List(_ context.Context, prefix string) ([]Object, error) {
	root, err := d.path(prefix)
	if err != nil {
		return nil, err
	}
	var objects []Object
	err = filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil && !info.IsDir() {
			objects = append(objects, Object{
				Key: prefix + filepath.ToSlash(path[len(root)+1:]), Modified: info.ModTime(),
				Version: fmt.Sprint(info.ModTime().UnixNano(), "-", info.Size()),
			})
		}
		return err
	})
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
	return objects, err
}

// Delete implements Store.
func (d Dir) Delete(_ context.Context, key string) error {
	path, err := d.path(key)
	if err != nil {
		return err
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Interval implements Store.
func (Dir) Interval() time.Duration { return 100 * time.Millisecond }
