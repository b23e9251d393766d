// Package snapshots tests that a snapshot, and a saved sandbox file, answer as the organization did.
package snapshots
