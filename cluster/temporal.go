package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/tutti-sql/tutti/configs"
	"github.com/tutti-sql/tutti/function"
)

// Temporal says how to reach the service. Its namespace, TLS and credentials come from
// Temporal's own TEMPORAL_* variables and configuration file.
type Temporal struct {
	Address string
	// AllowUnencrypted lets it be reached without TLS beyond loopback.
	AllowUnencrypted bool
}

// connect returns a client that dials when it is first used.
func (t Temporal) connect() (client.Client, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, err
	}
	if options.ConnectionOptions.TLS == nil && !t.AllowUnencrypted && !configs.IsLoopback(t.Address) {
		return nil, fmt.Errorf(
			"%s is beyond loopback, so it needs TLS: set TEMPORAL_TLS=true, or pass --allow-unencrypted", t.Address)
	}
	options.HostPort, options.Logger = t.Address, log.NewStructuredLogger(slog.New(quieter{slog.Default().Handler()}))
	return client.NewLazyClient(options)
}

// quieter leaves out the SDK's notes on each activity, and on failures that are reported elsewhere.
type quieter struct{ slog.Handler }

func (q quieter) Enabled(ctx context.Context, level slog.Level) bool {
	return level == slog.LevelWarn && q.Handler.Enabled(ctx, level) || q.Handler.Enabled(ctx, slog.LevelDebug)
}

func (q quieter) WithAttrs(attrs []slog.Attr) slog.Handler {
	return quieter{q.Handler.WithAttrs(attrs)}
}

// anyHostQueue is named after the build, since only the same one can read a score. A host
// of another version thus counts as lost, and hosts can be upgraded one by one.
var anyHostQueue = sync.OnceValue(func() string {
	var build strings.Builder
	if info, ok := debug.ReadBuildInfo(); ok {
		build.WriteString(info.Main.Version)
		for _, setting := range info.Settings {
			if strings.HasPrefix(setting.Key, "vcs.") {
				build.WriteString(setting.Value)
			}
		}
	}
	for _, s := range function.Scalars() {
		build.WriteString(s.Signature())
	}
	return fmt.Sprintf("tutti-%08x", uint32(xxh3.HashString(build.String())))
})

func hostQueue(host string) string { return anyHostQueue() + "/" + host }
