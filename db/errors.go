package db

import (
	"context"
	"errors"
	"fmt"
)

// The errors that callers tell apart, with errors.Is.
var (
	ErrNotFound    = errors.New("not found")
	ErrUnknownRepo = errors.New("unknown repository")
	ErrLocked      = errors.New("another apply is running on this repository: wait for it to finish, or stop it")
)

// fault is a kind of database failure, worded to follow "the database X".
type fault struct{ cause, remedy string }

var (
	faultOther       = fault{cause: "failed"}
	faultUnreachable = fault{"cannot be reached", "check the address, and that the server is running"}
	faultLogin       = fault{"refused the login", "check the user and password in its URL"}
	faultNoDatabase  = fault{"does not exist", "create it with CREATE DATABASE, or correct the name in its URL"}
	faultLost        = fault{"lost its connection", "run the command again; work that was saved is kept"}
	faultDenied      = fault{"denied access", "connect as a user who owns the schema dupcanon, or may create it"}
	faultFull        = fault{"has run out of disk space", "free some and run the command again; work that was saved is kept"}
	faultDisk        = fault{"could not be read or written", "check that its disk works and has free space"}
	faultBusy        = fault{"is kept busy by another process", "wait for that one to finish, then try again"}
	faultNotDatabase = fault{"is some other kind of file", "give the path of a dupcanon database, or a new path"}
	faultDamaged     = fault{"is damaged", "restore it from a backup, or move it away and sync again"}
	faultNoAccess    = fault{"cannot be opened for writing", "check the permissions of the file and its folder"}
	faultReference   = fault{"does not hold an item or close run that this refers to", "sync or import first"}
)

// explain words a driver's error for the user.
func (s *Store) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	f := s.dialect.diagnose(err)
	if f.remedy == "" {
		return fmt.Errorf("the database %s %s: %w", s.location, f.cause, err)
	}
	return fmt.Errorf("the database %s %s: %s (%w)", s.location, f.cause, f.remedy, err)
}

// found turns a missing row into nothing worse than false.
func found(err error) (bool, error) {
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// optional drops the error for a row that need not exist.
func optional(err error) error {
	_, err = found(err)
	return err
}
