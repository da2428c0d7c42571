package migrate

import (
	"encoding/json"
	"strings"

	"github.com/tutti-sql/tutti/storage/secret"
)

func toFormat2(records Records, key *secret.Key) error {
	if err := convertTypes(records); err != nil {
		return err
	}
	for name, record := range records {
		if !strings.HasPrefix(name, "mserver/") {
			continue
		}
		sealed, err := sealPasswords(record, key)
		if err != nil {
			return err
		}
		records[name] = sealed
	}
	return nil
}

// sealPasswords encrypts the passwords in a foreign server's user mappings. The record is
// a meta value: the server's JSON, stored as a JSON string of base64.
func sealPasswords(record []byte, key *secret.Key) ([]byte, error) {
	var value []byte
	var server map[string]json.RawMessage
	var mappings []struct {
		ID, Role uint32
		Options  []map[string]string `json:",omitzero"`
	}
	err := json.Unmarshal(record, &value)
	if err == nil {
		err = json.Unmarshal(value, &server)
	}
	if err != nil || server["Mappings"] == nil {
		return record, err
	}
	if err := json.Unmarshal(server["Mappings"], &mappings); err != nil {
		return nil, err
	}
	for _, mapping := range mappings {
		for _, option := range mapping.Options {
			if option["Name"] != "password" && option["Name"] != "sslpassword" {
				continue
			}
			if option["Sealed"], err = key.Seal(option["Value"]); err != nil {
				return nil, err
			}
			delete(option, "Value")
		}
	}
	if server["Mappings"], err = json.Marshal(mappings); err != nil {
		return nil, err
	}
	if value, err = json.Marshal(server); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}
