package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"os/user"
	"path/filepath"
	"sync"
	"time"

	"github.com/cli/go-gh/v2/pkg/config"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"dupcanon/cli/internal/settings"
	"dupcanon/db"
	"dupcanon/ghclient"
	"dupcanon/pipeline"
)

// maxLogSize is where the log starts afresh; one earlier file is kept.
const maxLogSize = 16 << 20

// withEnv makes a command's RunE from a function that works on the repository.
func (a *app) withEnv(run func(ctx context.Context, env *pipeline.Env, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		env, err := a.open(cmd)
		if err != nil {
			return err
		}
		if err := a.chooseRepo(cmd, env); err != nil {
			return err
		}
		return run(cmd.Context(), env, args)
	}
}

// open loads the settings and opens the user's store. It chooses no repository.
func (a *app) open(cmd *cobra.Command) (*pipeline.Env, error) {
	if err := settings.Load(cmd.Context(), a.errOut); err != nil {
		return nil, err
	}
	if err := presetFlags(cmd.Flags()); err != nil {
		return nil, err
	}
	env, err := a.newEnv(cmd, a.databaseLocation(), settings.DataDir(), settings.ConfigDir())
	if err != nil {
		return nil, err
	}
	env.Connect = connector(env.Log)
	return env, nil
}

// presetFlags gives the flags that were left out their settings' values.
func presetFlags(flags *pflag.FlagSet) error {
	for name, setting := range map[string]settings.Name{"theme": settings.Theme, "key": settings.Key, "allowed-signers": settings.AllowedSigners} {
		flag, value := flags.Lookup(name), setting.Get()
		if flag == nil || flag.Changed || value == "" {
			continue
		}
		if err := flag.Value.Set(value); err != nil {
			return fmt.Errorf("%s is %q: %w", setting, value, err)
		}
	}
	return nil
}

func (a *app) databaseLocation() string {
	return cmp.Or(a.database, settings.DB.Get(), filepath.Join(settings.DataDir(), "dupcanon.db"))
}

func (a *app) newEnv(cmd *cobra.Command, database, dataDir, configDir string) (*pipeline.Env, error) {
	env := &pipeline.Env{
		DataDir: dataDir, ConfigDir: configDir, Command: cmd.Name(),
		Now: time.Now, Rand: rand.Reader, Progress: a.progress.Show,
	}
	var err error
	if env.RunID, err = env.NewID(); err != nil {
		return nil, err
	}
	if env.Store, err = db.Open(cmd.Context(), database); err != nil {
		return nil, err
	}
	a.onClose(func() { _ = env.Store.Close() })

	log, err := openLog(env.LogPath())
	if err != nil {
		return nil, fmt.Errorf("open the log: %w; set %s to a folder that you can write to", err, settings.Home)
	}
	a.onClose(func() { _ = log.Close() })
	env.Log = slog.New(slog.NewJSONHandler(log, nil)).With("run_id", env.RunID, "command", env.Command)
	return env, nil
}

func openLog(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxLogSize {
		// This fails on Windows while another process logs; the next one will do it.
		_ = os.Rename(path, path+".1")
	}
	return os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
}

// connector keeps one client for each host, since the client paces the writes.
func connector(log *slog.Logger) func(host string) (*ghclient.Client, error) {
	var mu sync.Mutex
	clients := make(map[string]*ghclient.Client)
	return func(host string) (*ghclient.Client, error) {
		mu.Lock()
		defer mu.Unlock()
		if client := clients[host]; client != nil {
			return client, nil
		}
		client, err := ghclient.New(ghclient.Options{Host: host, Log: log})
		clients[host] = client
		return client, err
	}
}

// userName is who decisions and signatures are recorded for. It asks no server,
// so that it is the same on and off line.
func userName(host string) string {
	if name := settings.User.Get(); name != "" {
		return name
	}
	if gh, err := config.Read(nil); err == nil {
		if login, err := gh.Get([]string{"hosts", host, "user"}); err == nil && login != "" {
			return login
		}
	}
	if account, err := user.Current(); err == nil && account.Username != "" {
		return account.Username
	}
	return "unknown"
}
