package configs

import (
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClusterSettings(t *testing.T) {
	t.Setenv("AWS_ENDPOINT_URL", "")
	t.Setenv("AWS_ENDPOINT_URL_S3", "")
	for _, c := range []struct {
		args    []string
		refusal string
	}{
		{[]string{"--bucket", "s3://b/t/", "--temporal", "t.example:7233"}, ""},
		{[]string{"--bucket", "s3://b?endpoint=https://s3.example"}, ""},
		{[]string{"--bucket", "s3://b?endpoint=http://127.0.0.1:8333"}, ""},
		{[]string{"--bucket", "s3://b?endpoint=http://s3.example", "--allow-unencrypted"}, ""},
		{[]string{"--bucket", "s3://b?endpoint=http://s3.example"}, "needs https"},
		{[]string{"--bucket", "s3://b?disable_https=true"}, "needs https"},
		{[]string{"--file-buckets", "s3://a s3://b?endpoint=http://s3.example"}, "needs https"},
		{[]string{"--file-buckets", "s3://b?endpoint=https://s3.example&disable_https=true"}, "needs https"},
		{[]string{"--file-buckets", "s3://b?endpoint=http://s3.example", "--allow-unencrypted"}, ""},
		{[]string{"--temporal", "localhost:7233"}, "--bucket"},
		{[]string{"--bucket", "s3://b", "--data", ""}, "--data"},
		{[]string{"--bucket", "s3://b/t/", "--file-buckets", "s3://b/tables/ s3://c/t/"}, ""},
		{[]string{"--bucket", "s3://b/t/", "--file-buckets", "s3://b"}, "overlaps"},
		{[]string{"--bucket", "s3://b/t", "--file-buckets", "s3://c s3://b/t/in/"}, "overlaps"},
	} {
		var flags pflag.FlagSet
		ServeFlags(&flags)
		require.NoError(t, flags.Parse(c.args))
		if _, err := Load(&flags); c.refusal == "" {
			assert.NoError(t, err, c.args)
		} else {
			assert.ErrorContains(t, err, c.refusal, c.args)
		}
	}
}

func TestTheConductorsNodes(t *testing.T) {
	nodes := Nodes{{Name: "a", Pools: []string{DefaultPool}}, {Name: "b", Pools: []string{conductorPool}}}
	assert.Equal(t, []string{"b"}, nodes.OfConductor().Working())
	assert.Equal(t, []string{"a"}, nodes.Working())
	assert.Equal(t, nodePerCore(), nodes[:1].OfConductor())
}
