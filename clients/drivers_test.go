//go:build clients

package clients

import "testing"

func TestPsycopg2(t *testing.T) { start(t).comparePython(t, "driver_psycopg2.py") }
