// Package migrations embeds the schema of both stores, as goose migrations.
// The two folders hold the same versions, and a released file never changes.
package migrations

import "embed"

// Files holds the folders "sqlite" and "postgres".
//
//go:embed sqlite/*.sql postgres/*.sql
var Files embed.FS
