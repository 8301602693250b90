package db

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// Lock is the sole right to write to one repository on GitHub. It is freed when
// its process ends, however that happens.
type Lock struct {
	mu   sync.Mutex
	held heldLock // nil once released
}

type heldLock interface {
	check(ctx context.Context) error
	release()
}

// LockApply takes the repository's lock, or returns ErrLocked if any process
// holds it.
func (r *Repo) LockApply(ctx context.Context) (*Lock, error) {
	held, err := r.store.dialect.lockApply(ctx, r.id)
	if errors.Is(err, ErrLocked) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot take the apply lock: %w", r.reader().fail(ctx, err))
	}
	return &Lock{held: held}, nil
}

// Check returns an error if the lock is no longer held, as after a lost
// connection. Call it before each write.
func (l *Lock) Check(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held == nil {
		return errors.New("the apply lock was released")
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := l.held.check(ctx); err != nil {
		return fmt.Errorf("the apply lock was lost, so another apply could start: apply again to resume (%w)", err)
	}
	return nil
}

// Release frees the lock. Calling it again does nothing.
func (l *Lock) Release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held != nil {
		l.held.release()
		l.held = nil
	}
}
