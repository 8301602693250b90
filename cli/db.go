package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"dupcanon/cli/internal/settings"
	"dupcanon/db"
	"dupcanon/pipeline"
)

func (a *app) dbCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "db",
		Short:   "Move your database to Postgres, for a team",
		Example: "  dupcanon db copy --to postgres://USER@HOST/DATABASE",
		RunE:    needsSubcommand,
	}
	cmd.AddCommand(a.dbCopyCommand())
	return cmd
}

func (a *app) dbCopyCommand() *cobra.Command {
	var to string
	cmd := &cobra.Command{
		Use:   "copy --to URL",
		Short: "Copy a SQLite database, with all its repositories, to an empty Postgres database",
		Long: "Copy a SQLite database, with all its repositories, to an empty Postgres database.\n\n" +
			"Everything arrives or nothing does, and the SQLite file stays as it is.",
		Example: "  dupcanon db copy --to postgres://USER@HOST/DATABASE",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if to == "" {
				return errors.New("db copy needs --to URL, the Postgres database to copy to")
			}
			env, err := a.open(cmd)
			if err != nil {
				return err
			}
			report := pipeline.Report{Stage: "copy", Status: pipeline.StatusRunning}
			started := time.Now()
			tables, err := env.Store.CopyTo(cmd.Context(), to, func(done, total int) {
				report.Elapsed = time.Since(started)
				a.progress.Show(pipeline.Progress{Report: report, Done: done, Total: total})
			})
			a.progress.Stop()
			if err != nil {
				return err
			}
			defer a.tell("Everything is copied. Set %s to the URL now: what is stored in the SQLite file from here on does not follow.", settings.DB)
			if a.wantsJSON() {
				return a.printJSON(struct {
					Tables []db.Copied `json:"tables"`
				}{tables})
			}
			var rows [][]string
			for _, t := range tables {
				if t.Rows > 0 {
					rows = append(rows, []string{t.Table, fmt.Sprint(t.Rows)})
				}
			}
			return a.table([]string{"TABLE", "ROWS"}, rows)
		},
	}
	cmd.Flags().StringVar(&to, "to", "", "the postgres:// `URL` of an empty database")
	return cmd
}
