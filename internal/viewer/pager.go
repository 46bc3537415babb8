package viewer

import (
	"cmp"
	"maps"
	"net/url"
	"strconv"
)

// pager is the place of one page in a long list. Start and End count from 0, and End is exclusive.
type pager struct {
	Page, Pages       int
	Start, End, Total int
	// Unit names what is counted, where the page does not make that plain.
	Unit           string
	Previous, Next string
	Links          []pageLink
}

// pageLink leads to a page. The zero value stands for pages that are not listed.
type pageLink struct {
	Page int
	URL  string
}

func (p pager) First() int { return p.Start + 1 }

// paginate reads the page parameter.
func (r *request) paginate(total, perPage int) (pager, error) {
	query := r.URL.Query()
	p := pager{Total: total, Pages: max(1, (total+perPage-1)/perPage)}
	var err error
	if p.Page, err = strconv.Atoi(cmp.Or(query.Get("page"), "1")); err != nil || p.Page < 1 || p.Page > p.Pages {
		return p, notFound("There is no page %q: the last is %d.", query.Get("page"), p.Pages)
	}
	p.Start, p.End = (p.Page-1)*perPage, min(p.Page*perPage, total)

	link := func(page int) string {
		return withQuery(r.URL.EscapedPath(), query, "page", strconv.Itoa(page))
	}
	if p.Page > 1 {
		p.Previous = link(p.Page - 1)
	}
	if p.Page < p.Pages {
		p.Next = link(p.Page + 1)
	}
	listed := 0
	for _, page := range []int{1, p.Page - 2, p.Page - 1, p.Page, p.Page + 1, p.Page + 2, p.Pages} {
		if page <= listed || page > p.Pages {
			continue
		}
		if page > listed+1 {
			p.Links = append(p.Links, pageLink{})
		}
		p.Links, listed = append(p.Links, pageLink{page, link(page)}), page
	}
	return p, nil
}

// withQuery returns a URL with a query, changed by pairs of key and value. Empty values are left out.
func withQuery(path string, query url.Values, changes ...string) string {
	changed := url.Values{}
	maps.Copy(changed, query)
	for i := 0; i < len(changes); i += 2 {
		changed.Set(changes[i], changes[i+1])
	}
	maps.DeleteFunc(changed, func(key string, _ []string) bool { return changed.Get(key) == "" })
	if len(changed) == 0 {
		return path
	}
	return path + "?" + changed.Encode()
}
