// Package plugin defines the points at which Trawl can be extended.
package plugin
