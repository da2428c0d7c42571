package local

import (
	"bytes"
	"net"
	"net/http"
	"strings"
	"time"
)

func prints(text string) func([]byte) bool {
	return func(output []byte) bool { return bytes.Contains(output, []byte(text)) }
}

func accepts(address string) bool {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	return err == nil && conn.Close() == nil
}

// stores reports whether SeaweedFS's filer takes a file. Its folder becomes the bucket.
func stores(url string) bool {
	request, err := http.NewRequest(http.MethodPut, url, strings.NewReader("ready\n"))
	if err != nil {
		return false
	}
	response, err := (&http.Client{Timeout: 10 * time.Second}).Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusCreated
}
