package monitor

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// browserRules go with every answer. The page may load and call nothing but this server,
// may not turn text into markup or code, and may not be framed.
var browserRules = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
		"connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; " +
		"trusted-types 'none'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "same-origin",
	"Cache-Control":                "no-store",
}

// guard turns away the requests that another site can make a browser send.
func (m *Monitor) guard(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range browserRules {
			w.Header().Set(name, value)
		}
		if !m.answersTo((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "The monitor does not answer to this host name. The server's --http-names can add it.",
				http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// answersTo refuses a name that another site may have pointed at this address, which would
// make its pages and the monitor one origin (DNS rebinding).
func (m *Monitor) answersTo(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	same := func(name string) bool { return strings.EqualFold(name, host) }
	if same("localhost") || slices.ContainsFunc(m.options.Names, same) {
		return true
	}
	certificate := m.options.Certificate
	return certificate != nil && certificate.Leaf != nil && certificate.Leaf.VerifyHostname(host) == nil
}
