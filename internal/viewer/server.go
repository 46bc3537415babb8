package viewer

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// policy lets a page load the viewer's own assets and nothing else, in case text ever escaped as markup.
const policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// ParseAddr parses HOST:PORT and refuses any host but a loopback one. It looks up no name.
func ParseAddr(addr string) (netip.AddrPort, error) {
	host, portText, _ := net.SplitHostPort(addr)
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("%q is not HOST:PORT, such as 127.0.0.1:8080", addr)
	}
	ip, ok := loopback(host)
	if !ok {
		return netip.AddrPort{}, fmt.Errorf("%q is not a loopback address, and the viewer has no login; use 127.0.0.1:%d, and reach it from another machine with `ssh -L`", addr, port)
	}
	return netip.AddrPortFrom(ip, uint16(port)), nil
}

func loopback(host string) (netip.Addr, bool) {
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	ip, err := netip.ParseAddr(host)
	return ip.Unmap(), err == nil && ip.IsLoopback()
}

// Serve answers requests until ctx ends, and then returns its error.
func (v *Viewer) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: v, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	// Nothing is written to the release, so a request may be cut off.
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return ctx.Err()
}

func (v *Viewer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "no-referrer")
	// A release under review may still hold a secret, which must not stay in a browser's cache.
	header.Set("Cache-Control", "no-store")

	// A web page can point its own name at 127.0.0.1, so the name must be a
	// loopback one. The port may differ from ours, as it does behind `ssh -L`.
	if _, ok := loopback((&url.URL{Host: r.Host}).Hostname()); !ok {
		http.Error(w, "The viewer answers only for localhost and loopback addresses.", http.StatusForbidden)
		return
	}
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "The viewer is read-only.", http.StatusMethodNotAllowed)
		return
	}
	v.routes.ServeHTTP(w, r)
}
