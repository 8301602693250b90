package db

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"dupcanon/migrations"
)

// versionTable is where goose records the migrations that it applied.
const versionTable = "dupcanon.dupcanon_migrations"

// migrate brings the schema up to date. A store that already is costs a look at
// its version, and no lock.
func (s *Store) migrate(ctx context.Context) error {
	folder := "sqlite"
	if s.dialect.name() == goose.DialectPostgres {
		folder = "postgres"
	}
	files, err := fs.Sub(migrations.Files, folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(s.dialect.name(), s.pool, files,
		goose.WithTableName(s.dialect.rewrite(versionTable)), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	latest := int(sources[len(sources)-1].Version)

	if current, err := s.isCurrent(ctx, latest); current || err != nil {
		return err
	}
	release, err := s.dialect.prepare(ctx, s.reader())
	if err != nil {
		return err
	}
	defer release()
	if current, err := s.isCurrent(ctx, latest); current || err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("cannot set up the tables: %w", s.explain(err))
	}
	return nil
}

func (s *Store) isCurrent(ctx context.Context, latest int) (bool, error) {
	version, prepared, err := s.dialect.inspect(ctx, s.reader())
	if err != nil {
		return false, err
	}
	if version > latest {
		return false, fmt.Errorf("the database %s has schema version %d, from a newer dupcanon than this one, which knows version %d: upgrade dupcanon",
			s.location, version, latest)
	}
	return prepared && version == latest, nil
}

func schemaVersion(ctx context.Context, c conn) (version int, err error) {
	err = c.one(ctx, `SELECT coalesce(max(version_id), 0) FROM `+versionTable, nil, &version)
	return version, err
}
