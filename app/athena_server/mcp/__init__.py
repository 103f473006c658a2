"""The Model Context Protocol, over HTTP and on stdio."""
