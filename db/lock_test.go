package db_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"dupcanon/db"
	"dupcanon/db/dbtest"
)

func TestLockApply(t *testing.T) {
	eachRepo(t, func(t *testing.T, r fixture) {
		ctx := t.Context()
		lock := must(r.LockApply(ctx))
		ok(t, lock.Check(ctx))
		_, err := r.LockApply(ctx)
		same(t, errors.Is(err, db.ErrLocked), true)
		must(must(r.store.Repo(ctx, gadgets)).LockApply(ctx)).Release()
		ok(t, r.CloseRuns.Add(ctx, closeRun("r1"))) // writers are not held up

		lock.Release()
		lock.Release()
		fails(t, lock.Check(ctx), "released")
		must(r.LockApply(ctx)).Release()
	})
}

func TestKilledHolderFreesTheLock(t *testing.T) {
	const holderEnv = "DUPCANON_TEST_HOLD_LOCK"
	if location := os.Getenv(holderEnv); location != "" {
		lock := must(must(dbtest.Open(t, location).Repo(t.Context(), widgets)).LockApply(t.Context()))
		defer lock.Release()
		fmt.Println("held")
		must(io.ReadAll(os.Stdin))
		return
	}
	eachRepo(t, func(t *testing.T, r fixture) {
		holder := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^TestKilledHolderFreesTheLock$")
		holder.Env = append(os.Environ(), holderEnv+"="+r.location)
		must(holder.StdinPipe())
		out := must(holder.StdoutPipe())
		ok(t, holder.Start())
		same(t, must(bufio.NewReader(out).ReadString('\n')), "held\n")
		_, err := r.LockApply(t.Context())
		same(t, errors.Is(err, db.ErrLocked), true)

		ok(t, holder.Process.Kill())
		fails(t, holder.Wait())
		lock, err := r.LockApply(t.Context())
		// A Postgres server needs a moment to see the connection close.
		for tries := 0; errors.Is(err, db.ErrLocked) && isPostgres(r.location) && tries < 1000; tries++ {
			time.Sleep(10 * time.Millisecond)
			lock, err = r.LockApply(t.Context())
		}
		ok(t, err)
		lock.Release()
	})
}
