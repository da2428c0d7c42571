// Package configs reads the settings that a server starts with, including DataStage's .apt file. Its
// folder has samples of them.
package configs

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
)

// Settings is what a process is started with.
type Settings struct {
	// Data is the data folder. It is empty for a temporary store.
	Data string
	// Files is the only folder whose files COPY may use. It is empty for none.
	Files string
	// FileBuckets has the URLs of the bucket prefixes whose objects COPY may use, parted by spaces.
	FileBuckets string
	// Nodes has at least one node in the default pool.
	Nodes Nodes
	// Memory is in bytes.
	Memory int64
	// ScratchLimit is in bytes, or 0 for no limit.
	ScratchLimit int64
	LogLevel     slog.Level
	Cluster

	Listen string
	// TLSCert and TLSKey are PEM files, or else empty.
	TLSCert, TLSKey string
	// AllowUnencrypted lets clients, the bucket and Temporal do without TLS beyond loopback.
	AllowUnencrypted bool
	// HTTP is the job monitor's address, or empty for none. HTTPMayMove says that no one chose it.
	HTTP        string
	HTTPMayMove bool
	// HTTPNames are further host names to which the monitor answers.
	HTTPNames []string
	// Pprof is where to serve Go's profiles, if anywhere.
	Pprof string
}

// Load takes each setting from the first place that has it: a flag, a TUTTI_*
// variable, the YAML file, or the flag's default.
func Load(flags *pflag.FlagSet) (Settings, error) {
	v, err := gather(flags)
	if err != nil {
		return Settings{}, err
	}
	s := Settings{
		Data:   v.GetString("data"),
		Files:  v.GetString("files"),
		Listen: v.GetString("listen"),
		Pprof:  v.GetString("pprof"),

		FileBuckets: v.GetString("file-buckets"),

		TLSCert: v.GetString("tls-cert"),
		TLSKey:  v.GetString("tls-key"),
	}
	if address := v.GetString("http"); address != "off" {
		s.HTTP, s.HTTPMayMove, s.HTTPNames = address, !v.IsSet("http"), strings.Fields(v.GetString("http-names"))
	}
	if s.AllowUnencrypted, err = strconv.ParseBool(cmp.Or(v.GetString("allow-unencrypted"), "false")); err != nil {
		return Settings{}, fmt.Errorf("allow-unencrypted: %q is neither true nor false",
			v.GetString("allow-unencrypted"))
	}
	if err := s.LogLevel.UnmarshalText([]byte(v.GetString("log-level"))); err != nil {
		return Settings{}, fmt.Errorf("log-level: %q is not debug, info, warn or error", v.GetString("log-level"))
	}
	if s.Memory, err = chooseMemory(v.GetString("memory")); err != nil {
		return Settings{}, fmt.Errorf("memory: %w", err)
	}
	if text := v.GetString("scratch-limit"); text != "" {
		var ok bool
		if s.ScratchLimit, ok = parseSize(text); !ok || s.ScratchLimit == 0 {
			return Settings{}, fmt.Errorf("scratch-limit: %q is not a size such as 100GiB", text)
		}
	}
	if s.Cluster, err = loadCluster(v, &s); err != nil {
		return Settings{}, err
	}
	s.Nodes, err = chooseNodes(v, flags)
	return s, err
}

func gather(flags *pflag.FlagSet) (*viper.Viper, error) {
	v := viper.New()
	v.SetEnvPrefix("tutti")
	v.SetEnvKeyReplacer(strings.NewReplacer("-", "_"))
	v.AutomaticEnv()
	if err := v.BindPFlags(flags); err != nil {
		return nil, err
	}
	path := v.GetString("config")
	if path == "" {
		return v, nil
	}
	file := viper.New()
	file.SetConfigFile(path)
	file.SetConfigType("yaml")
	if err := file.ReadInConfig(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := checkKeys(file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return v, v.MergeConfigMap(file.AllSettings())
}

// checkKeys accepts the server's keys whatever the command, so that one file serves all.
func checkKeys(file *viper.Viper) error {
	var known pflag.FlagSet
	ServeFlags(&known)
	fastNameFlag(&known)
	for _, key := range slices.Sorted(slices.Values(file.AllKeys())) {
		if known.Lookup(key) == nil || key == "config" {
			return fmt.Errorf("unknown key %q", key)
		}
		if _, isList := file.Get(key).([]any); isList {
			return fmt.Errorf("key %q takes one value, not a list", key)
		}
	}
	return nil
}

func chooseNodes(v *viper.Viper, flags *pflag.FlagSet) (Nodes, error) {
	count, path := v.GetString("nodes"), v.GetString("apt-config")
	switch {
	case count == "" && path == "":
		path = os.Getenv("APT_CONFIG_FILE")
	case count == "" || path == "":
	case flags.Changed("nodes") == flags.Changed("apt-config"):
		return nil, errors.New("nodes and apt-config are both set; choose one")
	case flags.Changed("nodes"):
		path = ""
	}
	if path != "" {
		return ReadAPT(path)
	}
	if count == "" {
		return nodePerCore(), nil
	}
	n, err := strconv.Atoi(count)
	if err != nil || n < 1 || n > MaxNodes {
		return nil, fmt.Errorf("nodes: %q is not a number from 1 to %d", count, MaxNodes)
	}
	return LocalNodes(n), nil
}
