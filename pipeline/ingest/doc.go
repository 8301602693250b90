// Package ingest brings a repository into the store: its items, from GitHub or
// from files, and the list of its maintainers.
package ingest
