// Package clients tests that real client programs give the same output with Tutti as with PostgreSQL 18:
//
//	clients/install FOLDER
//	TUTTI_TEST_CLIENTS=FOLDER go test -tags clients ./clients
//
// PostgreSQL is found as package pgtest describes.
package clients
