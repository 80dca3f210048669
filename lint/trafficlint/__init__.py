"""Offline linter and dry-run engine for Google Cloud traffic configuration."""

__version__ = "0.1.0"
