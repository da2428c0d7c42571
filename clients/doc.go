// Package clients has the tests that run real client programs against Tutti and against
// PostgreSQL 18, and expect the same output from both:
//
//	clients/install FOLDER
//	TUTTI_TEST_CLIENTS=FOLDER go test -tags clients ./clients
//
// PostgreSQL is found as package pgtest describes.
package clients
