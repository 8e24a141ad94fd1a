// Package s3test holds the tests that need an S3 server, so that they can share one.
package s3test
