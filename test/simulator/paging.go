package simulator

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

type pagedRequest interface {
	GetPageSize() int32
	GetPageToken() string
}

// page sorts items by key and cuts one page from them. A 0.0.x token is an offset, so a delete between pages can hide
// an item. A 0.1.x token holds the last key, and works only for the query that it came from.
func page[T any](r release, request pagedRequest, query string, items []T, key func(T) string) (_ []T, next string, _ error) {
	if request.GetPageSize() < 0 {
		return nil, "", invalid("page_size must not be negative")
	}
	slices.SortFunc(items, func(a, b T) int { return strings.Compare(key(a), key(b)) })
	query += "\x00"
	if token := request.GetPageToken(); r.legacy {
		offset, _ := strconv.Atoi(token)
		items = items[min(offset, len(items)):]
	} else if token != "" {
		text, _ := base64.RawURLEncoding.DecodeString(token)
		last, ok := strings.CutPrefix(string(text), query)
		if !ok {
			return nil, "", invalid("page_token does not belong to this request")
		}
		items = slices.DeleteFunc(items, func(item T) bool { return key(item) <= last })
	}
	size := int(min(cmp.Or(request.GetPageSize(), defaultPageSize), maxPageSize))
	if len(items) <= size {
		return items, "", nil
	}
	return items[:size], base64.RawURLEncoding.EncodeToString([]byte(query + key(items[size-1]))), nil
}
