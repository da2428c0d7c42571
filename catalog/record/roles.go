package record

import (
	"encoding/json"
	"errors"

	"github.com/tutti-sql/tutti/catalog"
	"github.com/tutti-sql/tutti/column/sqlerr"
)

// RolesName is the name of the meta value in which a server's first database keeps the Roles.
const RolesName = "roles"

// Roles is the record of what all the databases of a server share.
type Roles struct {
	Access    *catalog.Access
	Verifiers map[catalog.ID]Verifier
	// Changes counts the commits that have changed it.
	Changes int64
}

// Verifier is what is stored of a role's password: its SCRAM-SHA-256 keys.
type Verifier struct {
	Iterations                 int
	Salt, StoredKey, ServerKey []byte
}

// Encode returns the stored form.
func (r *Roles) Encode() ([]byte, error) {
	stored, err := json.Marshal(encoded{r})
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope{Version: version, Kind: RolesName, Fields: stored})
}

// DecodeRoles undoes Encode.
func DecodeRoles(stored []byte) (*Roles, error) {
	var e envelope
	r := new(Roles)
	err := unmarshalStrictly(stored, &e)
	if err == nil {
		err = decoder{}.decode(e.Fields, r)
	}
	if err == nil && (e.Version != version || e.Kind != RolesName || r.Access == nil) {
		err = errors.New("the record is of another kind or version")
	}
	if err != nil {
		return nil, sqlerr.New(sqlerr.DataCorrupted, "the stored roles are damaged: %v", err)
	}
	return r, nil
}
