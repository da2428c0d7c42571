// Package bucket is the files that lie in object stores, under prefixes that the operator names.
//
// The program must link the driver, gocloud.dev/blob/s3blob.
package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/tutti-sql/tutti/column/sqlerr"
	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/connector"
)

// Folder is a connector.Folder whose paths are s3://bucket/key. A path is never parsed as a
// URL: it only picks one of the operator's, so it cannot name an endpoint or credentials.
type Folder struct{ roots []root }

// root is the objects of a bucket whose keys start with prefix, which is empty or ends in a slash.
type root struct {
	*blob.Bucket
	// name is s3://bucket/.
	name, prefix string
}

// Open returns the objects under the URLs, such as s3://bucket/prefix/?region=eu-west-1.
// Their parameters are those of blob.OpenBucket. It must be closed.
func Open(ctx context.Context, urls []string, allowUnencrypted bool) (*Folder, error) {
	f := new(Folder)
	for _, text := range urls {
		r, opener, err := parseRoot(text)
		if err == nil {
			r.Bucket, err = blob.OpenBucket(ctx, opener)
		}
		if err != nil {
			return nil, errors.Join(err, f.Close())
		}
		f.roots = append(f.roots, r)
		if !allowUnencrypted && r.profileExposes(opener) {
			return nil, errors.Join(configs.ErrExposed, f.Close())
		}
	}
	// The longest prefix that fits a path is the one that counts.
	slices.SortStableFunc(f.roots, func(a, b root) int { return len(b.prefix) - len(a.prefix) })
	return f, nil
}

// profileExposes checks the endpoint that an AWS profile gives a URL without one. The settings check all others.
func (r root) profileExposes(opener string) bool {
	var client *s3.Client
	if u, err := url.Parse(opener); err == nil && u.Query().Has("endpoint") || !r.As(&client) {
		return false
	}
	endpoint := client.Options().BaseEndpoint
	return endpoint != nil && configs.IsExposed(*endpoint)
}

// OpenPrefix returns the objects under one such URL as a bucket of their own. It must be closed.
func OpenPrefix(ctx context.Context, text string, allowUnencrypted bool) (*blob.Bucket, error) {
	f, err := Open(ctx, []string{text}, allowUnencrypted)
	if err != nil {
		return nil, err
	}
	return blob.PrefixedBucket(f.roots[0].Bucket, f.roots[0].prefix), nil
}

// parseRoot also returns the URL of the root's whole bucket.
func parseRoot(text string) (r root, opener string, err error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "s3" || u.Host == "" || u.User != nil || u.Fragment != "" {
		return r, "", errors.New("each must be a URL such as s3://bucket/prefix/, without a user or password")
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return r, "", err
	}
	if query.Has("prefix") || query.Has("key") {
		return r, "", fmt.Errorf("write the prefix as a path, as in s3://%s/prefix/", u.Host)
	}
	r.name = u.Scheme + "://" + u.Host + "/"
	if prefix := strings.TrimPrefix(u.Path, "/"); prefix != "" {
		if prefix = strings.TrimSuffix(prefix, "/"); !isPlain(prefix) {
			return r, "", fmt.Errorf("%q is not a plain prefix", prefix)
		}
		r.prefix = prefix + "/"
	}
	// A range has no checksum of its own, which the SDK would log for each.
	if !query.Has("response_checksum_validation") {
		query.Set("response_checksum_validation", "when_required")
	}
	u.Path, u.RawPath, u.RawQuery = "", "", query.Encode()
	return r, u.String(), nil
}

// isPlain reports whether a key means the same to every server, some of which treat keys as paths.
func isPlain(key string) bool {
	return utf8.ValidString(key) &&
		!strings.ContainsFunc(key, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) &&
		!slices.ContainsFunc(strings.Split(key, "/"), func(part string) bool {
			return part == "" || part == "." || part == ".."
		})
}

// Close lets go of the buckets.
func (f *Folder) Close() (err error) {
	for _, r := range f.roots {
		err = errors.Join(err, r.Close())
	}
	return err
}

// locate returns the root that a path lies in, and its key in that bucket.
func (f *Folder) locate(name string) (*root, string, error) {
	for i := range f.roots {
		r := &f.roots[i]
		if !strings.HasPrefix(name, r.name+r.prefix) {
			continue
		}
		if key := name[len(r.name):]; isPlain(key) {
			return r, key, nil
		}
		return nil, "", sqlerr.New(sqlerr.InsufficientPrivilege, `path "%s" is not the plain name of an object`, name).
			WithDetail(`No part of it may be empty, "." or "..", or hold a backslash or a control character.`)
	}
	return nil, "", connector.OutsideBuckets(name)
}

// Stat implements connector.Folder.
func (f *Folder) Stat(ctx context.Context, name string) (connector.Version, error) {
	r, key, err := f.locate(name)
	if err != nil {
		return connector.Version{}, err
	}
	found, err := r.Attributes(ctx, key)
	if err != nil {
		return connector.Version{}, failure(ctx, err, `could not open file "%s" for reading`, name)
	}
	return versionOf(name, found), nil
}

func versionOf(name string, a *blob.Attributes) connector.Version {
	return connector.Version{Path: name, Size: a.Size, Modified: a.ModTime.UnixNano(), Tag: a.ETag}
}

// Glob implements connector.Folder. It lists only the levels that the pattern may lead through.
func (f *Folder) Glob(ctx context.Context, pattern string) ([]string, error) {
	r, key, err := f.locate(pattern)
	if err != nil {
		return nil, err
	}
	found, parts := []string{r.prefix}, strings.Split(key[len(r.prefix):], "/")
	for i, part := range parts {
		if _, err := path.Match(part, ""); err != nil {
			return nil, connector.BadPattern(pattern)
		}
		var below []string
		for _, level := range found {
			if below, err = r.appendMatches(ctx, below, level, part, i < len(parts)-1); err != nil {
				return nil, failure(ctx, err, `could not list the files of "%s"`, pattern)
			}
		}
		found = below
	}
	for i := range found {
		found[i] = r.name + found[i]
	}
	slices.Sort(found)
	return found, nil
}

// appendMatches appends the keys of the objects right under a level whose names fit a pattern, or those of such levels.
func (r *root) appendMatches(ctx context.Context, keys []string, level, pattern string, levels bool) ([]string, error) {
	literal := pattern
	if at := strings.IndexAny(pattern, connector.Wildcards); at >= 0 {
		literal = pattern[:at]
	} else if levels {
		return append(keys, level+pattern+"/"), nil
	}
	for list := r.List(&blob.ListOptions{Prefix: level + literal, Delimiter: "/"}); ; {
		entry, err := list.Next(ctx)
		if errors.Is(err, io.EOF) {
			return keys, nil
		} else if err != nil {
			return nil, err
		}
		name, under := strings.CutPrefix(entry.Key, level)
		name = strings.TrimSuffix(name, "/")
		// An object without a name is how some programs mark a folder.
		if fits, _ := path.Match(pattern, name); fits && under && name != "" && entry.IsDir == levels {
			keys = append(keys, entry.Key)
		}
	}
}

// failure gives a bucket's error its SQLSTATE.
func failure(ctx context.Context, err error, format, name string) error {
	switch code := gcerrors.Code(err); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case code == gcerrors.NotFound:
		return sqlerr.New(sqlerr.UndefinedFile, format+": no such object or bucket", name)
	case code == gcerrors.PermissionDenied:
		return sqlerr.New(sqlerr.InsufficientPrivilege, format+": the bucket denies access", name).
			WithHint("Check the credentials that the server was started with.")
	}
	return sqlerr.New(sqlerr.IOError, format+": %v", name, err)
}
