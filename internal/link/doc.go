// Package link defines what the ledger knows about a link, and the changes that can be made for one.
// It makes no AWS call. docs/architecture.md has a glossary of the words used here.
//
// Two tables say what this release can handle: Kinds and ResourceTypes. A record that has
// anything outside them is left exactly as it is (see Record.Unsupported).
//
// The JSON tags in this package are the ledger's format, so they never change, even where the Go name differs.
package link
