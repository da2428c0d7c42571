// Package types links in the type families that have packages of their own.
package types

import (
	// Each of these registers its family and functions as it is initialized.
	_ "github.com/tutti-sql/tutti/types/macaddr"
)
