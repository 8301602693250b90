package sandbox

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"sort"
)

const maxPageSize = 100

// sortKey is a node's place in a listing. A cursor holds one, as on GitHub, so
// that a node whose key changes during a scan moves past the cursor.
type sortKey struct{ major, minor int64 }

func (k sortKey) compare(other sortKey) int {
	return cmp.Or(cmp.Compare(k.major, other.major), cmp.Compare(k.minor, other.minor))
}

const cursorFormat = "cursor:%d:%d"

func (k sortKey) cursor() string {
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, cursorFormat, k.major, k.minor))
}

func parseCursor(cursor string) (k sortKey, ok bool) {
	text, err := base64.StdEncoding.DecodeString(cursor)
	if err == nil {
		_, err = fmt.Sscanf(string(text), cursorFormat, &k.major, &k.minor)
	}
	return k, err == nil
}

// listing is the whole of what a connection pages through, in order of key.
type listing struct {
	typename string
	length   int
	key      func(i int) sortKey // nil: the position
	node     func(i int) any
}

// page answers the connection's paging arguments.
func (l listing) page(args arguments) any {
	if l.key == nil {
		l.key = func(i int) sortKey { return sortKey{minor: int64(i)} }
	}
	from, to := 0, l.length
	for _, name := range []string{"after", "before"} {
		if args[name] == nil {
			continue
		}
		k, ok := parseCursor(args.text(name))
		switch {
		case !ok:
			return failure("INVALID_CURSOR_ARGUMENTS", "`%v` does not appear to be a valid cursor.", args[name])
		case name == "after":
			from = sort.Search(l.length, func(i int) bool { return l.key(i).compare(k) > 0 })
		default:
			to = max(from, sort.Search(l.length, func(i int) bool { return l.key(i).compare(k) >= 0 }))
		}
	}

	page := object{"__typename": l.typename, "totalCount": l.length}
	size := cmp.Or(args.number("first"), args.number("last"))
	switch {
	case args["first"] == nil && args["last"] == nil:
		page["nodes"] = invalid("missingPagination", "You must provide a `first` or `last` value to properly paginate the connection.")
		page["pageInfo"] = page["nodes"]
		return page
	case size < 1 || size > maxPageSize:
		return invalid("excessivePagination", "Requesting %d records on the connection is outside the limit of 1 to %d.", size, maxPageSize)
	case args["first"] != nil:
		to = min(to, from+size)
	default:
		from = max(from, to-size)
	}

	nodes := make([]any, 0, to-from)
	for i := from; i < to; i++ {
		nodes = append(nodes, l.node(i))
	}
	page["nodes"] = nodes
	page["pageInfo"] = resolver(func(arguments) any {
		info := object{"__typename": "PageInfo", "hasPreviousPage": from > 0, "hasNextPage": to < l.length, "startCursor": nil, "endCursor": nil}
		if from < to {
			info["startCursor"], info["endCursor"] = l.key(from).cursor(), l.key(to-1).cursor()
		}
		return info
	})
	return page
}

// namesOf is a connection of objects that have one field each.
func namesOf(typename, field string, names []string) resolver {
	return listing{typename: typename + "Connection", length: len(names), node: func(i int) any {
		return object{"__typename": typename, field: names[i]}
	}}.page
}
