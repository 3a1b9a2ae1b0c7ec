"""The static site about a sweep or a release. It knows no check."""
